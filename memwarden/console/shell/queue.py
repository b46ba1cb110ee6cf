"""The one review queue: what every area has waiting, ready and risky first."""

from typing import NamedTuple

from django.http import HttpRequest
from django.urls import reverse

from foundation.access.actors import Actor
from memwarden.console.shell.access import actor_of
from memwarden.console.shell.areas import Queue, Waiting, areas

MOST_OF_A_KIND = 200
RISKIEST_FIRST = {"high": 0, "medium": 1}
FOLLOWING = "following_in_queue"


class Place(NamedTuple):
    number: int
    total: int
    previous: str
    following: str


def queues() -> list[Queue]:
    return [queue for area in areas() for queue in area.queues]


def waiting_for(actor: Actor) -> list[tuple[Queue, Waiting]]:
    found = [(queue, item) for queue in queues() for item in queue.items(actor, MOST_OF_A_KIND)]
    return sorted(found, key=lambda pair: _urgency(pair[1]))


def _urgency(item: Waiting) -> tuple[object, ...]:
    is_pressing = item.ready or item.risk == "high"
    return (not is_pressing, RISKIEST_FIRST.get(item.risk, 2), not item.ready, item.since)


def place_in_queue(request: HttpRequest) -> Place | None:
    """Of the item whose page this is. It is remembered, since a decided item has no place any more."""
    urls = _urls(request)
    if request.path not in urls:
        return None
    index = urls.index(request.path)
    previous, following = ["", *urls, ""][index : index + 3 : 2]
    request.session[FOLLOWING] = following
    return Place(index + 1, len(urls), previous, following)


def next_in_queue(request: HttpRequest) -> str:
    """Where to go after a decision: onward, so that what was skipped comes round again only at the end."""
    others = [url for url in _urls(request) if url != request.path]
    following: str = request.session.get(FOLLOWING, "")
    return following if following in others else next(iter(others), reverse("admin:queue"))


def _urls(request: HttpRequest) -> list[str]:
    return [item.url for _, item in waiting_for(actor_of(request))]
