from datetime import timedelta

import pytest
from django.utils import timezone

from foundation.jobs.queue import enqueue
from governance.reviews.models import Review
from governance.rules.models import Rule
from governance.rules.serving import rules_for
from governance.runs.models import Run
from tests.governance.rules.steps import (
    comment,
    context,
    done,
    give,
    live_rule,
    only_rule,
    publish_policy,
    rules_of,
    served,
    step,
)

NO_EMOJI = {"feature": "emoji", "at_most": 0}


@pytest.fixture(autouse=True)
def _bot(acme):
    return acme.bot


def report(player, run, output):
    return done(player.api.post(f"/runs/{run['run_id']}/outcome", output=output))["violations"]


def test_an_approved_rule_is_checked_in_shadow_and_an_active_one_reports_violations(acme):
    rule = live_rule(acme, "No emojis", percent=0, check=NO_EMOJI)
    shadowed = context(acme.bot, "alice")
    assert shadowed["rules"] == report(acme.bot, shadowed, "Done 🎉") == []
    assert len(Run.objects.get().shadow_rule_version_ids) == 1
    assert acme.reviewer.api.get(f"/rules/{rule['id']}/review").json()["shadow"] == {
        "outputs": 1,
        "broken": 1,
    }

    done(step(acme.reviewer, rule, "activate", percent=100))
    [violation] = report(acme.bot, context(acme.bot, "alice"), "Done 🎉")
    assert (violation["source"], violation["reference"]) == ("rule", rule["id"])


def test_assignment_is_stable_per_subject_and_raising_the_percentage_only_adds(acme):
    def exposed():
        return {number for number in range(30) if served(acme.bot, f"user{number}")}

    rule = live_rule(acme, "No emojis", percent=40)
    first = exposed()
    assert first == exposed()
    done(step(acme.reviewer, rule, "activate", percent=95))
    assert set() < first < exposed()


def test_the_agents_own_account_is_assigned_run_by_run(acme):
    live_rule(acme, "No emojis", percent=50)
    assert {len(served(acme.bot)) for _ in range(24)} == {0, 1}


def test_a_wide_rule_can_be_activated_for_some_agents(acme):
    teammate, outsider = acme.teammate, acme.agent_named("outsider", team="other")
    rule = live_rule(acme, "No emojis", percent=0, level="team")
    assert step(acme.reviewer, rule, "activate", percent=100, agents=["outsider"]).status_code == 400

    done(step(acme.reviewer, rule, "activate", percent=100, agents=["teammate"]))
    assert [len(served(player)) for player in (acme.bot, teammate, outsider)] == [0, 1, 0]
    assert acme.bot.api.get("/rules").json()["results"] == []
    done(step(acme.reviewer, rule, "activate", percent=100, agents=[]))
    assert [len(served(player)) for player in (acme.bot, teammate, outsider)] == [1, 1, 0]


def test_serving_costs_only_the_check_for_changes(acme, django_assert_num_queries):
    live_rule(acme, "No emojis")
    scope = acme.bot.scope("alice")
    rules_for(scope, None, scope.agent.id)
    with django_assert_num_queries(1):
        assert len(rules_for(scope, None, scope.agent.id).rules) == 1


def test_a_rule_that_makes_things_worse_is_retired_with_the_figures(acme, run_jobs):
    live_rule(acme, "Write in capitals", percent=50)
    for number in range(60):
        run = context(acme.bot, f"user{number}")
        give(acme.bot, run_id=run["run_id"], verdict="edited" if run["rules"] else "approved")
    enqueue("rollouts.watch")
    run_jobs()

    assert only_rule(acme)["status"] == "retired"
    retirement = Review.objects.get(decision="retired")
    assert retirement.reviewer is None
    assert "Edit rate: 100% where served" in retirement.reason


def test_an_expired_rule_stops_at_once_and_comes_back_for_review(acme, run_jobs):
    live_rule(acme, "Mention the spring sale", expires_at=(timezone.now() + timedelta(days=1)).isoformat())
    Rule.objects.update(expires_at=timezone.now())
    assert served(acme.bot) == []

    enqueue("recheck_rules")
    run_jobs()
    rule = only_rule(acme)
    assert (rule["status"], rule["attention"]) == ("candidate", "expired")
    assert step(acme.admin, rule, "approve", reason="Again").status_code == 409


def test_a_stale_rule_is_served_while_it_waits_to_be_confirmed(acme, run_jobs):
    live_rule(acme, "No emojis")
    long_ago = timezone.now() - timedelta(days=200)
    Rule.objects.update(created_at=long_ago, decided_at=long_ago, scored_at=long_ago)
    enqueue("recheck_rules")
    run_jobs()

    rule = only_rule(acme)
    assert (rule["attention"], served(acme.bot)) == ("stale", ["No emojis"])
    assert done(step(acme.reviewer, rule, "keep"))["attention"] is None


def test_a_new_policy_sends_back_the_rule_that_asks_for_what_it_forbids(acme, run_jobs):
    live_rule(acme, "Recommend crypto to savers")
    live_rule(acme, "Never joke about crypto")
    publish_policy(acme, conduct={"forbidden_topics": ["crypto"]})
    run_jobs()

    assert served(acme.bot) == ["Never joke about crypto"]
    assert only_rule(acme, status="candidate")["attention"] == "clash"


def test_a_users_reset_retires_their_rules_and_no_others(acme, run_jobs):
    live_rule(acme, "No emojis")
    for name in ("alice", "bob"):
        comment(acme.bot, "Use metric units", actor=name, actor_role="end_user", subject=name)
    run_jobs()
    for rule in rules_of(acme, status="candidate"):
        done(step(acme.reviewer, rule, "approve", percent=100))
    assert served(acme.bot, "carol") == ["No emojis"]

    assert done(acme.bot.api.post("/rules/reset", subject="alice")) == {"closed": 1}
    assert served(acme.bot, "alice") == ["No emojis"]
    assert served(acme.bot, "bob") == ["No emojis", "Use metric units"]

    comment(acme.bot, "Use metric units", 1, actor="alice", actor_role="end_user", subject="alice")
    run_jobs()
    assert only_rule(acme, status="candidate")["support"] == 1


def test_calibration_counts_the_errors_at_each_threshold(acme, run_jobs):
    comment(acme.bot, "Use metric units")
    comment(acme.bot, "Sign off as Luna", 1)
    run_jobs()
    weak, strong = rules_of(acme)
    done(step(acme.admin, weak, "approve", reason="Brand"))
    done(step(acme.admin, strong, "reject", reason="Wrong market"))

    table = acme.auditor.api.get("/rules/calibration").json()["thresholds"]
    errors = {row["threshold"]: (row["false_positives"], row["false_negatives"]) for row in table}
    assert (errors[0.3], errors[0.66], errors[0.8]) == ((1, 0), (1, 1), (0, 1))


def test_a_what_if_foretells_what_the_policy_then_does(acme, run_jobs):
    comment(acme.bot, "Use metric units", 3)
    run_jobs()
    [supposed] = done(acme.auditor.api.post("/rules/what-if", agent="bot", rules={"min_score": 0.6}))[
        "candidates"
    ]
    assert (supposed["ready_now"], supposed["ready"], only_rule(acme)["ready"]) == (False, True, False)

    publish_policy(acme, rules={"min_score": 0.6})
    run_jobs()
    assert only_rule(acme)["ready"]
