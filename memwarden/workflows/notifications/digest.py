"""The daily email."""

from collections import Counter
from datetime import timedelta

from django.core.mail import send_mail
from django.utils import timezone

from memwarden.workflows.models import Listener, Notice

# A notice is dated a moment before its transaction commits.
_SETTLING = timedelta(minutes=1)


def send_digest(listener: Listener) -> None:
    """Sends nothing on a quiet day."""
    until = timezone.now() - _SETTLING
    notices = Notice.objects.filter(created_at__gt=listener.told_until, created_at__lte=until)
    counts = Counter(notices.order_by("kind", "agent__slug").values_list("kind", "agent__slug"))
    if not counts:
        return
    lines = [
        f"- {Notice.Kind(kind).label}{f' ({agent})' if agent else ''}: {count}"
        for (kind, agent), count in counts.items()
    ]
    opening = f"Since {listener.told_until:%Y-%m-%d %H:%M} UTC:"
    body = "\n".join([opening, "", *lines, "", "The details are in the console."])
    send_mail(f"Memwarden digest for {listener.tenant}", body, None, [listener.address])
    Listener.objects.filter(id=listener.id).update(told_until=until)
