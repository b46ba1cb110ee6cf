"""The one review queue: what every area has waiting, ready and risky first."""

from django.http import HttpRequest
from django.urls import reverse

from foundation.access.actors import Actor
from memwarden.console.shell.access import actor_of
from memwarden.console.shell.areas import Queue, Waiting, areas

MOST_OF_A_KIND = 200
RISKIEST_FIRST = {"high": 0, "medium": 1}


def queues() -> list[Queue]:
    return [queue for area in areas() for queue in area.queues]


def waiting_for(actor: Actor) -> list[tuple[Queue, Waiting]]:
    found = [(queue, item) for queue in queues() for item in queue.items(actor, MOST_OF_A_KIND)]
    return sorted(found, key=lambda pair: _urgency(pair[1]))


def _urgency(item: Waiting) -> tuple[object, ...]:
    return (not item.ready and item.risk != "high", RISKIEST_FIRST.get(item.risk, 2), item.since)


def next_in_queue(request: HttpRequest) -> str:
    """Where to go after a decision: the most pressing other item, or the queue when none is left."""
    urls = (item.url for _, item in waiting_for(actor_of(request)) if item.url != request.path)
    return next(urls, reverse("admin:queue"))
