"""The one review queue: what every area has waiting, ready and risky first."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import F, Model, QuerySet, Value
from django.http import HttpRequest
from django.urls import reverse

from foundation.audit.caching import configuration_as_of_now
from foundation.tenants.models import Agent
from memwarden.console.shell.areas import Queue, Waiting, areas
from memwarden.console.shell.markup import page_of

RISKIEST_FIRST = {"high": 0, "medium": 1}
FOLLOWING = "following_in_queue"
_COLUMNS = ("id", "queue_agent", "queue_ready", "queue_risk", "queue_since")


class Ticket(NamedTuple):
    """What orders an item. It has none of the words, so the whole queue is cheap to read."""

    queue: Queue
    model: type[Model]
    id: UUID
    agent: str | None
    ready: bool
    risk: str
    since: datetime

    @property
    def url(self) -> str:
        return page_of(self.model, self.id)


class Place(NamedTuple):
    number: int
    total: int
    previous: str
    following: str


def lined_up(
    rows: QuerySet[Any], *, agent: str, risk: Any, ready: Any = None, since: str = "created_at"
) -> QuerySet[Any]:
    """`agent` and `since` are paths to columns; `risk` (low, medium or high) and `ready` are expressions."""
    lined: QuerySet[Any] = rows.annotate(
        queue_agent=F(f"{agent}__slug"),
        queue_ready=ready or Value(True),
        queue_risk=risk,
        queue_since=F(since),
    )
    return lined


def queues() -> list[Queue]:
    return [queue for area in areas() for queue in area.queues]


def tickets(agent: Agent | None = None, kind: str = "") -> list[Ticket]:
    found = []
    for queue in queues():
        if kind in ("", queue.slug):
            rows = queue.rows().filter(queue_agent=agent.slug) if agent else queue.rows()
            found += [Ticket(queue, rows.model, *row) for row in rows.values_list(*_COLUMNS)]
    return sorted(found, key=_urgency)


def _urgency(ticket: Ticket) -> tuple[object, ...]:
    is_pressing = ticket.ready or ticket.risk == "high"
    return (not is_pressing, RISKIEST_FIRST.get(ticket.risk, 2), not ticket.ready, ticket.since, ticket.id)


def described(chosen: Sequence[Ticket]) -> list[tuple[Ticket, Waiting]]:
    """A query for each kind. What was decided in the meantime is left out."""
    rows: dict[UUID, Any] = {}
    for queue in queues():
        rows |= queue.rows().in_bulk([ticket.id for ticket in chosen if ticket.queue == queue])
    with configuration_as_of_now():
        return [(ticket, ticket.queue.describe(rows[ticket.id])) for ticket in chosen if ticket.id in rows]


def place_in_queue(request: HttpRequest) -> Place | None:
    """Of the item whose page this is. It is remembered, since a decided item has no place any more."""
    line = tickets()
    index = next((index for index, ticket in enumerate(line) if _is_shown(request, ticket)), None)
    if index is None:
        return None
    previous, following = [None, *line, None][index : index + 3 : 2]
    request.session[FOLLOWING] = str(following.id) if following else ""
    return Place(index + 1, len(line), previous.url if previous else "", following.url if following else "")


def next_in_queue(request: HttpRequest) -> str:
    """Where to go after a decision: onward, so that what was skipped comes round again only at the end."""
    others = [ticket for ticket in tickets() if not _is_shown(request, ticket)]
    following = [ticket for ticket in others if str(ticket.id) == request.session.get(FOLLOWING)]
    return (following or others)[0].url if others else reverse("admin:queue")


def _is_shown(request: HttpRequest, ticket: Ticket) -> bool:
    return bool(request.resolver_match and ticket.id in request.resolver_match.kwargs.values())
