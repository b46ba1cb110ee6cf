"""How each change on an agent's timeline is taken back. The owning apps' own functions do it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from foundation.access.actors import ADMINS, REVIEWERS, Actor, Role
from foundation.audit.models import AuditEntry
from foundation.tenants.models import Team
from governance.authored import lifecycle
from governance.authored.models import Authored
from governance.rollouts.effect import version_of
from governance.rollouts.models import Rollout
from governance.rules.decisions import reopen_rule, retire_rule
from governance.rules.models import LIVE, Rule, Status
from memwarden.console.records.events import Event
from prompts_registry import prompts
from prompts_registry.models import Binding, Prompt

WENT_LIVE = r"^(persona|policy)\.(created|published|rolled_back)$"


@dataclass(frozen=True)
class Undo:
    label: str
    roles: frozenset[Role]
    perform: Callable[[Actor], object]
    # The latest version of what it would change. Whoever saw another is asked to look again.
    seen: int = 0


class Undoing:
    """Reads what it needs for all of a page's events at once."""

    def __init__(self, events: Sequence[Event]) -> None:
        heads = [event.entry.target_id for event in events]
        related = Q(target_id__in=heads, action__regex=WENT_LIVE) | Q(target_kind=Binding._meta.label_lower)
        self._log = list(AuditEntry.objects.filter(related).order_by("number"))
        self._rollouts = Rollout.objects.filter(id__in=heads, ended_at=None).in_bulk()
        self._prompts = Prompt.objects.filter(archived_at=None).in_bulk()

    def of(self, event: Event) -> Undo | str:
        """The way back, or else why there is none."""
        entry, target = event.entry, event.target
        if entry.action.startswith("binding."):
            return self._of_binding(entry)
        match target:
            case Rule():
                return _of_rule(entry, target)
            case Prompt():
                return _of_prompt(entry, target)
            case Authored() if entry.action.startswith("rollout."):
                return self._of_split(entry, target)
            case Authored():
                return self._of_version(entry, target)
        return ""

    def _of_version(self, entry: AuditEntry, head: Authored) -> Undo | str:
        if entry.action.endswith(".withdrawn"):
            return _("This was itself a rollback.")
        went_live = [each for each in self._log if each.target_id == head.pk]
        earlier = [each for each in went_live if each.number < entry.number]
        if not earlier:
            return _("There is no earlier version.")
        to = earlier[-1].details["version"]
        if _restored(went_live[-1]) in (to, _restored(earlier[-1])):
            return _("Already rolled back.")
        back = partial(lifecycle.roll_back, head=head, number=to)
        return Undo(_("Roll back to version %d") % to, ADMINS, back, head.latest)

    def _of_split(self, entry: AuditEntry, head: Authored) -> Undo | str:
        rollout = self._rollouts.get(entry.target_id)
        if not rollout or (rollout.percent == 100 and not rollout.agent_ids):
            return _("This split has ended.")

        def withdraw(actor: Actor) -> None:
            lifecycle.withdraw(actor, head, version_of(rollout).number, reason=_reason())

        return Undo(_("End the split"), lifecycle.deciders(head), withdraw, head.latest)

    def _of_binding(self, entry: AuditEntry) -> Undo | str:
        same_place = [each for each in self._log if _place(each) == _place(entry)]
        if same_place[-1] != entry:
            return _("A later change has replaced it.")
        if entry.action == "binding.set" and not entry.details["replaced"]:
            return Undo(
                _("Remove the binding"),
                ADMINS,
                lambda actor: prompts.unbind(actor, Binding.objects.get(id=entry.target_id)),
            )
        was = same_place[-2].details if entry.action == "binding.set" else entry.details
        if not (prompt := self._prompts.get(UUID(was["prompt"]))):
            return _("The earlier prompt is archived.")

        def bind(actor: Actor) -> None:
            target = entry.agent or Team.objects.filter(id=was["team"]).first()
            prompts.bind(actor, prompt, target, pinned=was["pinned"])

        return Undo(_("Bind “%s” again") % prompt, ADMINS, bind, prompt.latest)


def _of_rule(entry: AuditEntry, rule: Rule) -> Undo | str:
    if entry.action in ("rule.activated", "rollout.changed"):
        if rule.status not in LIVE:
            return _("Already rolled back.")
        label, step = _("Retire the rule"), retire_rule
    elif entry.action == "rule.retired" and rule.status == Status.RETIRED:
        label, step = _("Reopen for review"), reopen_rule
    else:
        return _("A later change has replaced it.") if entry.action == "rule.retired" else ""
    return Undo(label, REVIEWERS, lambda actor: step(actor, rule, rule.latest, reason=_reason()), rule.latest)


def _of_prompt(entry: AuditEntry, prompt: Prompt) -> Undo | str:
    if entry.action == "prompt.archived" and prompt.archived_at:
        return Undo(_("Restore the prompt"), ADMINS, partial(prompts.restore_prompt, prompt=prompt))
    if entry.action == "prompt.restored" and not prompt.archived_at:
        return Undo(_("Archive the prompt"), ADMINS, partial(prompts.archive_prompt, prompt=prompt))
    if prompt.archived_at or entry.details.get("version") != prompt.latest:
        return _("A later change has replaced it.")
    back = partial(prompts.roll_back_prompt, prompt=prompt, version=prompt.latest, to=prompt.latest - 1)
    return Undo(_("Roll back to version %d") % (prompt.latest - 1), ADMINS, back, prompt.latest)


def _restored(entry: AuditEntry) -> Any:
    """The version whose content went live."""
    return entry.details.get("to", entry.details["version"])


def _place(entry: AuditEntry) -> tuple[Any, ...]:
    return entry.target_kind, entry.agent_id, entry.details.get("team"), entry.details.get("stage")


def _reason() -> str:
    return _("Rolled back from the agent's timeline.")
