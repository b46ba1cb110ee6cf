"""Calls in the Standard Webhooks format."""

import base64
import ipaddress
import socket
from datetime import timedelta
from urllib.parse import urlsplit

import orjson
from django.conf import settings
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from standardwebhooks.webhooks import Webhook

from foundation.errors import Invalid
from foundation.jobs.queue import TryAgain
from memwarden.workflows.models import Listener, Notice

TIMEOUT_SECONDS = 10
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def secret_of(listener: Listener) -> str:
    """Derived, so that no backup of the database holds it."""
    return (
        "whsec_"
        + base64.b64encode(salted_hmac("webhook", listener.id.bytes, algorithm="sha256").digest()).decode()
    )


def public_address(url: str) -> str:
    """The address to connect to. Connecting to this very one leaves no second look-up to be fooled."""
    try:
        found = [
            str(info[4][0])
            for info in socket.getaddrinfo(urlsplit(url).hostname, None, type=socket.SOCK_STREAM)
        ]
    except (OSError, UnicodeError):
        raise Invalid(_("This host is not known."), field="address") from None
    if not settings.WEBHOOKS_MAY_BE_PRIVATE and not all(map(_is_public, found)):
        raise Invalid(_("This address is private. The operator can allow such addresses."), field="address")
    return found[0]


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not address.is_multicast


def call(listener: Listener, notice: Notice, *, attempt: int) -> None:
    import httpx2  # Slow to import, and seldom needed.

    data = {"id": notice.target_id, "tenant": notice.tenant.slug, "agent": notice.agent and notice.agent.slug}
    body = orjson.dumps({"type": notice.kind, "timestamp": notice.created_at, "data": data})
    url, now, call_id = httpx2.URL(listener.address), timezone.now(), f"msg_{notice.id.hex}"
    headers = {
        "Host": url.netloc.decode(),
        "Content-Type": "application/json",
        "webhook-id": call_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret_of(listener)).sign(call_id, now, body),
    }
    try:
        with (
            httpx2.Client(timeout=TIMEOUT_SECONDS, trust_env=False) as client,
            client.stream(
                "POST",
                url.copy_with(host=public_address(listener.address)),
                content=body,
                headers=headers,
                extensions={"sni_hostname": url.raw_host.decode()},
            ) as response,
        ):
            failure = "" if response.is_success else f"It answered {response.status_code}."
    except Invalid as refusal:
        failure = refusal.detail
    except httpx2.HTTPError as error:
        failure = f"{type(error).__name__}."
    if failure:
        raise TryAgain(
            f"The webhook at {listener} failed: {failure}", after=timedelta(seconds=5 * 4 ** (attempt - 1))
        )
