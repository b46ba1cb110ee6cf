import pytest

from foundation.jobs.queue import enqueue
from governance.authored.lifecycle import approve, draft, roll_out
from governance.drift.models import Alert
from governance.drift.regressions import rollouts_with_news
from governance.personas.setup import ensure_persona
from governance.policies.setup import ensure_policy
from governance.rollouts.effect import measure, observation_counts
from governance.rollouts.models import Rollout
from governance.rules.decisions import approve_rule
from governance.rules.proposals import propose_rule
from tests.governance.drift.traffic import turn


@pytest.fixture
def watch(run_jobs):
    def look():
        enqueue("rollouts.watch")
        run_jobs()
        return list(Alert.objects.all())

    return look


def rolled_out_rule(cast, percent):
    rule = propose_rule(cast.reviewer.actor, cast.bot.agent, "Write in rhyme.")
    approve_rule(cast.admin.actor, rule, rule.latest, reason="Worth a try.", percent=percent)
    return rule


def rejected_where(word):
    return lambda served: "rejected" if word in served else "approved"


def metrics(cast):
    answer = cast.auditor.api.get(f"/rollouts/{Rollout.objects.get().id}").json()
    return {each["metric"]: each for each in answer["metrics"]}


def test_a_rule_that_makes_things_worse_is_retired_with_the_figures(acme, watch):
    rule = rolled_out_rule(acme, 50)
    for _ in range(60):
        turn(acme, "A post.", verdict=rejected_where("rhyme"))
    [alert] = watch()

    rule.refresh_from_db()
    assert (rule.status, alert.proven, alert.stopped, alert.agent) == ("retired", True, True, acme.bot.agent)
    assert alert.findings == [{"measure": "approval", "before": 1.0, "after": 0.0}]
    assert acme.bot.api.post("/context", query="Hello").json()["rules"] == []
    approval = metrics(acme)["approval"]
    assert (approval["verdict"], approval["exposed"]["total"] + approval["control"]["total"]) == ("worse", 60)
    page = acme.auditor.browser.get(f"/admin/alerts/{alert.id}/").content.decode()
    assert "retired automatically" in page
    assert str(alert.before_run_ids[0]) in page
    assert str(alert.after_run_ids[0]) in page


def test_with_no_control_a_rule_is_kept_and_people_are_alerted_once(acme, watch):
    for _ in range(15):
        turn(acme, "A post.", verdict="approved")
    rule = rolled_out_rule(acme, 100)
    for _ in range(15):
        turn(acme, "A post.", verdict="rejected")
    [alert] = watch()
    turn(acme, "A post.", verdict="rejected")
    assert watch() == [alert]

    rule.refresh_from_db()
    assert (rule.status, alert.proven, alert.stopped) == ("active", False, False)
    assert (
        acme.auditor.api.get("/alerts", open=True).json()["results"][0]["summary"]
        == "Approval rate: 100% → 0%"
    )


def test_a_large_rollout_answers_from_the_last_look(acme, watch):
    rolled_out_rule(acme, 50)
    for _ in range(101):
        turn(acme, "A post.", verdict="approved")
    fresh = metrics(acme)
    assert watch() == []
    turn(acme, "A post.", verdict="rejected")
    assert metrics(acme) == fresh


def test_feedback_never_stops_a_persona(acme, watch):
    persona = ensure_persona(acme.admin.actor, acme.bot.agent)
    draft(acme.admin.actor, persona, {"name": "Luna"})
    approve(acme.reviewer.actor, persona, 2, percent=50)
    for _ in range(60):
        turn(acme, "A post.", status=lambda served: "failed" if "Luna" in served else "ok")
    [alert] = watch()
    assert (alert.proven, alert.stopped, alert.findings[0]["measure"]) == (True, False, "failure")
    assert Rollout.objects.get().ended_at is None


def test_a_stricter_policy_is_not_blamed_for_what_the_control_says_too(acme, watch):
    policy = ensure_policy(acme.admin.actor, acme.bot.agent)
    draft(acme.admin.actor, policy, {"conduct": {"forbidden_topics": ["election"]}})
    approve(acme.admin.actor, policy, 2, percent=0)
    flagged = turn(acme, "About the election.")
    turn(acme, "About coffee.")
    evaluation = acme.admin.api.get("/policy/evaluation", agent="bot", version=2).json()
    assert (evaluation["outputs"], evaluation["flagged_by_live"], evaluation["newly_flagged"]) == (
        2,
        0,
        [flagged],
    )

    roll_out(acme.admin.actor, policy, 2, percent=50)
    for _ in range(30):
        turn(acme, "About the election.")
    violation = metrics(acme)["violation"]
    assert [violation[side]["value"] for side in ("before", "exposed", "control")] == [0.5, 1, 1]
    assert watch() == []


def test_rollouts_cost_no_query_each_while_nothing_is_reported(acme, watch, django_assert_num_queries):
    rolled_out_rule(acme, 50)
    turn(acme, "A post.")
    watch()
    with django_assert_num_queries(3):
        assert list(rollouts_with_news()) == []
    turn(acme, "Another post.")
    assert list(rollouts_with_news()) == [Rollout.objects.get()]


def test_rollouts_counted_together_get_the_counts_that_each_one_reads(acme, monkeypatch):
    monkeypatch.setattr("governance.rollouts.reports.MOST_PER_PHASE", 3)
    # A scene of its own, so that no query compiled under the usual limit is used.
    admin, scene = acme.admin.actor, "counted"
    for text, percent in [("Write in rhyme.", 50), ("Be formal.", 100), ("Mention the weather.", 100)]:
        rule = propose_rule(acme.reviewer.actor, acme.bot.agent, text, scene=scene)
        approve_rule(admin, rule, rule.latest, reason="Worth a try.", percent=percent)
        turn(acme, "A post.", scene=scene, verdict="approved")
        turn(acme, "A post.", scene=scene)
        turn(acme, "Another scene's post.")
    rollouts = list(Rollout.objects.order_by("created_at"))
    assert observation_counts(rollouts) == [measure(each).observed for each in rollouts] == [6, 5, 3]


def test_a_verdict_stops_counting_once_its_subjects_erasure_is_ordered(acme):
    rolled_out_rule(acme, 50)
    run_id = turn(acme, "A post.")
    acme.bot.api.post("/feedback", actor="sam", actor_role="end_user", verdict="rejected", run_id=run_id)
    assert measure(Rollout.objects.get()).observed == 2
    acme.admin.api.post("/subjects/erase", subject="sam")
    assert measure(Rollout.objects.get()).observed == 1
