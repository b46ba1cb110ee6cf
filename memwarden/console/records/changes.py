"""What changed how one agent behaves."""

from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from foundation.audit.models import AuditEntry
from foundation.tenants.models import Agent
from governance.personas.models import Persona
from governance.policies.models import Policy
from governance.rollouts.models import Rollout
from governance.rules.models import Rule
from governance.rules.reach import targets_of
from governance.runs.models import Run
from prompts_registry.models import Binding, Level, Prompt

# What changes the served text. Drafts and approvals change nothing until they are rolled out.
SERVED = ["published", "rolled_back", "withdrawn", "activated", "retired", "returned"]
RUNS_READ_FOR_MODELS = 1000
# Most entries are about other things, and an index leaves those unread.
_CONFIGURATION = (Agent, Binding, Persona, Policy, Prompt, Rollout, Rule)


def changes_to(agent: Agent) -> QuerySet[AuditEntry]:
    """Newest first."""
    own = Q(agent=agent) | Q(team=agent.team_id)
    heads = Q(target_id__in=Persona.objects.filter(agent=agent).values("id"))
    heads |= Q(target_id__in=Policy.objects.filter(own).values("id"))
    rolled_out = Rollout.objects.filter(heads).values("id")
    reaching = Q(agent=agent) | Q(current__target_id__in=targets_of(agent).values())
    rules = Q(target_id__in=Rule.objects.filter(reaching).values("id"))
    # A rule's first share is told by the entry that activates it.
    activates = Exists(AuditEntry.objects.filter(number=OuterRef("number") + 1, action="rule.activated"))
    bound = Binding.objects.filter(own | Q(level=Level.INSTANCE)).values("prompt")
    binding_reaches = Q(agent=agent) | Q(details__team=str(agent.team_id)) | Q(details__level=Level.INSTANCE)
    return (
        AuditEntry.objects.filter(
            (heads | rules) & Q(action__regex=rf"\.({'|'.join(SERVED)})$")
            | Q(target_id__in=rolled_out, action__in=["rollout.started", "rollout.changed"])
            & Q(details__percent__gt=0, details__percent__lt=100)
            | Q(
                ~activates, target_id__in=Rollout.objects.filter(rules).values("id"), action="rollout.changed"
            )
            | Q(target_id__in=bound, action__regex=r"^prompt\.(edited|rolled_back|archived|restored)$")
            | Q(action__startswith="binding.") & binding_reaches
            | Q(target_id=agent.id, action__startswith="agent.")
        )
        .filter(target_kind__in=[model._meta.label_lower for model in _CONFIGURATION])
        .select_related("user")
        .order_by("-number")
    )


@dataclass(frozen=True)
class ModelChange:
    when: datetime
    run_id: UUID
    before: str
    after: str


def model_changes(agent: Agent) -> list[ModelChange]:
    """Newest first. The agent chooses its model, so a change shows only in the outcomes that it reports."""
    latest = Run.objects.filter(agent=agent).order_by("-created_at")[:RUNS_READ_FOR_MODELS]
    reported = [row for row in latest.values_list("created_at", "id", "outcome__model") if row[2]]
    return [
        ModelChange(when, run_id, before, after)
        for (when, run_id, after), (_, _, before) in pairwise(reported)
        if before != after
    ]
