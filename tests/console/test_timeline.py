import pytest

from foundation.audit.caching import configuration_as_of_now
from governance.authored.lifecycle import approve, draft
from governance.personas.setup import ensure_persona
from governance.policies.setup import ensure_policy
from governance.rollouts.models import Rollout
from governance.rules.decisions import activate_rule, approve_rule
from governance.rules.models import Rule
from governance.rules.proposals import propose_rule
from prompts_registry.prompts import archive_prompt, bind, create_prompt, edit_prompt, unbind
from prompts_registry.resolver import resolve
from prompts_registry.stages import stage_named


def newest(cast):
    return cast.admin.browser.get(f"/admin/agents/{cast.bot.agent.id}/timeline/").context["steps"][0]


def roll_back(cast, step, player=None):
    form = {"change": step["event"].entry.number, "seen": step["undo"].seen}
    return (player or cast.admin).browser.post(f"/admin/agents/{cast.bot.agent.id}/timeline/roll-back/", form)


def go_live(cast, head, document, percent=100):
    version = draft(cast.admin.actor, head, document)
    approve(
        cast.person_named(f"approver{version.number}", "admin").actor, head, version.number, percent=percent
    )


@pytest.mark.parametrize(
    ("ensure", "document"),
    [(ensure_persona, {"name": "Luna"}), (ensure_policy, {"conduct": {"forbidden_claims": ["cures"]}})],
)
def test_a_version_is_rolled_back_once_and_only_by_an_admin(acme, ensure, document):
    head = ensure(acme.admin.actor, acme.bot.agent)
    go_live(acme, head, document)
    step = newest(acme)
    assert roll_back(acme, step, acme.reviewer).status_code == 403
    roll_back(acme, step)
    roll_back(acme, step)
    head.refresh_from_db()
    assert (head.live, head.live_version().document) == (3, head.version(1).document)


def test_a_split_is_ended(acme):
    go_live(acme, ensure_persona(acme.admin.actor, acme.bot.agent), {"name": "Luna"}, percent=50)
    roll_back(acme, newest(acme), acme.reviewer)
    assert Rollout.objects.get().ended_at


def test_a_rule_is_retired_and_then_reopened_for_review(acme):
    propose_rule(acme.reviewer.actor, acme.bot.agent, "Keep it short.")
    rule = Rule.objects.get()
    approve_rule(acme.admin.actor, rule, rule.latest, reason="Agreed.", percent=25)
    activate_rule(acme.admin.actor, rule, rule.latest, percent=100)
    assert newest(acme)["event"].entry.details["percent"] == 100
    for expected in ("retired", "candidate"):
        roll_back(acme, newest(acme), acme.reviewer)
        assert Rule.objects.get().status == expected


def test_each_change_of_a_prompt_or_binding_is_taken_back(acme):
    admin, agent = acme.admin.actor, acme.bot.agent
    food, sport = (create_prompt(admin, name=name, stage="l3", text=name) for name in ("Food", "Sport"))

    def in_force():
        with configuration_as_of_now():
            return resolve(stage_named("l3"), agent).text

    builtin = in_force()
    bind(admin, food, agent.team)
    roll_back(acme, newest(acme))
    assert in_force() == builtin
    bind(admin, food, agent.team)
    for change in (
        lambda: bind(admin, sport, agent.team),
        lambda: unbind(admin, food.bindings.get()),
        lambda: edit_prompt(admin, food, version=1, text="Drink"),
        lambda: archive_prompt(admin, food),
    ):
        change()
        assert in_force() != "Food"
        roll_back(acme, newest(acme))
        assert in_force() == "Food"
