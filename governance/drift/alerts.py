"""Raising and closing alerts."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.access.actors import REVIEWERS, Actor
from foundation.audit.log import audit, change
from foundation.errors import Conflict
from governance.drift.models import Alert
from governance.drift.style import Finding

RUNS_SHOWN = 10

# Sent with `alert`, inside the change.
alert_raised = Signal()


def open_alerts() -> QuerySet[Alert]:
    return Alert.objects.filter(closed_at=None)


def raise_alert(actor: Actor, kind: Alert.Kind, findings: Sequence[Finding], **fields: Any) -> Alert:
    """Call inside `change`."""
    alert = Alert.objects.create(kind=kind, findings=[asdict(finding) for finding in findings], **fields)
    audit(actor, "alert.raised", alert, agent=alert.agent, kind=kind.value)
    alert_raised.send(Alert, alert=alert)
    return alert


def close_alert(actor: Actor, alert: Alert) -> None:
    """After a drift alert, the agent's next outputs become its baseline."""
    with change(actor, REVIEWERS):
        alert.refresh_from_db()
        if alert.closed_at:
            raise Conflict(_("This alert is closed already."))
        alert.closed_at, alert.closed_by_id = timezone.now(), actor.user_id
        alert.save(update_fields=["closed_at", "closed_by"])
        audit(actor, "alert.closed", alert, agent=alert.agent)
