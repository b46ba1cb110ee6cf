import pytest
from django.db import DatabaseError, transaction

from foundation.audit.models import AuditEntry
from foundation.tenants.current import use_tenant
from prompts_registry.models import PromptVersion
from prompts_registry.resolver import content_hash
from tests.memory_core.profiles.steps import bind_new, ok


def in_force(cast, agent="bot", stage="l3"):
    return ok(cast.admin.api.get("/prompts/resolve", agent=agent, stage=stage))


def test_the_agent_comes_before_the_team_the_instance_and_the_built_in_prompt(acme):
    assert acme.bot and acme.teammate and acme.agent_named("stranger", team="other")  # noqa: PT018
    agent = bind_new(acme, "l3", "Agent's.", "agent", agent="bot")
    team = bind_new(acme, "l3", "Team's.", "team", team="default")
    instance = bind_new(acme, "l3", "Everyone's.")

    assert [in_force(acme, name)["source"] for name in ("bot", "teammate", "stranger")] == [
        "agent",
        "team",
        "instance",
    ]
    assert in_force(acme, stage="l2")["source"] == "builtin"
    for prompt in (agent, team, instance):
        found = in_force(acme)
        assert (found["prompt"], found["content_hash"]) == (prompt["id"], content_hash(prompt["text"]))
        assert acme.admin.api.delete(f"/bindings/{prompt['binding']}").status_code == 204
    built_in = in_force(acme)
    assert (built_in["source"], built_in["prompt"], built_in["version"]) == ("builtin", None, None)
    assert built_in["content_hash"] == content_hash(built_in["text"])


def test_a_new_binding_replaces_the_targets_old_one_and_is_logged(acme):
    first, second = bind_new(acme, "l3", "One."), bind_new(acme, "l3", "Two.")

    assert [b["id"] for b in ok(acme.auditor.api.get("/bindings"))["results"]] == [second["binding"]]
    assert AuditEntry.objects.filter(action="binding.set").latest("number").details["replaced"] == first["id"]


def test_a_binding_follows_the_latest_version_unless_it_pins_one(acme):
    assert acme.bot
    assert acme.teammate
    prompt = bind_new(acme, "l3", "One.")
    ok(acme.admin.api.post("/bindings", prompt=prompt["id"], level="agent", agent="bot", version=1), 201)

    assert ok(acme.admin.api.patch(f"/prompts/{prompt['id']}", version=1, text="Two."))["version"] == 2

    assert (in_force(acme)["text"], in_force(acme, "teammate")["text"]) == ("One.", "Two.")


def test_a_stale_edit_is_refused_and_a_rollback_adds_a_version(acme):
    api, path = acme.admin.api, f"/prompts/{bind_new(acme, 'l1', 'One.')['id']}"
    ok(api.patch(path, version=1, text="Two."))

    assert api.patch(path, version=1, text="Lost.").status_code == 409
    assert ok(api.post(f"{path}/rollback", version=2, to=1))["version"] == 3
    assert [version["text"] for version in ok(api.get(f"{path}/versions"))["results"]] == [
        "One.",
        "Two.",
        "One.",
    ]
    with pytest.raises(DatabaseError), transaction.atomic():
        PromptVersion.objects.update(text="Rewritten.")


def test_archiving_a_bound_prompt_falls_back_a_level_until_it_is_restored(acme):
    assert acme.bot
    bind_new(acme, "l3", "Everyone's.")
    own = bind_new(acme, "l3", "Agent's.", "agent", agent="bot")

    ok(acme.admin.api.post(f"/prompts/{own['id']}/archive"))
    assert in_force(acme)["source"] == "instance"
    assert acme.admin.api.post("/bindings", prompt=own["id"], level="instance").status_code == 409

    ok(acme.admin.api.post(f"/prompts/{own['id']}/restore"))
    assert in_force(acme)["source"] == "agent"


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"text": "x" * 10_001}, "text"),
        ({"text": " \n"}, "text"),
        ({"stage": "l9"}, "stage"),
        ({"name": " "}, "name"),
    ],
)
def test_a_bad_prompt_is_refused_by_its_field_and_nothing_is_stored(acme, fields, field):
    response = acme.admin.api.post("/prompts", **{"name": "n", "stage": "l1", "text": "x" * 10_000} | fields)

    assert ok(response, 400)["errors"][0]["field"] == field
    assert ok(acme.admin.api.get("/prompts"))["results"] == []


@pytest.mark.parametrize(
    ("fields", "status", "field"),
    [
        ({"level": "agent"}, 400, "agent"),
        ({"level": "instance", "team": "default"}, 400, "team"),
        ({"level": "team", "team": "nobody"}, 404, "team"),
        ({"level": "agent", "agent": "nobody"}, 404, "agent"),
        ({"level": "instance", "version": 2}, 400, "version"),
    ],
)
def test_a_bad_binding_is_refused_by_its_field(acme, fields, status, field):
    prompt = bind_new(acme, "l3", "One.")

    assert (
        ok(acme.admin.api.post("/bindings", prompt=prompt["id"], **fields), status)["errors"][0]["field"]
        == field
    )


def test_only_an_admin_of_the_tenant_writes_or_binds(acme, rival):
    prompt = bind_new(acme, "l3", "One.")

    for player in (acme.bot, acme.reviewer, acme.auditor):
        assert player.api.patch(f"/prompts/{prompt['id']}", version=1, text="Mine.").status_code == 403
        assert player.api.post("/bindings", prompt=prompt["id"], level="instance").status_code == 403
    assert rival.admin.api.post("/bindings", prompt=prompt["id"], level="instance").status_code == 404
    assert rival.admin.api.delete(f"/bindings/{prompt['binding']}").status_code == 404
    assert rival.bot
    with use_tenant(rival.tenant.id):
        assert in_force(rival)["source"] == "builtin"
