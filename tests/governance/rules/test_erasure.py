from tests.governance.rules.steps import comment, context, done, edit, only_rule, rules_of, served, step
from tests.workflows.test_erasure import MARKER, erase, tables_holding


def test_a_wider_rule_is_reworded_from_other_evidence_and_returns_for_review(acme, run_jobs):
    comment(acme.bot, f"{MARKER} was upset. Never promise delivery dates.", 1, subject="alice")
    comment(acme.bot, "Don't promise a delivery date", start=1, subject="bob")
    run_jobs()
    done(step(acme.reviewer, only_rule(acme), "approve", reason=f"As {MARKER} said", percent=100))
    run = context(acme.bot, "carol")

    erase(acme.admin, "alice")
    assert served(acme.bot, "carol") == []
    assert MARKER not in acme.admin.api.get("/rules").text
    run_jobs()

    rule = only_rule(acme)
    assert (rule["text"], rule["support"]) == ("Don't promise a delivery date", 4)
    assert (rule["status"], rule["attention"]) == ("candidate", "erased")
    assert acme.bot.api.get(f"/runs/{run['run_id']}").json()["redacted"] is True
    assert tables_holding(MARKER) == []


def test_a_rule_that_others_worded_stays_live_and_loses_the_votes(acme, run_jobs):
    comment(acme.bot, "Use metric units", 2, subject="bob")
    comment(acme.bot, "Use metric units", 2, start=2, subject="alice")
    run_jobs()
    done(step(acme.reviewer, only_rule(acme), "approve", percent=100))

    erase(acme.admin, "alice")
    run_jobs()
    assert (only_rule(acme)["support"], served(acme.bot)) == (2, ["Use metric units"])


def test_a_live_rule_with_no_words_left_must_be_worded_again(acme, run_jobs):
    comment(acme.bot, f"Never mention {MARKER}", subject="alice")
    run_jobs()
    done(step(acme.reviewer, only_rule(acme), "approve", percent=100))

    erase(acme.admin, "alice")
    run_jobs()
    rule = only_rule(acme)
    assert (rule["status"], rule["text"], rule["needs"][0]) == ("candidate", "", "a new wording")
    assert step(acme.admin, rule, "approve", reason="Anyway").status_code == 409


def test_candidates_that_only_the_subject_gave_rise_to_go(acme, run_jobs):
    comment(acme.bot, f"Never mention {MARKER}", subject="alice")
    comment(acme.bot, "Use metric units", actor="alice", actor_role="end_user", subject="alice")
    edit(acme.bot, f"As {MARKER} knows, {{}}", "{}", subject="alice")
    run_jobs()
    assert len(rules_of(acme)) == 3

    erase(acme.admin, "alice")
    run_jobs()
    assert rules_of(acme) == tables_holding(MARKER) == []


def test_a_mined_phrase_lasts_until_the_last_subject_whose_drafts_hold_it_is_erased(acme, run_jobs):
    edit(acme.bot, f"{MARKER}, {{}}", "{}", 2, subject="alice")
    edit(acme.bot, f"{MARKER}, {{}}", "{}", 2, start=2, subject="bob")
    run_jobs()

    erase(acme.admin, "alice")
    run_jobs()
    assert (only_rule(acme)["text"], only_rule(acme)["support"]) == (f"Do not write “{MARKER}”.", 2)
    erase(acme.admin, "bob")
    run_jobs()
    assert tables_holding(MARKER) == []


def test_feedback_still_waiting_to_be_counted_brings_nothing_back(acme, run_jobs):
    comment(acme.bot, f"Never mention {MARKER}", subject="alice")
    erase(acme.admin, "alice")
    run_jobs()
    assert rules_of(acme) == tables_holding(MARKER) == []
