import pytest

from foundation.access.actors import Role
from foundation.access.keys import revoke_key
from foundation.access.members import add_member, change_role, remove_member
from foundation.audit.log import first_broken_entry
from foundation.tenants.models import Key, Membership
from memwarden.site.passwords import set_password
from memwarden.workflows import ledger
from memwarden.workflows.models import Listener
from memwarden.workflows.notifications.listeners import add_listener, remove_listener
from memwarden.workflows.reapplying import reapply_everywhere
from tests.governance.rules.steps import done, live_rule, only_rule, served, step
from tests.workflows.test_erasure import tables_holding


def memories(player):
    return {
        each["text"]: each["id"] for each in done(player.api.get("/memories", subject="alice"))["results"]
    }


def forget(player, text):
    assert player.api.delete(f"/memories/{memories(player)[text]}").status_code == 204


@pytest.mark.parametrize("was_learned", [True, False])
def test_a_memory_forgotten_since_goes_again_even_if_the_backup_has_only_its_message(
    acme, then_lost, run_jobs, was_learned
):
    bot, state = acme.bot, {"note": "I am allergic to peanuts"}
    bot.api.say("alice", "I am allergic to peanuts. I like jazz.")
    done(bot.api.put("/threads/checkpoint", subject="alice", thread="t", version=0, state=state))
    if was_learned:
        run_jobs(timers=True)
    with then_lost():
        run_jobs(timers=True)
        forget(bot, "I am allergic to peanuts.")
    assert "peanuts" not in ledger.path().read_text()

    assert (reapply_everywhere(), reapply_everywhere()) == (1, 0)
    run_jobs(timers=True)

    assert (tables_holding("peanuts"), list(memories(bot))) == ([], ["I like jazz."])
    assert first_broken_entry() is None


def test_what_is_said_again_after_it_was_forgotten_survives(acme, run_jobs):
    for thread in ("before", "after"):
        acme.bot.api.say("alice", "I like tea.", thread=thread)
        run_jobs(timers=True)
        if thread == "before":
            forget(acme.bot, "I like tea.")

    assert reapply_everywhere() == 0
    assert list(memories(acme.bot)) == ["I like tea."]


def test_a_document_removed_since_goes_again_and_its_successor_stays(acme, then_lost):
    def put(text):
        return done(acme.bot.api.post("/documents", source="notes.md", text=text))["id"]

    document = put("The vault is in Oslo.")
    with then_lost():
        assert acme.bot.api.delete(f"/documents/{document}").status_code == 204

    assert reapply_everywhere() == 1
    put("The vault is in Rome.")

    assert (reapply_everywhere(), tables_holding("Oslo")) == (0, [])
    assert tables_holding("Rome")


def test_access_that_was_taken_away_since_is_taken_away_again(acme, then_lost, settings):
    settings.EMAIL_HOST = "localhost"
    admin, bot, reviewer = acme.admin, acme.bot, acme.reviewer
    assert bot.api.get("/status").status_code == admin.api.get("/status").status_code == 200
    ann = add_member(admin.actor, username="ann", role=Role.AUDITOR, password="the old password")
    listener = add_listener(admin.actor, "ann@example.com")
    with then_lost():
        revoke_key(admin.actor, Key.objects.get(agent=bot.agent))
        set_password("ann", "the new password")
        remove_listener(admin.actor, listener)
        change_role(admin.actor, Membership.objects.get(user=reviewer.actor.user_id), Role.AUDITOR)
        change_role(admin.actor, ann, Role.ADMIN)
        remove_member(admin.actor, Membership.objects.get(user=admin.actor.user_id))
    assert bot.api.get("/status").status_code == admin.api.get("/status").status_code == 200

    assert reapply_everywhere()
    assert reapply_everywhere() == 0

    assert bot.api.get("/status").status_code == admin.api.get("/status").status_code == 401
    assert list(Membership.objects.values_list("role", flat=True)) == ["auditor", "auditor"]
    assert not Membership.objects.get(id=ann.id).user.check_password("the old password")
    assert not Listener.objects.exists()


def test_a_role_that_was_lowered_and_given_back_stays(acme, then_lost):
    admin, member = acme.admin.actor, Membership.objects.get(user=acme.reviewer.actor.user_id)
    with then_lost():
        change_role(admin, member, Role.AUDITOR)
        change_role(admin, member, Role.REVIEWER)

    assert reapply_everywhere() == 0


def test_a_password_changed_in_the_console_enters_the_ledger(acme):
    browser, user = acme.auditor.browser, Membership.objects.get(user=acme.auditor.actor.user_id).user
    user.set_password("the old password")
    user.save()
    browser.force_login(user)
    new = dict.fromkeys(("new_password1", "new_password2"), "the new password")

    assert browser.post("/admin/password/", {"old_password": "the old password", **new}).status_code == 302

    assert [line.action for line in ledger.read()] == ["member.password_set"]


@pytest.mark.parametrize("is_edited_first", [False, True])
def test_a_rule_withdrawn_since_is_not_served_again_until_a_person_says_so(acme, then_lost, is_edited_first):
    admin, rule = acme.admin, live_rule(acme, "Never use emojis.", agent=acme.bot.agent.slug)
    live_rule(acme, "Sign as Luna.", agent=acme.bot.agent.slug)
    with then_lost():
        if is_edited_first:
            edited = done(acme.reviewer.api.patch(f"/rules/{rule['id']}", revision=1, text="Use few emojis."))
            done(step(admin, edited, "reject", reason="It annoys people"))
        else:
            done(step(admin, rule, "retire", reason="It annoys people"))
    assert "Never use emojis." in served(acme.bot)
    assert "annoys" not in ledger.path().read_text()

    assert (reapply_everywhere(), reapply_everywhere()) == (1, 0)
    assert served(acme.bot) == ["Sign as Luna."]

    done(step(admin, only_rule(acme, status="retired"), "reopen"))
    done(step(admin, rule, "approve", reason="Wanted after all", percent=100))
    assert reapply_everywhere() == 0
    assert "Never use emojis." in served(acme.bot)


def test_a_candidate_in_the_backup_may_be_approved_though_it_was_once_retired(acme, then_lost):
    rule = done(acme.reviewer.api.post("/rules", agent=acme.bot.agent.slug, text="Never use emojis."))
    assert only_rule(acme)["status"] == "candidate"
    with then_lost():
        done(step(acme.admin, rule, "approve", reason="House style", percent=100))
        done(step(acme.admin, rule, "retire", reason="It annoys people"))
    assert reapply_everywhere() == 0

    done(step(acme.admin, rule, "approve", reason="Wanted after all", percent=100))

    assert (reapply_everywhere(), served(acme.bot)) == (0, ["Never use emojis."])
