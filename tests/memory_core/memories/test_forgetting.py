import json

import pytest
from django.apps import apps

from foundation.spaces.personal import personal_fields
from memory_core.memories import extraction
from memory_core.memories.batches import batch_after
from memory_core.memories.forgetting import forget_again
from memory_core.memories.models import Memory, Source
from memory_core.threads.models import Message


def columns_holding(word):
    return [
        f"{model.__name__}.{field.name}"
        for model in apps.get_models()
        for field in personal_fields(model)
        if any(
            word.lower() in str(value).lower() for (value,) in model.across_tenants.values_list(field.name)
        )
    ]


def forget(alice, word):
    [memory] = [each for each in alice.memories() if word in each["text"]]
    assert alice.api.delete(f"/memories/{memory['id']}").status_code == 204
    assert alice.api.delete(f"/memories/{memory['id']}").status_code == 404


@pytest.mark.usefixtures("engine")
def test_a_forgotten_fact_leaves_every_table_at_once_and_returns_only_if_said_again(alice):
    said = "I am allergic to peanuts. I like jazz."
    run = alice.api.post("/context", subject="alice", query=said, thread="t1").json()
    alice.api.post(f"/runs/{run['run_id']}/outcome", output="Noted: you are allergic to peanuts. Enjoy!")
    alice.api.post(
        "/feedback", run_id=run["run_id"], actor="al", actor_role="end_user", verdict="edited", final=said
    )
    alice.says(said)
    alice.says("Noted: you are allergic to peanuts. Enjoy!", role="assistant")
    alice.consolidate()
    assert "peanuts" in alice.profile()
    assert alice.found("peanuts", "summary")
    assert alice.found("peanuts", "topic")

    forget(alice, "peanuts")
    assert columns_holding("peanuts") == []
    recent = alice.context("What am I allergic to?", thread="t1")
    assert "peanuts" not in recent
    assert "I like jazz." in recent

    alice.consolidate(rebuild=True)
    assert columns_holding("peanuts") == []
    assert "jazz" in alice.profile()
    alice.says("I am allergic to peanuts.", thread="t2")
    assert "I am allergic to peanuts." in alice.texts()


def test_a_repeat_that_extraction_has_not_read_yet_does_not_restore_it(alice, run_jobs):
    alice.says("I live in Oslo")
    alice.api.say("alice", "Hello. I'm based in Oslo.", thread="t2")
    forget(alice, "Oslo")
    run_jobs(timers=True)
    assert columns_holding("Oslo") == []


def test_two_memories_of_one_message_are_forgotten_one_after_the_other(alice):
    alice.says("I like tea. The weather is fine. I like jazz.")
    forget(alice, "tea")
    forget(alice, "jazz")
    text = Message.objects.get().text
    assert "The weather is fine." in text
    assert "like" not in text


def test_a_sentence_that_only_resembles_the_memory_stays(alice):
    alice.says("I like tea", "I like tea ceremonies in Kyoto", "Ann said that I like teal.")
    [memory] = [each for each in alice.memories() if each["text"] == "I like tea"]
    alice.api.delete(f"/memories/{memory['id']}")
    assert sum("I like tea" in message.text for message in Message.objects.all()) == 2


def test_forgetting_a_correction_forgets_what_it_corrected(acme, alice):
    alice.says("I have astma")
    acme.reviewer.api.post(f"/memories/{alice.memories()[0]['id']}/correct", text="I have asthma")
    forget(alice, "asthma")
    assert columns_holding("astma") == []


def test_forgetting_the_present_value_does_not_revive_the_old(alice):
    alice.says("I live in Oslo", "I live in Rome")
    forget(alice, "Rome")
    alice.consolidate(rebuild=True)
    assert alice.texts() == []
    assert alice.memories(status="retired")[0]["superseded_by"] is None


def test_a_batch_read_before_a_memory_was_forgotten_is_not_stored(alice):
    alice.says("I like tea")
    alice.api.say("alice", "I like tea")
    batch = batch_after(Memory.objects.get().space, 0)
    assert extraction.is_unchanged(batch)
    forget(alice, "tea")
    assert not extraction.is_unchanged(batch)


def test_a_tool_call_that_quotes_the_memory_loses_those_words_and_stays_json(alice):
    arguments = json.dumps({"note": "I am allergic to peanuts", "folder": "health"})
    call = {"id": "c1", "type": "function", "function": {"name": "take_note", "arguments": arguments}}
    alice.says("I am allergic to peanuts.")
    alice.says(None, role="assistant", tool_calls=[call])
    forget(alice, "peanuts")
    assert columns_holding("peanuts") == []
    [kept] = Message.objects.get(role="assistant").tool_calls
    assert json.loads(kept["function"]["arguments"])["folder"] == "health"


def test_forgetting_a_written_memory_leaves_other_runs_whole(alice):
    served = alice.api.post("/context", subject="alice", query="Good morning").json()
    alice.write("Keeps bees")
    forget(alice, "bees")
    assert columns_holding("bees") == []
    assert alice.api.get(f"/runs/{served['run_id']}").json()["messages"] == served["messages"]


def test_the_agents_answer_to_a_forgotten_fact_loses_its_mention(alice):
    alice.says("I like jazz, and my daughter is called Quennell.")
    alice.says("Quennell is a lovely name! Enjoy the weekend.", role="assistant")

    forget(alice, "Quennell")
    alice.api.post("/subjects/consolidate", subject="alice", rebuild=True)
    alice.consolidate()

    assert columns_holding("Quennell") == []
    assert alice.texts() == ["I like jazz"]
    assert Message.objects.get(role="assistant").text == "[forgotten]!".ljust(27) + "Enjoy the weekend."


def test_a_recent_turn_shows_a_marked_gap_and_the_other_memories_keep_their_place_in_it(alice):
    alice.says("I'm gay. I like jazz. I am allergic to walnuts and peanuts. I keep bees.")
    forget(alice, "gay")
    forget(alice, "walnuts")
    left = f"{'….':8} I like jazz. {'[forgotten].':37} I keep bees."
    assert left in alice.context("Hello", thread="t1")
    assert {left[each.start : each.end] for each in Source.objects.all()} == {"I like jazz.", "I keep bees."}
    before = alice.memories()
    alice.consolidate(rebuild=True)
    assert [each["id"] for each in alice.memories()] == [each["id"] for each in before]


def test_forgetting_again_from_the_ledger_takes_no_neighbouring_words(acme, alice):
    alice.says("I am allergic to walnuts and peanuts. I keep bees. I like jazz.")
    [source] = [each for each in Source.objects.all() if "walnuts" in each.memory.text]
    forget(alice, "walnuts")
    left = Message.objects.get().text

    spans = {source.message_id: [(source.start, source.end)]}
    assert not forget_again(acme.admin.actor, source.space, source.memory_id, [], spans)
    assert Message.objects.get().text == left
    assert left.endswith(" I keep bees. I like jazz.")


def test_a_message_that_is_all_gap_is_not_found(alice):
    alice.says("I like tea.")
    forget(alice, "tea")
    assert alice.found("forgotten", "message") == []


@pytest.mark.parametrize(
    ("word", "short", "longer"),
    [
        ("lupus", "I have lupus", "I avoid the sun because I have lupus"),
        ("HIV", "I have HIV", "I avoid alcohol as I have HIV which needs care"),
        ("pregnant", "im pregnant", "I avoid sushi because I'm pregnant"),
        ("diabetic", "I am diabetic", "What can I eat given that I'm diabetic?"),
        ("怀孕", "我怀孕了", "我怀孕了所以我不喝酒"),
    ],
)
def test_a_short_sentence_leaves_the_longer_ones_that_hold_it(alice, word, short, longer):
    alice.says(short, longer)
    alice.consolidate()
    run = alice.api.post("/context", subject="alice", query="Hello", thread="t1").json()
    [memory] = [each for each in alice.memories() if each["text"] == short]
    alice.api.delete(f"/memories/{memory['id']}")
    assert columns_holding(word) == []
    assert word not in str(alice.api.get(f"/runs/{run['run_id']}").json())
    alice.consolidate(rebuild=True)
    assert columns_holding(word) == []


def test_a_short_note_leaves_another_only_where_it_is_a_clause_of_its_own(alice):
    note = alice.write("Eats fish")
    alice.write("Her sister never eats fish")
    alice.write("Not vegan: eats fish")
    alice.api.delete(f"/memories/{note['id']}")
    assert alice.texts() == ["Not vegan: [forgotten]", "Her sister never eats fish"]
