"""Audit entries in words: what happened, to what, and by whom."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import Model
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from foundation.audit.models import AuditEntry
from foundation.tenants.models import Membership
from governance.authored.models import Authored
from memwarden.console.personas.heads import name_of
from memwarden.console.shell.markup import label_for, page_of
from prompts_registry.models import Level
from prompts_registry.stages import stage_named

# An action is "thing.step". One that is missing here is shown in its own English words.
THINGS = {
    "agent": _("Agent"),
    "alert": _("Alert"),
    "binding": _("Binding"),
    "doctrine": _("Doctrine"),
    "document": _("Document"),
    "erasure": _("Erasure"),
    "import": _("Import"),
    "notification": _("Notification"),
    "job": _("Job"),
    "key": _("Key"),
    "member": _("Member"),
    "memory": _("Memory"),
    "persona": _("Persona"),
    "policy": _("Policy"),
    "profile": _("Profile"),
    "prompt": _("Prompt"),
    "rebuild": _("Rebuild"),
    "retention": _("Retention"),
    "rollout": _("Rollout"),
    "rule": _("Rule"),
    "subject": _("Subject"),
    "team": _("Team"),
    "tenant": _("Tenant"),
}
STEPS = {
    "activated": pgettext_lazy("audit", "activated"),
    "added": pgettext_lazy("audit", "added"),
    "applied": pgettext_lazy("audit", "applied"),
    "approved": pgettext_lazy("audit", "approved"),
    "archived": pgettext_lazy("audit", "archived"),
    "changed": pgettext_lazy("audit", "changed"),
    "closed": pgettext_lazy("audit", "closed"),
    "corrected": pgettext_lazy("audit", "corrected"),
    "created": pgettext_lazy("audit", "created"),
    "drafted": pgettext_lazy("audit", "drafted"),
    "edited": pgettext_lazy("audit", "edited"),
    "ended": pgettext_lazy("audit", "ended"),
    "erased": pgettext_lazy("audit", "erased"),
    "exported": pgettext_lazy("audit", "exported"),
    "finished": pgettext_lazy("audit", "finished"),
    "raised": pgettext_lazy("audit", "raised"),
    "returned": pgettext_lazy("audit", "returned for review"),
    "forgotten": pgettext_lazy("audit", "forgotten"),
    "imported": pgettext_lazy("audit", "imported"),
    "kept": pgettext_lazy("audit", "kept"),
    "issued": pgettext_lazy("audit", "issued"),
    "merged": pgettext_lazy("audit", "merged"),
    "pinned": pgettext_lazy("audit", "pinned"),
    "proposed": pgettext_lazy("audit", "proposed"),
    "published": pgettext_lazy("audit", "published"),
    "rejected": pgettext_lazy("audit", "rejected"),
    "removed": pgettext_lazy("audit", "removed"),
    "renamed": pgettext_lazy("audit", "renamed"),
    "reopened": pgettext_lazy("audit", "reopened"),
    "restored": pgettext_lazy("audit", "restored"),
    "retired": pgettext_lazy("audit", "retired"),
    "retried": pgettext_lazy("audit", "retried"),
    "revoked": pgettext_lazy("audit", "revoked"),
    "role_changed": pgettext_lazy("audit", "role changed"),
    "rolled_back": pgettext_lazy("audit", "rolled back"),
    "set": pgettext_lazy("audit", "set"),
    "started": pgettext_lazy("audit", "started"),
    "withdrawn": pgettext_lazy("audit", "withdrawn"),
}
NAMED_BY_TIME = ("workflows.erasure", "workflows.import")
DETAILS = {
    "level": _("Level"),
    "percent": _("Percentage"),
    "revision": _("Revision"),
    "role": _("Role"),
    "score": _("Score"),
    "stage": _("Stage"),
    "to": _("Back to version"),
    "version": _("Version"),
}


@dataclass(frozen=True)
class Event:
    entry: AuditEntry
    target: Model | None  # None once it is deleted or erased.

    @property
    def what(self) -> str:
        thing, _dot, step = self.entry.action.partition(".")
        words = {
            "thing": THINGS.get(thing, label_for(thing)),
            "step": STEPS.get(step, step.replace("_", " ")),
        }
        return _("%(thing)s %(step)s") % words

    @property
    def name(self) -> str:
        """Empty where the row has no name that a person would know."""
        if isinstance(self.target, Authored) and self.entry.action.startswith("rollout."):
            return name_of(self.target)
        has_name = self.target and type(self.target).__str__ is not Model.__str__
        has_name = has_name and self.entry.target_kind not in NAMED_BY_TIME
        return str(self.target) if has_name else ""

    @property
    def kind(self) -> StrOrPromise:
        """Stands in for a name."""
        return THINGS.get(self.entry.target_kind.partition(".")[2], _("View"))

    @property
    def url(self) -> str:
        return page_of(type(self.target), self.target.pk) if self.target else ""

    @property
    def who(self) -> StrOrPromise:
        if self.entry.user:
            return f"{self.entry.user} ({dict(Membership.ROLES).get(self.entry.role, self.entry.role)})"
        return _("The agent") if self.entry.role == "agent" else _("The system")

    @property
    def details(self) -> str:
        """The few that a reader needs. The export has them all."""
        details = self.entry.details
        return " · ".join(
            f"{label}: {_in_words(name, details[name])}" for name, label in DETAILS.items() if name in details
        )


def _in_words(name: str, value: Any) -> StrOrPromise:
    match name:
        case "stage":
            return stage_named(value).label
        case "role" | "level":
            return dict([*Membership.ROLES, *Level.choices]).get(value, capfirst(value))
        case "percent":
            return f"{value}%"
    return f"{value:.2f}" if name == "score" else str(value)


def events(entries: Iterable[AuditEntry]) -> list[Event]:
    """A query for each kind of target. A rollout stands for what it rolls out, a binding for its prompt."""
    entries = list(entries)
    targets = {entry.id: (entry.target_kind, entry.target_id) for entry in entries}
    rollouts = _rows(target for target in targets.values() if target[0] == "rollouts.rollout")
    for entry in entries:
        if rollout := rollouts.get(entry.target_id):
            targets[entry.id] = (rollout.target_kind, rollout.target_id)
        elif entry.target_kind == "prompts_registry.binding":
            targets[entry.id] = ("prompts_registry.prompt", UUID(entry.details["prompt"]))
    rows = _rows(targets.values())
    return [Event(entry, rows.get(targets[entry.id][1])) for entry in entries]


def _rows(targets: Iterable[tuple[str, UUID]]) -> dict[UUID, Any]:
    ids = defaultdict(list)
    for kind, target_id in targets:
        ids[apps.get_model(kind)].append(target_id)
    found: dict[UUID, Any] = {}
    for model in ids:
        named_by = [
            f.name for f in model._meta.concrete_fields if f.name in ("agent", "team", "user", "current")
        ]
        found |= model._default_manager.prefetch_related(*named_by).in_bulk(ids[model])
    return found
