import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from foundation.spaces.models import Space
from governance.authored import lifecycle
from governance.feedback.models import Feedback
from governance.policies.models import Policy
from tests.governance.rules.steps import comment, done, edit, live_rule, only_rule, rules_of, step


@pytest.fixture
def ready(acme, run_jobs):
    edit(acme.bot, "Great question! {}", "{}")
    run_jobs()
    return only_rule(acme)


def page_of(rule, name="rule"):
    return reverse(f"admin:{name}", args=[rule["id"]])


def press(player, rule, button, **fields):
    return player.browser.post(page_of(rule), {"revision": rule["revision"], "do": button} | fields)


def test_the_review_screen_holds_the_score_the_evidence_and_the_replay(acme, ready):
    page = acme.reviewer.browser.get(page_of(ready)).text
    assert "4 of 4 votes support it" in page
    assert page.count("<del>Great question! </del>") == 4
    assert "It would have flagged 4 of 4 drafts." in page
    assert "Approve and activate" in page
    assert "Approve and activate" not in acme.auditor.browser.get(page_of(ready)).text


def test_a_decision_advances_to_the_next_item_in_the_queue(acme, ready, run_jobs):
    comment(acme.bot, "Use metric units")
    run_jobs()
    following = rules_of(acme)[0]

    assert press(acme.reviewer, ready, "approve_and_activate", percent=25).url == page_of(following)
    assert press(acme.reviewer, following, "reject", reason="No").url == reverse("admin:queue")
    assert [(rule["status"], rule["percent"]) for rule in rules_of(acme)] == [
        ("rejected", None),
        ("active", 25),
    ]


def test_a_stale_decision_shows_what_changed_and_keeps_the_reason(acme, ready):
    done(
        acme.admin.api.patch(f"/rules/{ready['id']}", revision=1, text="Do not write “Great question” ever.")
    )
    page = press(acme.reviewer, ready, "reject", reason="Too fussy for us").text

    assert "changed while you were reading" in page
    assert "<ins> ever</ins>" in page
    assert "Too fussy for us</textarea>" in page
    assert 'name="revision" value="2"' in page
    assert only_rule(acme)["status"] == "candidate"


def test_losing_a_race_to_another_reviewer_keeps_the_reason_too(acme, ready):
    done(step(acme.admin, ready, "approve"))
    page = press(acme.reviewer, ready, "reject", reason="Too fussy for us").text
    assert "not open to a rule that is approved" in page
    assert "Too fussy for us</textarea>" in page


def test_a_live_rules_page_changes_its_share_retires_it_and_tells_who_did(acme, ready):
    done(step(acme.admin, ready, "approve", reason="Clear evidence", percent=10))
    press(acme.reviewer, ready, "activate", percent=60)
    press(acme.reviewer, ready, "retire")

    page = acme.auditor.browser.get(page_of(ready)).text
    assert all(
        words in page for words in ("Clear evidence", "Served to 60%", "acme-reviewer", "Too few to say")
    )
    assert only_rule(acme)["status"] == "retired"


def test_an_offered_merge_is_one_button(acme, run_jobs):
    comment(acme.bot, "Mention the order number", 2)
    comment(acme.bot, "State the order number clearly and mention it", 2, start=2)
    run_jobs()
    other, first = rules_of(acme)
    assert f'value="merge:{first["id"]}"' in acme.reviewer.browser.get(page_of(other)).text
    assert press(acme.reviewer, other, f"merge:{first['id']}").url == page_of(first)
    assert only_rule(acme, status="candidate")["ready"]


def test_a_rule_is_proposed_edited_and_replaced_in_forms(acme):
    browser = acme.reviewer.browser
    form = {"agent": acme.bot.agent.slug, "text": "No <b>emojis</b>", "level": "agent", "feature": "emoji"}
    assert "Give a lowest count" in browser.post(reverse("admin:propose_rule"), form).text
    assert (
        "No &lt;b&gt;emojis"
        in browser.post(reverse("admin:propose_rule"), form | {"at_most": 0}, follow=True).text
    )

    browser.post(page_of(only_rule(acme), "edit_rule"), form | {"at_most": 1, "revision": 1})
    rule = done(step(acme.admin, only_rule(acme), "approve", reason="House style"))
    assert (rule["revision"], rule["check"]["at_most"]) == (2, 1)

    assert "out of service" in browser.get(page_of(rule, "edit_rule")).text
    browser.post(page_of(rule, "replace_rule"), form | {"text": "Use two emojis at most", "at_most": 2})
    assert only_rule(acme, status="candidate")["replaces"] == rule["id"]


def test_bulk_approval_starts_ready_rules_in_shadow_and_overrides_no_threshold(acme, ready, run_jobs):
    comment(acme.bot, "Use metric units", 1)
    run_jobs()
    items = [f"rules:{rule['id']}/1" for rule in rules_of(acme)]
    acme.admin.browser.post(reverse("admin:queue"), {"items": items, "do": "approve", "reason": "All fine"})
    assert [rule["status"] for rule in rules_of(acme)] == ["candidate", "approved"]


def test_a_subjects_tab_lists_and_resets_their_rules(acme):
    assert acme.bot.agent
    live_rule(acme, "Use metric units", subject="alice")
    space = Space.objects.get(subject="alice")
    assert (
        "Use metric units" in acme.auditor.browser.get(reverse("admin:subject_rules", args=[space.id])).text
    )
    acme.reviewer.browser.post(reverse("admin:reset_rules", args=[space.id]))
    assert only_rule(acme)["status"] == "retired"


def test_feedback_links_to_the_rules_that_it_votes_on(acme, ready):
    address = reverse("admin:feedback", args=[Feedback.objects.first().id])
    assert address in acme.auditor.browser.get(reverse("admin:feedback_feedback_changelist")).text
    assert page_of(ready) in acme.auditor.browser.get(address).text


def test_the_what_if_starts_from_the_draft_policy(acme, ready):
    policy = Policy.objects.get(agent=acme.bot.agent)
    lifecycle.draft(acme.admin.actor, policy, {"rules": {"min_people": 3}})
    address = reverse("admin:rule_calibration")
    assert "1 candidate would change" in acme.auditor.browser.get(address, {"agent": "bot"}).text
    assert "0 candidates would" in acme.auditor.browser.get(address, {"agent": "bot", "min_people": 2}).text


@pytest.mark.parametrize("name", ["rules_rule_changelist", "feedback_feedback_changelist", "queue"])
def test_lists_take_as_many_queries_for_many_rules_as_for_one(acme, ready, run_jobs, name):
    def queries():
        acme.reviewer.browser.get(reverse(f"admin:{name}"))
        with CaptureQueriesContext(connection) as captured:
            assert acme.reviewer.browser.get(reverse(f"admin:{name}")).status_code == 200
        return len(captured)

    few = queries()
    for colour in ("red", "green", "blue"):
        comment(acme.bot, f"Use {colour} ink", 1)
    run_jobs()
    assert queries() == few
