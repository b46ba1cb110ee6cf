from uuid import uuid4

import pytest

from foundation.audit.caching import configuration_as_of_now
from foundation.errors import Invalid
from foundation.tenants.teams import create_team, update_agent
from foundation.text.tokens import count_tokens
from governance.authored.lifecycle import approve, draft
from governance.personas.serving import persona_for
from governance.policies.document import PolicyDocument
from governance.policies.floor import STRICTER, on_floor
from governance.policies.serving import policy_for, policy_in_force, policy_of
from governance.policies.setup import ensure_policy, team_policy


def go_live(cast, head, document, **exposure):
    version = draft(cast.admin.actor, head, document)
    return approve(cast.admin.actor, head, version.number, **exposure)


def test_an_agent_can_tighten_the_floor_and_cannot_loosen_it():
    floor = PolicyDocument.model_validate(
        {
            "conduct": {"forbidden_topics": ["politics"]},
            "rules": {"min_score": 0.8, "min_people": 2},
            "privacy": {"pseudonymise_contacts": True},
            "retention": {"episode_days": 10},
        }
    )
    own = PolicyDocument.model_validate(
        {
            "conduct": {"forbidden_topics": ["sport"], "actions_needing_approval": []},
            "rules": {"min_score": 0.1, "min_people": 5},
            "retention": {"episode_days": 99},
        }
    )
    held = on_floor(own, floor)
    assert held.conduct.forbidden_topics == ["politics", "sport"]
    assert held.conduct.actions_needing_approval == floor.conduct.actions_needing_approval
    assert (held.rules.min_score, held.rules.min_people, held.retention.episode_days) == (0.8, 5, 10)
    assert held.privacy.pseudonymise_contacts is True


def test_the_teams_tuning_stands_in_where_the_agent_keeps_the_default():
    floor = PolicyDocument.model_validate({"budgets": {"total": 8000, "rules": 30}})
    held = on_floor(PolicyDocument.model_validate({"budgets": {"rules": 5}}), floor)
    assert (held.budgets.total, held.budgets.rules) == (8000, 5)


def test_every_setting_that_guards_something_has_a_stricter_side():
    sections = PolicyDocument().model_dump()
    guarding = {
        f"{name}.{each}" for name in ("conduct", "retention", "rules", "privacy") for each in sections[name]
    }
    assert guarding - {"rules.method"} == set(STRICTER)


def test_the_floor_reaches_the_teams_agents_once_approved_and_leaves_with_the_team(acme):
    agent, stranger = acme.bot.agent, acme.agent_named("stranger", team="other").agent
    floor = team_policy(agent.team)
    draft(acme.admin.actor, floor, {"conduct": {"forbidden_topics": ["politics"]}})
    assert "politics" not in policy_in_force(agent).text

    approve(acme.admin.actor, floor, 1)
    assert "Never discuss: politics" in policy_in_force(agent).text
    assert "politics" not in policy_in_force(stranger).text

    update_agent(acme.admin.actor, agent, team=create_team(acme.admin.actor, slug="new"), description="")
    assert "politics" not in policy_in_force(agent).text


def test_a_floor_can_be_tried_on_some_agents_first(acme):
    bot, teammate = acme.bot.agent, acme.teammate.agent
    go_live(acme, team_policy(bot.team), {"conduct": {"forbidden_topics": ["politics"]}}, agents=[bot])
    assert "politics" in policy_for(bot, uuid4()).text
    left_out = policy_for(teammate, uuid4())
    assert "politics" not in left_out.text
    assert list(left_out.arms.values()) == ["shadow"]


def test_an_old_policy_is_rebuilt_from_its_versions(acme):
    floor = team_policy(acme.bot.agent.team)
    go_live(acme, floor, {"conduct": {"forbidden_topics": ["politics"]}})
    served = policy_for(acme.bot.agent, uuid4())
    go_live(acme, floor, {"conduct": {"forbidden_topics": ["sport"]}})
    assert policy_of(served.version_ids).text == served.text != policy_in_force(acme.bot.agent).text


def test_a_policy_that_would_fill_the_budget_is_refused(acme):
    document = {
        "conduct": {"instructions": [f"Mind rule number {n}." for n in range(60)]},
        "budgets": {"total": 300},
    }
    with pytest.raises(Invalid, match="over half the budget"):
        draft(acme.admin.actor, ensure_policy(acme.admin.actor, acme.bot.agent), document)


def test_the_defaults_are_short_and_cost_no_query_once_warm(acme, django_assert_num_queries):
    agent = acme.bot.agent
    with configuration_as_of_now():
        texts = [policy_for(agent, uuid4()).text, persona_for(agent, uuid4()).text]
        with django_assert_num_queries(0):
            assert [policy_for(agent, uuid4()).text, persona_for(agent, uuid4()).text] == texts
    assert 0 < sum(map(count_tokens, texts)) < 100
