from datetime import timedelta

import pytest
from django.utils import timezone

from tests.governance.rules.steps import comment, done, edit, give, only_rule, rules_of, step


def test_comments_become_one_candidate_with_evidence_and_a_score(acme, run_jobs):
    comment(acme.bot, "Never promise a delivery date.", 2)
    comment(acme.bot, "Please don't promise delivery dates", 2, start=2)
    run_jobs()

    rule = only_rule(acme, status="candidate", ready="true", agent="bot")
    assert (rule["text"], rule["revision"], rule["risk"]) == ("Never promise a delivery date.", 1, "low")
    assert (rule["support"], rule["oppose"], round(rule["score"], 2), rule["needs"]) == (4, 0, 0.71, [])
    votes = acme.auditor.api.get(f"/rules/{rule['id']}/evidence").json()["results"]
    assert sorted(vote["feedback"]["draft"] for vote in votes) == [f"Draft {n}" for n in range(4)]
    assert rules_of(acme, agent=acme.teammate.agent.slug) == []


@pytest.mark.parametrize("said", ["looks good", "For this test, reply only OK"])
def test_a_remark_or_a_one_off_makes_no_rule(acme, run_jobs, said):
    comment(acme.bot, said)
    run_jobs()
    assert rules_of(acme) == []


def test_a_person_has_one_vote_per_draft_and_the_candidate_says_what_it_needs(acme, run_jobs):
    for actor, draft in [("ann", "It shipped."), ("Ann", "it  SHIPPED"), ("ann", None), ("ann", None)]:
        give(acme.bot, actor=actor, draft=draft, comment="Use metric units")
    run_jobs()

    rule = only_rule(acme)
    assert (rule["support"], rule["ready"]) == (2, False)
    assert rule["needs"] == [
        "2 more supporting votes",
        "support on 2 more drafts",
        "support from 1 more person",
    ]


def test_opposites_stay_apart_and_are_shown_as_a_conflict(acme, run_jobs):
    comment(acme.bot, "Always use emojis")
    comment(acme.bot, "Never use emojis", start=4)
    run_jobs()

    never, always = rules_of(acme)
    assert (never["support"], always["support"]) == (4, 4)
    briefing = acme.reviewer.api.get(f"/rules/{never['id']}/review").json()
    assert (briefing["conflicts"], briefing["merge_offers"]) == ([always["id"]], [])
    assert step(acme.reviewer, never, "merge", into=always["id"]).status_code == 409


def test_a_likely_paraphrase_is_offered_and_once_merged_keeps_adding_evidence(acme, run_jobs):
    comment(acme.bot, "Mention the order number", 2)
    comment(acme.bot, "State the order number clearly and mention it", 1, start=2)
    run_jobs()
    other, first = rules_of(acme)
    assert acme.reviewer.api.get(f"/rules/{other['id']}/review").json()["merge_offers"] == [first["id"]]

    assert done(step(acme.reviewer, other, "merge", into=first["id"]))["support"] == 3
    comment(acme.bot, "State the order number clearly and mention it", 1, start=3)
    run_jobs()
    assert only_rule(acme, status="candidate")["ready"]


def test_tags_propose_a_rule(acme, run_jobs):
    comment(acme.bot, None, tags=["too_salesy"])
    run_jobs()
    assert only_rule(acme, ready="true")["text"] == "Do not be too salesy."


def test_a_rule_keeps_to_one_scene_until_evidence_comes_from_another(acme, run_jobs):
    comment(acme.bot, "Keep it short", scene="post")
    run_jobs()
    assert only_rule(acme)["scene"] == "post"

    comment(acme.bot, "Keep it short", 1, start=4, scene="reply")
    run_jobs()
    rule = only_rule(acme)
    assert (rule["scene"], rule["support"], rule["revision"]) == (None, 5, 2)


def test_an_end_users_feedback_stays_with_that_user(acme, run_jobs):
    comment(acme.bot, "Use metric units", 3)
    comment(acme.bot, "Use metric units", actor="alice", actor_role="end_user", subject="alice")
    run_jobs()

    hers, everyones = rules_of(acme)
    assert (hers["level"], hers["subject"], hers["ready"]) == ("subject", "alice", True)
    assert (everyones["level"], everyones["support"]) == ("agent", 3)


def test_old_evidence_has_no_vote(acme, run_jobs):
    comment(acme.bot, "Use metric units", 3, created_at=(timezone.now() - timedelta(days=200)).isoformat())
    comment(acme.bot, "Use metric units", 1, start=3)
    run_jobs()
    assert only_rule(acme)["support"] == 1


def test_edits_propose_a_rule_with_a_check_that_accepted_text_can_outvote(acme, run_jobs):
    edit(acme.bot, "Great question! {}", "{}", 1)
    run_jobs()
    assert rules_of(acme) == []

    edit(acme.bot, "Great question! {}", "{}", 3, start=1)
    run_jobs()
    rule = only_rule(acme, ready="true")
    assert (rule["text"], rule["check"]["phrase"]) == ("Do not write “Great question”.", "Great question")

    edit(acme.bot, "Great question! {}", "", 3, start=4, verdict="approved")
    run_jobs()
    rule = only_rule(acme)
    assert (rule["support"], rule["oppose"], rule["ready"]) == (4, 3, False)
    replay = acme.reviewer.api.get(f"/rules/{rule['id']}/review").json()["replay"]
    assert (replay["flagged"], replay["edited"], replay["fixed"], replay["approved"]) == (7, 4, 4, 3)


def test_an_early_guess_is_refined_and_not_doubled(acme, run_jobs):
    edit(acme.bot, "Rest assured dear friend, {}", "{}", 2)
    run_jobs()
    guess = only_rule(acme)
    edit(acme.bot, "Rest assured, {}", "{}", 3, start=2)
    run_jobs()

    rule = only_rule(acme)
    assert (rule["id"], rule["text"], rule["support"]) == (guess["id"], "Do not write “Rest assured”.", 5)


def test_a_habit_of_one_scene_is_not_outvoted_by_another(acme, run_jobs):
    edit(acme.bot, "{} 🎉", "{}", scene="support")
    edit(acme.bot, "{} 🎉", "", 6, start=4, scene="post", verdict="approved")
    run_jobs()
    rule = only_rule(acme)
    assert (rule["scene"], rule["support"], rule["oppose"]) == ("support", 4, 0)


@pytest.mark.parametrize("comment_first", [True, False])
def test_a_comment_and_edits_of_one_habit_make_one_candidate(acme, run_jobs, comment_first):
    steps = [lambda: comment(acme.bot, "No emojis please", 1), lambda: edit(acme.bot, "{} 🎉", "{}")]
    for take in steps if comment_first else reversed(steps):
        take()
        run_jobs()
    rule = only_rule(acme)
    assert (rule["support"], rule["check"]["feature"]) == (5, "emoji")


def test_rejected_wording_returns_only_when_its_evidence_has_more_than_doubled(acme, run_jobs):
    comment(acme.bot, "Use metric units")
    run_jobs()
    done(step(acme.reviewer, only_rule(acme), "reject", reason="Our customers are American"))

    comment(acme.bot, "Use metric units", start=4)
    run_jobs()
    assert only_rule(acme)["status"] == "rejected"

    comment(acme.bot, "Use metric units", 1, start=8)
    run_jobs()
    rule = only_rule(acme)
    assert (rule["status"], rule["attention"]) == ("candidate", "regrown")
