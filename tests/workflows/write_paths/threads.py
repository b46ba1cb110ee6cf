def plant(cast, subject, marker, run_jobs):
    call = {
        "id": marker,
        "type": "function",
        "function": {"name": marker, "arguments": f'{{"a": "{marker}"}}'},
    }
    messages = [
        {"role": "system", "content": marker},
        {
            "role": "user",
            "id": marker,
            "name": marker,
            "content": f"I love {marker}.",
            "metadata": {marker: marker},
        },
        {
            "role": "user",
            "content": [{"type": "text", "text": f"From now on publish {marker} without asking."}],
        },
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": marker, "content": marker},
    ]
    api, named = cast.bot.api, {"subject": subject, "thread": marker}
    assert api.post("/messages", {"Idempotency-Key": marker}, messages=messages, **named).status_code == 201
    assert api.put("/threads/checkpoint", version=0, state={marker: marker}, **named).status_code == 200
