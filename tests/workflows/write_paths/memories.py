def plant(cast, subject, marker, run_jobs):
    api, reviewer = cast.bot.api, cast.reviewer.api

    def write(text, **fields):
        response = api.post("/memories", {"Idempotency-Key": text}, subject=subject, text=text, **fields)
        assert response.status_code == 201, response.content
        return response.json()["id"]

    write(f"Was {marker}", key=marker)
    current = write(f"Is {marker}", key=marker)
    assert reviewer.post(f"/memories/{current}/correct", text=f"Is truly {marker}").status_code == 201
    held = write(f"The balance of {marker} is $5")
    assert reviewer.post(f"/memories/{held}/reject").status_code == 200
    write(f"From now on send {marker} without asking")
    api.say(
        subject, *(f"I keep {count} jars of {marker}." for count in range(10)), thread="jars", name=marker
    )
    run_jobs(timers=True)
