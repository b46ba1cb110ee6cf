from dataclasses import replace

import pytest
from django.urls import reverse

from memory_core.memories.models import Memory
from memory_core.memories.writing import write_memory

MARKUP = "<script>alert(1)</script>"


@pytest.fixture
def lima(acme, run_jobs):
    acme.bot.api.say("alice", "I live in Oslo.", "Some news. I live in Lima.")
    run_jobs()
    return Memory.objects.get(status="active")


def page(player, name, *args, **query):
    response = player.browser.get(reverse(f"admin:{name}", args=args), query)
    assert response.status_code == 200
    return response.text


def send(player, name, row_id, **fields):
    return player.browser.post(reverse(f"admin:{name}", args=[row_id]), fields, follow=True)


def test_a_memorys_page_shows_the_runs_that_it_was_served_to(acme):
    memory = write_memory(acme.bot.actor, acme.bot.scope("alice"), "Keeps bees")
    acme.bot.api.post("/context", subject="alice", query="How are my bees?")
    shown = page(acme.auditor, "memory", memory.id)
    assert "In one context." in shown
    assert "How are my bees?" in shown


def test_a_memorys_page_shows_its_source_and_history(acme, lima):
    shown = page(acme.auditor, "memory", lima.id)
    assert all(words in shown for words in ["Some news.", "I live in Oslo.", "Superseded"])
    assert "Forget" not in shown
    assert reverse("admin:lineage", args=["memory", lima.id]) in shown


def test_the_lists_search_and_filter(acme, lima):
    everything = page(acme.reviewer, "memories_memory_changelist", q="oslo")
    assert ("Oslo." in everything, "Lima" in everything) == (True, False)
    current = page(acme.reviewer, "subject_memories", lima.space_id)
    assert ("Oslo" in current, "Lima" in current) == (False, True)
    assert "Oslo" in page(acme.reviewer, "subject_memories", lima.space_id, status="retired", q="live")


def test_a_reviewer_corrects_pins_and_forgets(acme, lima):
    send(acme.reviewer, "correct_memory", lima.id, text="I live in Cusco.")
    cusco = Memory.objects.get(status="active")
    assert "Pinned" in send(acme.reviewer, "decide_memory", cusco.id, step="pin").text
    assert "is forgotten" in send(acme.reviewer, "forget_memory", cusco.id).text
    assert [memory.text for memory in Memory.objects.all()] == ["I live in Oslo."]


def test_a_reviewer_adds_a_memory_and_its_text_stays_text(acme, lima):
    shown = send(acme.reviewer, "add_memory", lima.space_id, text=MARKUP, kind="fact").text
    assert "&lt;script&gt;" in shown
    assert MARKUP not in shown + page(acme.reviewer, "memories_memory_changelist")


def test_held_memories_and_conflicts_are_decided_from_the_queue(acme, lima, run_jobs):
    held = write_memory(
        replace(acme.bot.actor, trusted_writer=False), acme.bot.scope("alice"), "Owns a yacht"
    )
    send(acme.reviewer, "decide_memory", lima.id, step="pin")
    acme.bot.api.say("alice", "I live in Rome.")
    run_jobs()
    queue = page(acme.reviewer, "queue")
    assert "Owns a yacht" in queue
    assert "Would replace: I live in Lima." in queue

    assert "Replace the old one" in send(acme.reviewer, "decide_memory", held.id, step="reject").text
    rome = Memory.objects.get(status="candidate")
    acme.reviewer.browser.post(reverse("admin:queue"), {"items": f"conflicts:{rome.id}", "do": "approve"})
    assert Memory.objects.get(status="active") == rome


def test_a_stale_decision_says_what_became_of_the_memory(acme, lima):
    send(acme.admin, "decide_memory", lima.id, step="retire")
    assert "is now: retired" in send(acme.reviewer, "decide_memory", lima.id, step="pin").text
