"""Starting, changing and ending a rollout. Call these inside `change`: the owning app checks permission."""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.access.actors import Actor
from foundation.audit.log import audit
from foundation.errors import Conflict, Invalid
from foundation.tenants.models import Agent
from foundation.versions import Head
from governance.rollouts.models import Rollout


def open_rollout(head: Head) -> Rollout | None:
    return Rollout.objects.filter(target_id=head.pk, ended_at=None).first()


def start_rollout(
    actor: Actor, version: Any, *, baseline: Any = None, percent: int = 0, agents: Iterable[Agent] = ()
) -> Rollout:
    """Takes the place of any open rollout of the version's head. 0% is shadow."""
    if earlier := open_rollout(version.head):
        end_rollout(actor, earlier)
    rollout = Rollout(
        target_kind=version.head._meta.label_lower,
        target_id=version.head_id,
        version_id=version.id,
        baseline_id=baseline.id if baseline else None,
    )
    _enter_phase(actor, rollout, "rollout.started", percent, agents)
    return rollout


def change_rollout(actor: Actor, rollout: Rollout, *, percent: int, agents: Iterable[Agent] = ()) -> None:
    """No `agents` means all that the target reaches."""
    _require_open(rollout)
    _enter_phase(actor, rollout, "rollout.changed", percent, agents)


def end_rollout(actor: Actor, rollout: Rollout) -> None:
    _require_open(rollout)
    rollout.ended_at = timezone.now()
    rollout.save(update_fields=["ended_at"])
    audit(actor, "rollout.ended", rollout, of=rollout.target_id)


def _require_open(rollout: Rollout) -> None:
    rollout.refresh_from_db()
    if rollout.ended_at:
        raise Conflict(_("This rollout has ended."))


def _enter_phase(actor: Actor, rollout: Rollout, action: str, percent: int, agents: Iterable[Agent]) -> None:
    if not 0 <= percent <= 100:
        raise Invalid(_("Give a percentage from 0 to 100."), field="percent")
    rollout.percent, rollout.agent_ids = percent, sorted({agent.id for agent in agents})
    rollout.save()
    rollout.phases.create(percent=percent, agent_ids=rollout.agent_ids, user_id=actor.user_id)
    audit(actor, action, rollout, of=rollout.target_id, percent=percent, agents=rollout.agent_ids)
