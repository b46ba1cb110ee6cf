"""Searching. `search` does it all; context assembly calls `rank`, chooses, and then calls `load`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from foundation.audit.caching import configuration_as_of_now
from foundation.spaces.models import Space
from foundation.spaces.scope import Scope, readable_spaces
from foundation.text.embedder import EmbedderSettings
from governance.policies.serving import policy_in_force
from memory_core.search import cache
from memory_core.search.analysis import vector_maker
from memory_core.search.loaders import Shown, load_by_kind
from memory_core.search.matching import Match
from memory_core.search.pool import Filters, Pool
from memory_core.search.query_vectors import embed_newest, vector_of_query
from memory_core.search.question import read_question
from memory_core.search.ranking import Ranked, order

__all__ = ["Filters", "Hit", "Ranked", "Shown", "load", "match", "rank", "search"]

_UNFILTERED = Filters()


class Hit(NamedTuple):
    ranked: Ranked
    shown: Shown


def search(
    scope: Scope, query: str, *, limit: int = 10, filters: Filters = _UNFILTERED, explain: bool = False
) -> list[Hit]:
    """Best first, over all that the scope may read, in the scope's scene and under its agent's policy."""
    with configuration_as_of_now():
        forbidden = policy_in_force(scope.agent).document.conduct.forbidden_topics
        spaces = readable_spaces(scope)
    filters = replace(filters, scene=scope.scene, forbidden=forbidden)
    ranked = rank(spaces, query, limit=limit, filters=filters, explain=explain)
    shown = load(ranked)
    return [Hit(item, shown[item.id]) for item in ranked if item.id in shown]


def rank(
    spaces: Sequence[Space], query: str, *, limit: int, filters: Filters = _UNFILTERED, explain: bool = False
) -> list[Ranked]:
    """Best first, with no text. The spaces' rows must have been read for this request."""
    matched = match(spaces, query, filters)
    if matched is None:
        return []
    return order(matched, limit=limit, floor=EmbedderSettings.from_environment().floor, explain=explain)


def load(items: Iterable[Ranked]) -> dict[UUID, Shown]:
    """One query a kind. An item that has gone since it was ranked is missing."""
    return load_by_kind((item.id, item.kind) for item in items)


def match(spaces: Sequence[Space], query: str, filters: Filters) -> Match | None:
    """None where there is nothing to search."""
    maker, now = vector_maker(), timezone.now()
    copies = [cache.held(space, maker) for space in spaces if space.seq]
    for copy in copies:
        embed_newest(copy)
    snapshots = [snapshot for copy in copies if (snapshot := copy.index.snapshot).size]
    if not snapshots or not query.strip():
        return None
    pool = Pool(snapshots, filters, now)
    if not pool.allowed.any():
        return None
    question = read_question(query, pool.speakers, pool.moment.date())
    return Match(pool, question, vector_of_query(question.text) if pool.embedded.any() else None)
