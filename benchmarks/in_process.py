"""Searches called as functions, on a running server's database. Import it after `set_up_django()`."""

import contextlib
import statistics
from collections.abc import Iterator

import numpy as np

from benchmarks.timing import WARM_UP, milliseconds
from foundation.access.keys import authenticate
from foundation.spaces.scope import Scope, Subject, readable_spaces
from foundation.tenants.current import use_tenant
from foundation.tenants.models import Agent
from foundation.text.embedder import DEFAULT_FLOOR
from memory_core.search import cache
from memory_core.search.finding import Filters, Inquiry, search
from memory_core.search.ranking import order


@contextlib.contextmanager
def agent_of(key: str) -> Iterator[Agent]:
    actor = authenticate(key)
    with use_tenant(actor.tenant_id):
        yield actor.agent


def search_ms(key: str, bodies: list[dict[str, str]], *, cold: bool = False) -> float:
    """The median. With `cold`, the subject is dropped from memory before every search."""
    times = []
    with agent_of(key) as agent:
        for body in bodies:
            scope = Scope(agent, Subject(body["subject"]))
            for space in readable_spaces(scope) if cold else ():
                cache.drop(space.id)
            times.append(milliseconds(search, scope, body["query"]))
    return statistics.median(times[WARM_UP:])


def share_of_exact_top_ten(key: str, subject: str, queries: list[str]) -> float:
    """How much of the top ten from scoring every passage in full is also found through the shortlist."""
    shares = []
    with agent_of(key) as agent:
        spaces = readable_spaces(Scope(agent, Subject(subject)))
        for query in queries:
            matched = Inquiry(spaces, query).match(Filters())
            exact, quick = (
                {item.id for item in order(matched, rows, limit=10, floor=DEFAULT_FLOOR)}
                for rows in (np.flatnonzero(matched.pool.allowed), None)
            )
            shares.append(len(exact & quick) / len(exact) if exact else 1)
    return statistics.mean(shares)
