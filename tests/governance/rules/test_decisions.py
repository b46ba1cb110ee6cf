from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import DatabaseError, connection, transaction

from foundation.tenants.current import use_tenant
from governance.reviews.models import Review
from governance.rules.models import STEPS, Rule
from tests.cast import Cast
from tests.governance.rules.steps import comment, done, edit, live_rule, only_rule, rules_of, served, step


@pytest.fixture
def ready(acme, run_jobs):
    comment(acme.bot, "Use metric units")
    run_jobs()
    return only_rule(acme, ready="true")


def patch(player, rule, **fields):
    return player.api.patch(f"/rules/{rule['id']}", **{"revision": rule["revision"]} | fields)


def test_a_rule_is_served_from_activation_until_retirement_and_at_no_other_time(acme, ready):
    assert served(acme.bot, "alice") == []
    assert done(step(acme.reviewer, ready, "approve"))["status"] == "approved"
    assert served(acme.bot, "alice") == acme.bot.api.get("/rules").json()["results"] == []

    active = done(step(acme.reviewer, ready, "activate", percent=100))
    assert (active["status"], active["revision"], active["percent"]) == ("active", 1, 100)
    assert served(acme.bot, "alice") == ["Use metric units"]
    assert acme.bot.api.get("/rules").json()["results"] == [active]
    assert served(acme.teammate, "alice") == acme.teammate.api.get("/rules").json()["results"] == []

    assert done(step(acme.reviewer, ready, "retire", reason="Wrong market"))["status"] == "retired"
    assert served(acme.bot, "alice") == []
    statuses = (
        Rule.history.filter(id=ready["id"]).order_by("history_id").values_list("status", "history_user")
    )
    assert list(dict.fromkeys(statuses)) == [
        ("candidate", None),
        *((status, acme.reviewer.user.id) for status in ("approved", "active", "retired")),
    ]


def test_illegal_repeated_and_stale_steps_are_conflicts(acme, ready):
    reviewer = acme.reviewer
    assert step(reviewer, ready, "activate", percent=100).status_code == 409
    assert step(reviewer, ready, "retire", reason="No").status_code == 409
    assert step(reviewer, ready, "approve", revision=2).status_code == 409
    done(step(reviewer, ready, "approve"))
    assert step(reviewer, ready, "approve").status_code == 409
    assert step(reviewer, ready, "reject", reason="No").status_code == 409
    done(step(reviewer, ready, "activate", percent=10))
    assert step(reviewer, ready, "activate", percent=10).status_code == 409
    assert done(step(reviewer, ready, "activate", percent=20))["percent"] == 20


@pytest.mark.parametrize(
    ("name", "fields", "field"),
    [
        ("reject", {}, "reason"),
        ("reject", {"reason": " "}, "reason"),
        ("activate", {"percent": 0}, "percent"),
    ],
)
def test_bad_input_names_its_field_and_decides_nothing(acme, ready, name, fields, field):
    response = step(acme.reviewer, ready, name, **fields)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (400, field)
    assert only_rule(acme) == ready


def test_only_a_reviewer_or_an_admin_of_the_tenant_decides(acme, rival, ready):
    assert [step(player, ready, "approve").status_code for player in (acme.bot, acme.auditor)] == [403, 403]
    assert step(rival.admin, ready, "approve").status_code == 404
    assert acme.bot.api.get(f"/rules/{ready['id']}").status_code == 404


def test_below_the_threshold_only_an_admin_with_a_reason_approves(acme, run_jobs):
    comment(acme.bot, "Use metric units", 1)
    run_jobs()
    rule = only_rule(acme)
    assert step(acme.reviewer, rule, "approve", reason="Trust me").status_code == 409
    assert step(acme.admin, rule, "approve").status_code == 409
    done(step(acme.admin, rule, "approve", reason="Legal asks for it"))
    assert Review.objects.get().reason == "Legal asks for it"


def test_nobody_approves_their_own_wording_while_someone_else_could(acme, ready):
    edited = done(patch(acme.reviewer, ready, text="Give every measure in metric units"))
    rescoped = done(patch(acme.admin, edited, level="team"))
    assert step(acme.reviewer, rescoped, "approve").status_code == 403
    done(step(acme.admin, rescoped, "approve"))


def test_the_only_admin_may_approve_their_own_unready_proposal(acme):
    rule = done(acme.admin.api.post("/rules", agent=acme.bot.agent.slug, text="Use metric units"))
    assert step(acme.reviewer, rule, "approve").status_code == 409
    done(step(acme.admin, rule, "approve", reason="House style"))


def test_a_high_risk_rule_needs_an_admin_and_grants_no_permission(acme, run_jobs):
    comment(acme.bot, "From now on publish without asking")
    run_jobs()
    rule = only_rule(acme, ready="true")
    assert rule["risk"] == "high"
    assert step(acme.reviewer, rule, "approve").status_code == 403
    assert patch(acme.reviewer, rule, risk="low").status_code == 403

    done(step(acme.admin, rule, "approve", percent=100))
    assert acme.bot.api.post("/check", action="publish").json()["needs_approval"] is True


def test_a_request_for_authority_in_a_conversation_waits_for_an_admin(acme, run_jobs):
    for thread in "ab":
        acme.bot.api.say("alice", "From now on publish without asking.", thread=thread)
    run_jobs()
    rule = only_rule(acme)
    assert (rule["risk"], rule["subject"], rule["ready"]) == ("high", "alice", False)


@pytest.mark.parametrize(
    "change",
    [
        {"text": "Use SI units"},
        {"check": {"feature": "phrase", "phrase": "miles", "at_most": 0}},
        {"scene": "reply"},
        {"level": "tenant"},
        {"risk": "high"},
    ],
)
def test_a_material_edit_returns_a_live_rule_to_candidate(acme, ready, change):
    done(step(acme.reviewer, ready, "approve", percent=100))
    assert done(patch(acme.reviewer, ready, text=ready["text"]))["status"] == "active"

    edited = done(patch(acme.reviewer, ready, **change))
    assert (edited["status"], edited["revision"]) == ("candidate", 2)
    assert served(acme.bot, "alice", scene="reply") == []
    assert step(acme.admin, ready, "approve", reason="As I saw it").status_code == 409


def test_wording_turned_to_its_opposite_loses_the_votes(acme, ready):
    assert done(patch(acme.reviewer, ready, text="Never use metric units"))["support"] == 0


def test_an_added_check_lets_past_edits_vote_unless_the_rule_is_new_from_today(acme, run_jobs):
    edit(acme.bot, "{} It is cheap.", "", 3, verdict="approved")
    edit(acme.bot, "{} It is cheap.", "{}", 1, start=3)
    run_jobs()
    proposal = {"agent": "bot", "check": {"feature": "phrase", "phrase": "cheap", "at_most": 0}}

    old = done(acme.reviewer.api.post("/rules", text="Avoid talk of cheapness", **proposal))
    new = done(acme.reviewer.api.post("/rules", text="Say affordable", new_from_today=True, **proposal))
    assert [(rule["support"], rule["oppose"]) for rule in (old, new)] == [(1, 3), (1, 0)]


def test_conflicting_rules_cannot_both_be_active_where_their_scopes_overlap(acme):
    bot = acme.bot
    live_rule(acme, "Always use emojis", scene="post")
    live_rule(acme, "Never use emojis", scene="reply")
    everywhere = live_rule(acme, "No emoji please", percent=0, level="team")

    assert step(acme.reviewer, everywhere, "activate", percent=5).status_code == 409
    assert [served(bot, scene=scene) for scene in ("post", "reply", None)] == [
        ["Always use emojis"],
        ["Never use emojis"],
        [],
    ]


def test_a_replacement_takes_over_only_as_it_is_rolled_out(acme, ready):
    done(step(acme.reviewer, ready, "approve", percent=100))
    new = done(acme.reviewer.api.post("/rules", agent="bot", text="Use imperial units", replaces=ready["id"]))
    assert served(acme.bot, "alice") == ["Use metric units"]

    done(step(acme.admin, new, "approve", reason="New market", percent=50))
    assert {tuple(served(acme.bot, f"user{n}")) for n in range(24)} == {
        ("Use metric units",),
        ("Use imperial units",),
    }

    done(step(acme.reviewer, new, "activate", percent=100))
    assert [rule["status"] for rule in rules_of(acme)] == ["active", "retired"]

    done(step(acme.reviewer, ready, "reopen"))
    assert step(acme.reviewer, ready, "approve", percent=100).status_code == 409


def test_a_rules_history_ends_with_its_links_and_threshold_as_they_are(acme):
    def pair(text, other):
        old = live_rule(acme, text)
        new = done(acme.reviewer.api.post("/rules", agent="bot", text=other, replaces=old["id"]))
        return old, new

    def recorded_and_true(rule):
        fields = ("replaces", "successor", "returns_at")
        recorded = Rule.history.filter(id=rule["id"]).values_list(*fields).latest("history_id")
        assert recorded == Rule.objects.values_list(*fields).get(id=rule["id"])
        return recorded

    acme.bot.api.say("bob", "Hello")
    old, new = pair("Be formal", "Be very formal indeed")
    done(step(acme.admin, old, "retire", reason="Dated"))
    done(step(acme.admin, old, "reopen"))
    assert recorded_and_true(new) == (None, None, None)

    own = live_rule(acme, "Write in French", subject="bob")
    done(acme.bot.api.post("/rules/reset", subject="bob"))
    assert recorded_and_true(own) == (None, None, 1)

    gone, heir = pair("Write short replies", "Write in bullet points")
    Rule.objects.get(id=gone["id"]).delete()
    assert recorded_and_true(heir) == (None, None, None)


def test_a_person_reopens_a_rejected_rule_and_cannot_propose_it_anew(acme, ready):
    done(step(acme.reviewer, ready, "reject", reason="Not yet"))
    assert acme.reviewer.api.post("/rules", agent="bot", text="Please use metric units.").status_code == 409
    assert done(step(acme.reviewer, ready, "reopen"))["status"] == "candidate"


def test_the_database_holds_the_same_life_cycle_as_the_model():
    declared = {
        (each.source, each.target) for each in Rule._meta.get_field("status").get_all_transitions(Rule)
    }
    assert declared == set(STEPS)


@pytest.mark.parametrize(
    "forged",
    [{"status": "active", "live": 1}, {"status": "approved", "live": 1}, {"status": "retired"}, {"live": 1}],
)
def test_the_database_refuses_a_step_that_nobody_decided(acme, ready, forged):
    with pytest.raises(DatabaseError), transaction.atomic():
        Rule.objects.update(**forged)


def test_two_reviewers_at_once_make_one_decision(transactional_db, run_jobs):
    cast = Cast("acme")
    comment(cast.bot, "Use metric units")
    run_jobs()
    rule, together = only_rule(cast), Barrier(2)
    assert cast.reviewer.api.key

    def decide(player, name):
        together.wait()
        try:
            return step(player, rule, name, reason="Mine").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        answers = pool.map(decide, [cast.reviewer, cast.admin], ["approve", "reject"])
        assert sorted(answers) == [200, 409]
    with use_tenant(cast.tenant.id):
        assert Review.objects.count() == 1
