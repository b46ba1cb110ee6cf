"""What the tests of topics, profiles and prompts do again and again, through REST."""

from foundation.spaces.scope import readable_spaces
from governance.authored.lifecycle import approve, draft
from governance.policies.models import Policy
from memory_core.profiles.serving import profiles_for


def ok(response, status=200):
    assert response.status_code == status, response.content
    return response.json()


def remember(player, *texts, subject="alice", **fields):
    return [ok(player.api.post("/memories", subject=subject, text=t, **fields), 201)["id"] for t in texts]


def profile(player, subject="alice"):
    return ok(player.api.get("/profile", subject=subject))


def has_profile(player, subject="alice"):
    return player.api.get("/profile", subject=subject).status_code == 200


def topics(player, subject="alice"):
    return {topic["title"]: topic for topic in ok(player.api.get("/topics", subject=subject))["results"]}


def served(player, subject="alice"):
    scope = player.scope(subject)
    return [found.text for found in profiles_for(scope, readable_spaces(scope))]


def generations(cast, **query):
    """Oldest first."""
    return ok(cast.admin.api.get("/generations", **query))["results"][::-1]


def consolidate(player, subject="alice", **fields):
    ok(player.api.post("/subjects/consolidate", subject=subject, **fields), 202)


def bind_new(cast, stage, text, level="instance", **target):
    prompt = ok(cast.admin.api.post("/prompts", name=text[:50], stage=stage, text=text), 201)
    binding = ok(cast.admin.api.post("/bindings", prompt=prompt["id"], level=level, **target), 201)
    return prompt | {"binding": binding["id"]}


def set_profile_policy(cast, player, **settings):
    head = Policy.objects.get(agent=player.agent)
    approve(cast.admin.actor, head, draft(cast.admin.actor, head, {"profile": settings}).number)
