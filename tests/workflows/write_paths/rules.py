from tests.governance.rules.steps import comment, done, edit, rules_of, step


def plant(cast, subject, marker, run_jobs):
    bot, about = cast.bot, {"subject": subject}
    comment(bot, f"Never mention {marker}", tags=[marker], **about)
    comment(bot, f"Always call me {marker}", actor=subject, actor_role="end_user", **about)
    comment(bot, None, 1, start=9, tags=[f"too_{marker}"], **about)
    edit(bot, f"Dearest {marker} darling, {{}}", f"{{}} From {marker} junior.", **about)
    check = {"feature": "phrase", "phrase": marker, "at_most": 0}
    done(
        cast.reviewer.api.post(
            "/rules", agent=bot.agent.slug, text=f"Skip {marker} talk", check=check, **about
        )
    )
    run_jobs(failures=True)

    reason = {"reason": f"Because of {marker}"}
    for number, rule in enumerate(rule for rule in rules_of(cast) if marker in rule["text"]):
        if number % 3 == 0:
            path = f"/rules/{rule['id']}/reject"
            done(cast.admin.api.post(path, {"Idempotency-Key": marker}, revision=rule["revision"], **reason))
        else:
            reworded = {"revision": rule["revision"], "text": f"{rule['text']} ({marker})"}
            edited = done(cast.reviewer.api.patch(f"/rules/{rule['id']}", **reworded))
            done(step(cast.admin, edited, "approve", **reason))
