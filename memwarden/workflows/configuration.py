"""An agent's persona, policy, prompts and bindings as one file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.utils.translation import gettext as _
from pydantic import BaseModel, ConfigDict

from foundation.access.actors import ADMINS, PEOPLE, SYSTEM, Actor
from foundation.audit.log import change
from foundation.errors import Invalid
from foundation.tenants.models import Agent, Team
from foundation.versions import differences
from governance.authored import files, lifecycle
from governance.authored.models import Authored
from governance.authored.standing import standing_of
from governance.personas.models import Persona
from governance.policies.models import Policy
from prompts_registry import prompts
from prompts_registry.models import Binding, Level, Prompt
from prompts_registry.resolver import ResolvedPrompt, precedence
from prompts_registry.stages import all_stages, stage_named


class BoundPrompt(BaseModel):
    model_config = ConfigDict(extra="forbid")

    stage: str
    level: Level = Level.AGENT
    name: str
    text: str
    pinned: bool = False


class Configuration(BaseModel):
    """A part that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    persona: dict[str, Any] | None = None
    policy: dict[str, Any] | None = None
    prompts: list[BoundPrompt] | None = None


@dataclass(frozen=True)
class Step:
    title: str
    changes: dict[str, tuple[Any, Any]]
    take: Callable[[], object]


def export_configuration(actor: Actor, agent: Agent) -> str:
    actor.require(PEOPLE | SYSTEM)
    persona, policy = (head.live_version().parsed.model_dump(mode="json") for head in _heads(agent))
    bound = [_entry(resolved) for resolved in _bound(agent).values()]
    return files.write(Configuration(persona=persona, policy=policy, prompts=bound), "yaml")


def plan_configuration(actor: Actor, agent: Agent, file: bytes) -> list[Step]:
    """What applying the file would do. Nothing changes."""
    actor.require(ADMINS)
    wanted = files.parse(Configuration, files.read(file))
    steps = [
        step
        for head, document in zip(_heads(agent), (wanted.persona, wanted.policy), strict=True)
        if document is not None
        for step in _draft_steps(actor, head, document)
    ]
    return steps if wanted.prompts is None else [*steps, *_prompt_steps(actor, agent, wanted.prompts)]


def apply_configuration(actor: Actor, agent: Agent, file: bytes) -> list[Step]:
    """All or nothing. A persona or a policy becomes a draft, which waits for approval like any other."""
    with change(actor, ADMINS):
        steps = plan_configuration(actor, agent, file)
        for step in steps:
            step.take()
    return steps


def _heads(agent: Agent) -> tuple[Authored, Authored]:
    return Persona.objects.get(agent=agent), Policy.objects.get(agent=agent)


def _draft_steps(actor: Actor, head: Authored, document: dict[str, Any]) -> Iterator[Step]:
    wanted, latest = files.parse(head.schema, document), head.version(head.latest)
    is_drafted = latest.parsed == wanted and standing_of(latest).is_current
    changes = differences(head.live_version().parsed.model_dump(mode="json"), wanted.model_dump(mode="json"))
    if changes and not is_drafted:
        title = _("Draft a new %s, for approval") % head.kind
        yield Step(title, changes, partial(lifecycle.draft, actor, head, document, note="From a file"))


def _bound(agent: Agent) -> dict[tuple[str, str], ResolvedPrompt]:
    found = ((stage.name, resolved) for stage in all_stages() for resolved in precedence(stage, agent))
    return {(stage, resolved.source.value): resolved for stage, resolved in found if resolved.binding}


def _entry(resolved: ResolvedPrompt) -> BoundPrompt:
    binding = resolved.binding
    assert binding
    return BoundPrompt(
        stage=binding.stage,
        level=Level(binding.level),
        name=binding.prompt.name,
        text=resolved.text,
        pinned=binding.pinned is not None,
    )


def _prompt_steps(actor: Actor, agent: Agent, wanted: list[BoundPrompt]) -> Iterator[Step]:
    bound, places = _bound(agent), [(stage_named(entry.stage).name, entry.level.value) for entry in wanted]
    if len(set(places)) < len(places):
        raise Invalid(_("Two prompts are bound for the same stage and level."), field="prompts")
    targets: dict[Level, Agent | Team | None] = {
        Level.AGENT: agent,
        Level.TEAM: agent.team,
        Level.INSTANCE: None,
    }
    for place, entry in zip(places, wanted, strict=True):
        entry.text, former = prompts.checked_text(entry.text), bound.get(place)
        if changes := differences(
            _entry(former).model_dump(mode="json") if former else {}, entry.model_dump(mode="json")
        ):
            title = _("Bind a prompt for %(stage)s at %(level)s level, at once") % entry.model_dump(
                mode="json"
            )
            yield Step(title, changes, partial(_bind, actor, entry, targets[entry.level], former))
    # A team's or the instance's binding serves other agents too, so no agent's file removes it.
    for (stage, level), resolved in bound.items():
        if level == Level.AGENT and (stage, level) not in places and resolved.binding:
            own = Binding.objects.get(id=resolved.binding.id)
            yield Step(_("Unbind the agent's prompt for %s") % stage, {}, partial(prompts.unbind, actor, own))


def _bind(
    actor: Actor, entry: BoundPrompt, target: Agent | Team | None, former: ResolvedPrompt | None
) -> None:
    """Edits the bound prompt only if nothing else follows it."""
    if former and former.prompt and former.prompt.bindings.count() == 1:
        prompt = Prompt.objects.get(id=former.prompt.id)
        prompts.edit_prompt(actor, prompt, version=prompt.latest, text=entry.text, name=entry.name)
    else:
        prompt = prompts.create_prompt(actor, name=entry.name, stage=entry.stage, text=entry.text)
    prompts.bind(actor, prompt, target, pinned=prompt.latest if entry.pinned else None)
