"""Who is told of what happens, and telling them."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator, validate_email
from django.utils.translation import gettext as _

from foundation.access.actors import ADMINS, SYSTEM, Actor
from foundation.audit.log import audit, change
from foundation.errors import Invalid
from foundation.jobs.queue import enqueue
from governance.drift.models import Alert
from governance.rules.models import Rule
from memwarden.workflows.models import Listener, Notice
from memwarden.workflows.notifications.webhooks import public_address


def add_listener(actor: Actor, address: str) -> Listener:
    actor.require_write(ADMINS)
    listener = Listener(address=address.strip())
    try:
        (URLValidator(["https", "http"]) if listener.is_webhook else validate_email)(listener.address)
    except ValidationError:
        raise Invalid(_("Give an https:// URL or an email address."), field="address") from None
    if listener.is_webhook:
        public_address(listener.address)
    elif not settings.EMAIL_HOST:
        raise Invalid(_("No mail server is set. The operator sets MEMWARDEN_SMTP_URL."), field="address")
    with change(actor, ADMINS):
        listener.save()
        audit(actor, "notification.added", listener)
    return listener


def remove_listener(actor: Actor, listener: Listener) -> None:
    with change(actor, ADMINS | SYSTEM):
        audit(actor, "notification.removed", listener)
        listener.delete()


def notify(kind: Notice.Kind, target_id: UUID, agent_id: UUID | None) -> None:
    """Joins the caller's transaction, so nothing is announced that did not happen."""
    if listeners := list(Listener.objects.all()):
        notice = Notice.objects.create(kind=kind, target_id=target_id, agent_id=agent_id)
        for listener in listeners:
            if listener.is_webhook:
                enqueue("call_webhook", listener=listener.id, notice=notice.id)


def on_rule_ready(rule: Rule, **_: Any) -> None:
    notify(Notice.Kind.RULE_READY, rule.id, rule.agent_id)


def on_alert(alert: Alert, **_: Any) -> None:
    notify(Notice.Kind(f"alert.{alert.kind}"), alert.id, alert.agent_id)
