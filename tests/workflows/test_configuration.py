import pytest
import yaml

from foundation.errors import Forbidden, Invalid
from memwarden.workflows.configuration import apply_configuration, export_configuration, plan_configuration
from prompts_registry.prompts import bind, create_prompt


def exported(cast, player):
    return yaml.safe_load(export_configuration(cast.admin.actor, player.agent))


def apply(cast, player, content):
    return apply_configuration(cast.admin.actor, player.agent, yaml.safe_dump(content).encode())


def test_applying_what_was_exported_changes_nothing(acme):
    bind(
        acme.admin.actor,
        create_prompt(acme.admin.actor, name="Diet", stage="l1", text="Diet."),
        acme.bot.agent,
        pinned=1,
    )
    assert apply(acme, acme.bot, exported(acme, acme.bot)) == []


def test_a_changed_persona_and_policy_become_drafts_and_are_not_served(acme):
    content = exported(acme, acme.bot)
    content["persona"]["name"] = "Luna"
    content["policy"]["conduct"]["forbidden_topics"] = ["politics"]

    planned = plan_configuration(acme.admin.actor, acme.bot.agent, yaml.safe_dump(content).encode())
    assert [list(step.changes) for step in planned] == [["name"], ["conduct.forbidden_topics"]]
    assert len(apply(acme, acme.bot, content)) == 2

    system = acme.bot.api.post("/context", query="Hi").json()["messages"][0]["content"]
    assert "Luna" not in system
    assert "politics" not in system
    assert apply(acme, acme.bot, content) == []


def test_a_prompt_that_another_agent_follows_is_left_alone_and_an_omitted_one_is_unbound(acme):
    shared = create_prompt(acme.admin.actor, name="Diet", stage="l1", text="Diet.")
    for player in (acme.bot, acme.teammate):
        bind(acme.admin.actor, shared, player.agent)

    apply(acme, acme.bot, {"prompts": [{"stage": "l1", "name": "Diet", "text": "Sport."}]})

    assert [exported(acme, player)["prompts"][0]["text"] for player in (acme.bot, acme.teammate)] == [
        "Sport.",
        "Diet.",
    ]
    apply(acme, acme.bot, {"prompts": []})
    assert exported(acme, acme.bot)["prompts"] == []


def test_a_bad_file_or_the_wrong_role_changes_nothing(acme):
    good = {"stage": "l1", "name": "Diet", "text": "Diet."}
    with pytest.raises(Invalid, match="no such stage"):
        apply(acme, acme.bot, {"prompts": [good, good | {"stage": "l9"}]})
    with pytest.raises(Forbidden):
        apply_configuration(acme.reviewer.actor, acme.bot.agent, yaml.safe_dump({"prompts": [good]}).encode())
    assert exported(acme, acme.bot)["prompts"] == []
