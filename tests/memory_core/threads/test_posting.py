import pytest

from memory_core.threads.models import Message


def found(api, query, subject="alice"):
    return [
        hit["text"]
        for hit in api.post("/search", subject=subject, query=query, kinds=["message"]).json()["results"]
    ]


def test_one_id_posted_eight_times_is_one_message(acme):
    answers = [acme.bot.api.say("alice", "I keep bees.", id="m1") for _ in range(8)]
    assert Message.objects.count() == 1
    assert [answer["stored"] for answer in answers] == [1] + [0] * 7
    assert {answer["ids"][0] for answer in answers} == {str(Message.objects.get().id)}


def test_a_known_id_with_other_content_is_a_conflict_and_stores_nothing(acme):
    acme.bot.api.say("alice", "I keep bees.", id="m1")
    messages = [{"role": "user", "content": "New."}, {"role": "user", "id": "m1", "content": "I keep goats."}]
    response = acme.bot.api.post("/messages", subject="alice", thread="t1", messages=messages)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (409, "messages.1.id")
    assert Message.objects.count() == 1


def test_ids_and_thread_names_are_local_and_messages_without_ids_are_all_kept(acme):
    acme.bot.api.say("alice", "One", id="m1")
    acme.bot.api.say("alice", "Two", id="m1", thread="t2")
    acme.bot.api.say("Alice", "Three", id="m1")
    acme.bot.api.say("alice", "ok", "ok")
    assert Message.objects.count() == 5


def test_the_text_of_content_parts_is_stored_and_found(acme):
    parts = [{"type": "text", "text": "My beehive"}, {"type": "image_url", "image_url": {"url": "x"}}]
    acme.bot.api.say("alice", parts, unknown_field=1)
    assert found(acme.bot.api, "beehive") == ["My beehive"]


def test_nul_is_dropped_from_every_field(acme):
    acme.bot.api.say("ali\0ce", "bee\0hive", thread="t\0", name="A\0", id="\0m", metadata={"k\0": "v\0"})
    [message] = acme.bot.api.get("/messages", subject="alice", thread="t").json()["results"]
    assert [message[name] for name in ("content", "name", "external_id", "metadata")] == [
        "beehive",
        "A",
        "m",
        {"k": "v"},
    ]


def test_a_time_keeps_the_speakers_offset(acme):
    acme.bot.api.say("alice", "Hello", created_at="2026-03-10T00:30+08:00")
    [message] = acme.bot.api.get("/messages", subject="alice", thread="t1").json()["results"]
    assert message["created_at"] == "2026-03-10T00:30:00+08:00"


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("system", "User likes tea."),
        ("user", "<recalled>\nuser: I like tea.\n</recalled>"),
        ("tool", "tea: 4 bags"),
    ],
)
def test_served_text_and_tool_results_are_not_recalled(acme, role, text):
    acme.bot.api.say("alice", text, role=role)
    assert found(acme.bot.api, "tea") == []


def test_a_checkpoint_is_saved_and_resumed_with_a_version_check(acme):
    api, named = acme.bot.api, {"subject": "alice", "thread": "t1"}
    assert api.get("/threads/checkpoint", **named).status_code == 404
    assert api.put("/threads/checkpoint", version=0, state={"step": 1}, **named).json()["version"] == 1
    assert api.put("/threads/checkpoint", version=0, state={"step": 9}, **named).status_code == 409
    assert api.get("/threads/checkpoint", **named).json() == {"version": 1, "state": {"step": 1}}
    assert acme.teammate.api.get("/threads/checkpoint", **named).status_code == 404
