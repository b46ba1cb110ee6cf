"""The audit entries that changed how one agent behaves."""

from django.db.models import Q, QuerySet

from foundation.audit.models import AuditEntry
from foundation.tenants.models import Agent
from governance.personas.models import Persona
from governance.policies.models import Policy
from governance.rollouts.models import Rollout
from prompts_registry.models import Binding, Level

# What changes the served text. Drafts and approvals change nothing until they are rolled out.
SERVED = ["published", "rolled_back", "withdrawn", "activated", "retired"]


def changes_to(agent: Agent) -> QuerySet[AuditEntry]:
    """Newest first."""
    own = Q(agent=agent) | Q(team=agent.team_id)
    heads = Q(target_id__in=Persona.objects.filter(agent=agent).values("id"))
    heads |= Q(target_id__in=Policy.objects.filter(own).values("id"))
    bound = Binding.objects.filter(own | Q(level=Level.INSTANCE)).values("prompt")
    rolled_out = Rollout.objects.filter(heads).values("id")
    binding_reaches = Q(agent=agent) | Q(details__team=str(agent.team_id)) | Q(details__level=Level.INSTANCE)
    return (
        AuditEntry.objects.filter(
            heads & Q(action__regex=rf"\.({'|'.join(SERVED)})$")
            | Q(target_id__in=rolled_out, action__in=["rollout.started", "rollout.changed"])
            & Q(details__percent__gt=0, details__percent__lt=100)
            | Q(target_id__in=bound, action__in=["prompt.edited", "prompt.rolled_back", "prompt.archived"])
            | Q(action__startswith="binding.") & binding_reaches
            | Q(target_id=agent.id)
        )
        .select_related("user")
        .order_by("-number")
    )
