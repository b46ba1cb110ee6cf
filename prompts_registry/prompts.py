"""Writing prompts and binding them. Only an admin does either."""

from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.access.actors import ADMINS, Actor
from foundation.audit.log import audit, change
from foundation.errors import Conflict, Invalid, NotFound
from foundation.tenants.models import Agent, Team
from foundation.validation import validate
from prompts_registry.models import LONGEST_PROMPT, Binding, Level, Prompt
from prompts_registry.stages import stage_named


def create_prompt(actor: Actor, *, name: str, stage: str, text: str) -> Prompt:
    with change(actor, ADMINS):
        prompt = Prompt(name=name.strip(), stage=stage_named(stage).name)
        validate(prompt)
        prompt.save()
        prompt.revise(publish=True, text=checked_text(text), author_id=actor.user_id)
        audit(actor, "prompt.created", prompt, stage=stage)
    return prompt


def edit_prompt(
    actor: Actor, prompt: Prompt, *, version: int, text: str | None = None, name: str | None = None
) -> None:
    """`version` is the one that the editor saw. Only a different text makes a new version."""
    with change(actor, ADMINS):
        _reload_unarchived(prompt)
        prompt.expect(version)
        if name is not None and name.strip() != prompt.name:
            prompt.name = name.strip()
            validate(prompt)
            prompt.save()
            audit(actor, "prompt.renamed", prompt)
        if text is not None and checked_text(text) != prompt.version(version).text:
            prompt.revise(publish=True, text=checked_text(text), author_id=actor.user_id)
            audit(actor, "prompt.edited", prompt, version=prompt.latest)


def roll_back_prompt(actor: Actor, prompt: Prompt, *, version: int, to: int) -> None:
    with change(actor, ADMINS):
        _reload_unarchived(prompt)
        prompt.expect(version)
        prompt.roll_back(to, author_id=actor.user_id)
        audit(actor, "prompt.rolled_back", prompt, version=prompt.latest, to=to)


def archive_prompt(actor: Actor, prompt: Prompt) -> None:
    """Its bindings stay and are passed over, so each of their targets falls back a level."""
    with change(actor, ADMINS):
        _reload_unarchived(prompt)
        prompt.archived_at = timezone.now()
        prompt.save()
        audit(actor, "prompt.archived", prompt)


def restore_prompt(actor: Actor, prompt: Prompt) -> None:
    with change(actor, ADMINS):
        prompt.refresh_from_db()
        if not prompt.archived_at:
            raise Conflict(_("This prompt is not archived."))
        prompt.archived_at = None
        prompt.save()
        audit(actor, "prompt.restored", prompt)


def bind(actor: Actor, prompt: Prompt, target: Agent | Team | None, *, pinned: int | None = None) -> Binding:
    """Replaces the target's binding for the prompt's stage. No target means the whole instance."""
    agent = target if isinstance(target, Agent) else None
    team = target if isinstance(target, Team) else None
    level = Level.AGENT if agent else Level.TEAM if team else Level.INSTANCE
    with change(actor, ADMINS):
        _reload_unarchived(prompt)
        if pinned is not None and not 1 <= pinned <= prompt.latest:
            raise Invalid(_("There is no such version."), field="version")
        if replaced := Binding.objects.filter(stage=prompt.stage, agent=agent, team=team).first():
            replaced.delete()
        binding = Binding.objects.create(
            prompt=prompt, stage=prompt.stage, level=level, agent=agent, team=team, pinned=pinned
        )
        _audit_binding(actor, "binding.set", binding, replaced=replaced.prompt_id if replaced else None)
    return binding


def unbind(actor: Actor, binding: Binding) -> None:
    with change(actor, ADMINS):
        if not Binding.objects.filter(id=binding.id).exists():
            raise NotFound(_("This binding is gone already."))
        _audit_binding(actor, "binding.removed", binding)
        binding.delete()


def checked_text(text: str) -> str:
    """Browsers send a line break as two characters; it is stored, counted and hashed as one."""
    text = text.replace("\r\n", "\n").replace("\0", "")
    if not text.strip():
        raise Invalid(_("Write what the stage should focus on."), field="text")
    if len(text) > LONGEST_PROMPT:
        raise Invalid(
            _("A prompt has at most %(most)d characters; this has %(count)d.")
            % {"most": LONGEST_PROMPT, "count": len(text)},
            field="text",
        )
    return text


def _reload_unarchived(prompt: Prompt) -> None:
    prompt.refresh_from_db()
    if prompt.archived_at:
        raise Conflict(_("This prompt is archived."), field="prompt")


def _audit_binding(actor: Actor, action: str, binding: Binding, **details: object) -> None:
    audit(
        actor,
        action,
        binding,
        agent=binding.agent,
        prompt=binding.prompt_id,
        stage=binding.stage,
        level=binding.level,
        team=binding.team_id,
        pinned=binding.pinned,
        **details,
    )
