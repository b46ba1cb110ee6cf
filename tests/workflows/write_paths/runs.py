def plant(cast, subject, marker, run_jobs):
    api = cast.bot.api
    for thread in ({"thread": marker}, {}):
        context = api.post(
            "/context", subject=subject, query=f"Say {marker}", versions={"prompt": marker}, **thread
        )
        report = {name: {marker: marker} for name in ("params", "approvals", "receipts")}
        outcome = api.post(
            f"/runs/{context.json()['run_id']}/outcome",
            {"Idempotency-Key": marker},
            **dict.fromkeys(("output", "error", "model"), marker),
            **report,
        )
        assert outcome.status_code == 200
