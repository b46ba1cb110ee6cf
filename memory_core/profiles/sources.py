"""Which profiles a space feeds, and which spaces feed a profile."""

from django.db.models import QuerySet

from foundation.spaces.models import Space
from foundation.spaces.scope import Subject, ensure_space, sharing_agent_ids
from foundation.tenants.models import Agent, Team
from governance.policies.serving import policy_in_force
from memory_core.profiles.models import Profile


def team_as_subject(team: Team) -> Subject:
    return Subject(team.slug, "team")


def portrait_owner(agent: Agent) -> Agent | Team:
    return agent.team if sharing_agent_ids(agent.team_id) else agent


def follows_doctrine(agent: Agent) -> bool:
    return policy_in_force(agent).document.profile.mode == "code"


def profiles_fed_by(space: Space) -> list[Profile]:
    """Makes those that are missing. Call under the lock of `space`, which is an agent's."""
    assert space.agent
    homes = {Profile.Kind.PORTRAIT: ensure_space(portrait_owner(space.agent), Subject.of(space))}
    if follows_doctrine(space.agent):
        homes[Profile.Kind.DOCTRINE] = ensure_space(space.agent.team, team_as_subject(space.agent.team))
    return [Profile.objects.get_or_create(space=home, kind=kind)[0] for kind, home in homes.items()]


def source_spaces(profile: Profile) -> QuerySet[Space]:
    """None for a portrait that is not served: an agent's while its team shares, or else the team's."""
    home = profile.space
    if profile.is_doctrine:
        agents = Agent.objects.filter(team=home.team_id)
        return Space.objects.filter(agent__in=list(filter(follows_doctrine, agents)))
    if home.agent:
        return (
            Space.objects.none()
            if sharing_agent_ids(home.agent.team_id)
            else Space.objects.filter(id=home.id)
        )
    assert home.team_id
    return Space.objects.filter(
        agent__in=sharing_agent_ids(home.team_id), subject_type=home.subject_type, subject=home.subject
    )
