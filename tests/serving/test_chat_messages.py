CALLS = [
    {"id": "a", "type": "function", "function": {"name": "weather", "arguments": "{}"}},
    {"id": "b", "type": "custom", "custom": {"name": "sql", "input": "TABLE sky"}},
]


def test_calls_of_functions_and_of_custom_tools_come_back_as_they_were_posted(acme):
    acme.bot.api.say("alice", None, role="assistant", tool_calls=CALLS)

    [message] = acme.bot.api.get("/messages", subject="alice", thread="t1").json()["results"]
    assert message["tool_calls"] == CALLS


def test_a_call_without_the_tool_that_its_type_names_is_refused(acme):
    message = {"role": "assistant", "tool_calls": [CALLS[0] | {"type": "custom"}]}

    refusal = acme.bot.api.post("/messages", subject="alice", thread="t1", messages=[message])
    [error] = refusal.json()["errors"]
    assert (refusal.status_code, error["field"]) == (400, "messages.0.tool_calls.0")
    assert "Give `custom`." in error["detail"]
