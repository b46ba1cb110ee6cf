from uuid import UUID

import pytest
from django.db import DatabaseError, transaction

from foundation.access.actors import Actor, Role
from foundation.errors import Conflict, Forbidden, Invalid
from governance.authored.lifecycle import approve, draft, reject, roll_back, roll_out, withdraw
from governance.authored.standing import standings, waiting_drafts
from governance.personas.models import PersonaVersion
from governance.personas.serving import persona_for
from governance.personas.setup import ensure_persona
from governance.policies.models import Policy
from governance.policies.setup import ensure_policy, team_policy
from governance.reviews.decisions import reviews_of
from governance.rollouts.phases import open_rollout

UNITS = [UUID(int=n) for n in range(200)]


@pytest.fixture
def persona(acme):
    """With Luna drafted as version 2."""
    persona = ensure_persona(acme.admin.actor, acme.bot.agent)
    draft(acme.admin.actor, persona, {"name": "Luna"})
    return persona


def served(persona, name="Luna"):
    return {unit for unit in UNITS if name in persona_for(persona.agent, unit).text}


def standing(head):
    head.refresh_from_db()
    return standings(head, head.versions.order_by("number"))


def test_a_draft_is_served_to_nobody_until_it_is_approved(acme, persona):
    assert (served(persona), standing(persona)) == (set(), ["live", "draft"])
    assert [version.number for version in waiting_drafts(PersonaVersion)] == [2]
    approve(acme.reviewer.actor, persona, 2)
    assert (served(persona), standing(persona)) == (set(UNITS), ["earlier", "live"])
    assert not waiting_drafts(PersonaVersion)


def test_a_version_goes_from_shadow_through_a_growing_split_to_live(acme, persona):
    approve(acme.reviewer.actor, persona, 2, percent=0)
    assert (served(persona), standing(persona)) == (set(), ["live", "shadow"])
    assert list(persona_for(persona.agent, UNITS[0]).arms.values()) == ["shadow"]
    roll_out(acme.reviewer.actor, persona, 2, percent=20)
    some = served(persona)
    roll_out(acme.reviewer.actor, persona, 2, percent=70)
    assert set() < some < served(persona) < set(UNITS)
    assert standing(persona) == ["live", "split"]
    roll_out(acme.reviewer.actor, persona, 2, percent=100)
    assert standing(persona) == ["earlier", "live"]
    assert [phase.percent for phase in open_rollout(persona).phases.all()] == [0, 20, 70, 100]
    with pytest.raises(Conflict):
        roll_out(acme.reviewer.actor, persona, 2, percent=50)


def test_withdrawing_a_split_serves_the_live_version_again(acme, persona):
    approve(acme.reviewer.actor, persona, 2, percent=50)
    withdraw(acme.reviewer.actor, persona, 2, reason="Too chatty.")
    assert (served(persona), standing(persona)) == (set(), ["live", "withdrawn"])


def test_a_rejected_draft_needs_a_reason_and_cannot_be_approved(acme, persona):
    with pytest.raises(Invalid):
        reject(acme.reviewer.actor, persona, 2, reason=" ")
    reject(acme.reviewer.actor, persona, 2, reason="Not our voice.")
    with pytest.raises(Conflict):
        approve(acme.reviewer.actor, persona, 2)
    assert [(review.decision, review.reason) for review in reviews_of(persona)] == [
        ("rejected", "Not our voice.")
    ]


def test_a_decision_on_a_draft_that_was_since_replaced_is_refused(acme, persona):
    draft(acme.admin.actor, persona, {"name": "Sol"}, seen=2)
    with pytest.raises(Conflict):
        approve(acme.reviewer.actor, persona, 2)
    with pytest.raises(Conflict):
        draft(acme.admin.actor, persona, {"name": "Mars"}, seen=2)
    assert standing(persona) == ["live", "superseded", "draft"]


def test_an_unchanged_document_makes_no_version(acme, persona):
    with pytest.raises(Conflict, match="same as version 2"):
        draft(acme.admin.actor, persona, {"name": " Luna "})


def test_a_rollback_is_live_at_once_and_ends_a_split(acme, persona):
    approve(acme.reviewer.actor, persona, 2)
    draft(acme.admin.actor, persona, {"name": "Sol"})
    approve(acme.reviewer.actor, persona, 3, percent=50)
    roll_back(acme.admin.actor, persona, 1)
    assert served(persona) == served(persona, "Sol") == set()
    assert standing(persona) == ["earlier", "earlier", "withdrawn", "live"]


def test_a_rollback_is_no_way_round_approval(acme, persona):
    draft(acme.admin.actor, persona, {"name": "Sol"})
    for never_live in (2, 3):
        with pytest.raises(Conflict):
            roll_back(acme.admin.actor, persona, never_live)
    floor = team_policy(persona.agent.team)
    draft(acme.admin.actor, floor, {})
    with pytest.raises(Conflict):
        roll_back(acme.admin.actor, floor, 1)


def test_nobody_approves_their_own_wording_while_someone_else_could(acme, persona):
    assert acme.reviewer
    with pytest.raises(Forbidden, match="someone else"):
        approve(acme.admin.actor, persona, 2)


def test_a_policy_needs_an_admin_who_may_be_its_author_only_if_alone(acme):
    policy = ensure_policy(acme.admin.actor, acme.bot.agent)
    draft(acme.admin.actor, policy, {"rules": {"min_people": 3}})
    with pytest.raises(Forbidden):
        approve(acme.reviewer.actor, policy, 2)
    approve(acme.admin.actor, policy, 2)

    second = acme.person_named("second", Role.ADMIN)
    draft(acme.admin.actor, policy, {"rules": {"min_people": 4}})
    with pytest.raises(Forbidden):
        approve(acme.admin.actor, policy, 3)
    assert approve(second.actor, policy, 3).head.live == 3


def test_neither_an_agent_nor_the_system_approves(acme, persona):
    for actor in (acme.bot.actor, Actor.system(), acme.auditor.actor):
        with pytest.raises(Forbidden):
            approve(actor, persona, 2)


def test_a_refused_first_draft_leaves_the_team_without_a_policy(acme):
    with pytest.raises(Invalid):
        draft(acme.admin.actor, team_policy(acme.bot.agent.team), {"rules": {"min_score": 7}})
    assert not Policy.objects.filter(agent=None)


def test_the_database_refuses_to_rewrite_a_phase(acme, persona):
    approve(acme.reviewer.actor, persona, 2, percent=10)
    with pytest.raises(DatabaseError), transaction.atomic():
        open_rollout(persona).phases.update(percent=90)
