import pytest

from governance.feedback.models import Feedback
from memory_core.threads.models import Message
from tests.governance.rules.steps import context, done, give, only_rule, publish_policy

VERDICT = {"actor": "ann", "actor_role": "reviewer", "verdict": "rejected"}


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"actor_role": "end_user"}, "subject"),
        ({"actor_role": "admin"}, "actor_role"),
        ({"verdict": "fine"}, "verdict"),
        ({"actor": " "}, "actor"),
        ({"tags": "long"}, "tags"),
        ({"tags": [str(n) for n in range(21)]}, "tags"),
        ({"comment": "x" * 10_001}, "comment"),
        ({"created_at": "2999-01-01T00:00:00Z"}, "created_at"),
        ({"rating": 5}, "rating"),
    ],
)
def test_bad_feedback_names_its_field_and_stores_nothing(acme, fields, field):
    response = acme.bot.api.post("/feedback", **VERDICT | fields)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (400, field)
    assert not Feedback.objects.exists()


def test_secrets_and_nul_are_removed_before_storage(acme):
    leak = "Card 4111 1111 1111 1111\0"
    give(acme.bot, draft=leak, final=leak, comment=leak, tags=[leak])
    [stored] = acme.auditor.api.get("/feedback").json()["results"]
    assert {stored["draft"], stored["final"], stored["comment"], *stored["tags"]} == {
        "Card [card number removed]"
    }


def test_contacts_get_the_aliases_that_they_have_in_messages(acme):
    publish_policy(acme, privacy={"pseudonymise_contacts": True})
    acme.bot.api.say("alice", "Write to alice@example.com")
    give(acme.bot, draft="Write to alice@example.com")
    assert "example.com" not in Feedback.objects.get().draft
    assert Feedback.objects.get().draft == Message.objects.get().text


def test_a_run_gives_the_subject_the_scene_and_the_draft(acme):
    run_id = context(acme.bot, "alice", scene="reply")["run_id"]
    done(acme.bot.api.post(f"/runs/{run_id}/outcome", output="It shipped."))
    give(acme.bot, run_id=run_id, actor_role="end_user")

    [stored] = acme.auditor.api.get("/feedback", run_id=run_id).json()["results"]
    assert (stored["subject"], stored["scene"], stored["draft"]) == ("alice", "reply", "It shipped.")
    assert acme.bot.api.post("/feedback", run_id=run_id, subject="bob", **VERDICT).status_code == 400


def test_another_agents_or_tenants_run_is_not_found(acme, rival):
    run_id = context(acme.bot, "alice")["run_id"]
    for player in (acme.teammate, rival.bot, rival.admin):
        assert player.api.post("/feedback", run_id=run_id, **VERDICT).status_code == 404


def test_an_end_users_verdict_on_a_public_post_makes_a_rule_for_that_user_alone(acme, run_jobs):
    give(
        acme.bot, run_id=context(acme.bot)["run_id"], actor="zoe", actor_role="end_user", comment="Use emojis"
    )
    run_jobs()
    assert only_rule(acme)["subject"] == "zoe"


def test_the_work_is_pending_by_the_time_the_call_answers(acme):
    give(acme.bot)
    assert acme.bot.api.get("/status").json()["pending_jobs"] == 1
