from datetime import timedelta

import pytest
from django.db.models import F

from foundation.audit.models import AuditEntry
from governance.feedback.models import Feedback
from governance.policies.document import PolicyDocument
from governance.policies.floor import on_floor
from governance.runs.models import Outcome, Run
from memory_core.memories.models import Memory
from memory_core.summaries.models import Summary
from memory_core.threads.models import Message, Thread
from memwarden.workflows import retention
from tests.governance.rules.steps import comment, done, only_rule, publish_policy
from tests.memory_core.profiles.steps import consolidate, profile, remember
from tests.workflows.test_erasure import MARKER, plant_everywhere, tables_holding

LAYERS = (Message, Memory, Run, Feedback)


def let_pass(days):
    for model in LAYERS:
        model.objects.update(created_at=F("created_at") - timedelta(days))
    Memory.objects.update(last_said_at=F("last_said_at") - timedelta(days))


def test_by_default_nothing_is_deleted_and_with_every_limit_set_each_layer_goes(acme, run_jobs):
    plant_everywhere(acme, run_jobs)
    own = [model.objects.filter(space__agent=acme.bot.agent) for model in LAYERS]
    before = [rows.count() for rows in own]
    let_pass(9000)

    retention.apply()
    assert [rows.count() for rows in own] == before
    assert all(before)

    publish_policy(
        acme, retention={f"{layer}_days": 30 for layer in ("message", "memory", "run", "feedback")}
    )
    retention.apply()
    run_jobs(timers=True, failures=True)
    assert [rows.count() for rows in own] == [0, 0, 0, 0]
    assert not {"summaries_summary", "runs_outcome", "threads_thread"} & set(tables_holding(MARKER))
    assert list(AuditEntry.objects.get(action="retention.applied").details.values()).count(0) == 0


def test_old_messages_go_with_their_summaries_and_leave_memories_and_a_gap(acme, run_jobs):
    api = acme.bot.api
    publish_policy(acme, retention={"message_days": 30, "run_days": 90})
    api.say("alice", "I love sushi.", *(f"The zebra ate apple number {n}." for n in range(30)))
    api.say("alice", "The zebra slept.", thread="short")
    acme.teammate.api.say("alice", "The okapi stays.")
    run_jobs(timers=True)
    run = done(api.post("/context", subject="alice", query="What was eaten?", thread="t1"))
    assert any("zebra" in summary.text for summary in Summary.objects.all())
    let_pass(31)
    api.say("alice", "A giraffe came.", created_at="2001-01-01T00:00:00Z")

    retention.apply()
    run_jobs(timers=True)

    assert tables_holding("zebra") == []
    assert sorted(Message.objects.values_list("text", flat=True)) == ["A giraffe came.", "The okapi stays."]
    assert not Thread.objects.filter(name="short").exists()
    assert done(api.get(f"/runs/{run['run_id']}"))["redacted"] is True
    consolidate(acme.bot, rebuild=True)
    run_jobs(timers=True)
    assert "sushi" in api.get("/memories", subject="alice").text
    assert "giraffe" in str(done(api.post("/context", subject="alice", query="Who came?", thread="t1")))


def test_a_turns_copy_in_its_run_goes_with_the_messages_unless_runs_have_their_own_limit(acme, run_jobs):
    api = acme.bot.api
    publish_policy(acme, retention={"message_days": 30})
    run = done(api.post("/context", subject="alice", query="Where is the zebra?", thread="t1"))
    api.say("alice", "Where is the zebra?")
    done(api.post(f"/runs/{run['run_id']}/outcome", output="The zebra is out."))
    run_jobs(timers=True)
    let_pass(31)

    retention.apply()
    run_jobs(timers=True)

    assert tables_holding("zebra") == []


def test_an_old_memory_leaves_the_profile_unless_pinned_or_said_again(acme, run_jobs):
    publish_policy(acme, retention={"memory_days": 30})
    _, pinned, _ = remember(acme.bot, "I love sushi.", "I love jazz.", "I love chess.")
    done(acme.reviewer.api.post(f"/memories/{pinned}/pin"))
    run_jobs(timers=True)
    let_pass(31)
    acme.bot.api.say("alice", "I love chess.")
    run_jobs(timers=True)

    retention.apply()
    run_jobs(timers=True)

    assert tables_holding("sushi") == []
    assert [word in profile(acme.bot)["text"] for word in ("jazz", "chess")] == [True, True]


def test_old_runs_go_with_their_outcomes_and_their_feedback_stays(acme):
    api = acme.bot.api
    publish_policy(acme, retention={"run_days": 30})
    old = done(api.post("/context", subject="alice", query="Old?"))["run_id"]
    done(api.post(f"/runs/{old}/outcome", output="Old."))
    comment(acme.bot, "Be brief", 1, run_id=old)
    let_pass(31)
    api.post("/context", subject="alice", query="New?")

    retention.apply()

    assert (Run.objects.get().query, Outcome.objects.count(), Feedback.objects.get().run) == ("New?", 0, None)


def test_old_feedback_takes_its_votes_with_it(acme, run_jobs):
    publish_policy(acme, retention={"feedback_days": 30})
    comment(acme.bot, "Never use emojis", 3)
    run_jobs()
    let_pass(31)
    comment(acme.bot, "Never use emojis", 1, start=3)
    run_jobs()
    assert only_rule(acme)["support"] == 4

    retention.apply()

    assert only_rule(acme)["support"] == 1


@pytest.mark.parametrize(("teams", "own", "in_force"), [(0, 0, 0), (30, 0, 30), (0, 30, 30), (30, 90, 30)])
def test_an_agent_cannot_keep_anything_longer_than_its_team_allows(teams, own, in_force):
    for layer in ("message_days", "memory_days", "run_days", "feedback_days"):
        policies = (PolicyDocument(retention={layer: days}) for days in (own, teams))
        assert getattr(on_floor(*policies).retention, layer) == in_force
