"""Searching. `search` does it all; context assembly makes an `Inquiry`, chooses, and then calls `load`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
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
from memory_core.search.query_vectors import AwaitedVector, HeadStart, embed_newest, start_embedding
from memory_core.search.question import read_question
from memory_core.search.ranking import Ranked, order

__all__ = ["Filters", "HeadStart", "Hit", "Inquiry", "Ranked", "Shown", "load", "rank", "search"]

_UNFILTERED = Filters()


class Hit(NamedTuple):
    ranked: Ranked
    shown: Shown


def search(
    scope: Scope, query: str, *, limit: int = 10, filters: Filters = _UNFILTERED, explain: bool = False
) -> list[Hit]:
    """Best first, over all that the scope may read, in the scope's scene and under its agent's policy."""
    head_start = HeadStart(scope, query)
    with configuration_as_of_now():
        forbidden = policy_in_force(scope.agent).document.conduct.forbidden_topics
        spaces = readable_spaces(scope)
    filters = replace(filters, scene=scope.scene, forbidden=forbidden)
    ranked = Inquiry(spaces, query, filters.as_of, head_start).rank(filters, limit=limit, explain=explain)
    shown = load(ranked)
    return [Hit(item, shown[item.id]) for item in ranked if item.id in shown]


def rank(
    spaces: Sequence[Space], query: str, *, limit: int, filters: Filters = _UNFILTERED, explain: bool = False
) -> list[Ranked]:
    return Inquiry(spaces, query, filters.as_of).rank(filters, limit=limit, explain=explain)


def load(items: Iterable[Ranked]) -> dict[UUID, Shown]:
    """One query. An item that has gone since it was ranked is missing."""
    return load_by_kind((item.id, item.kind) for item in items)


class Inquiry:
    """A query put to some spaces, whose rows must have been read for this request.

    The query is embedded beside what the caller does next.
    """

    def __init__(
        self,
        spaces: Sequence[Space],
        query: str,
        as_of: datetime | None = None,
        head_start: HeadStart | None = None,
    ) -> None:
        maker, self._now = vector_maker(), timezone.now()
        copies = [cache.held(space, maker) for space in spaces if space.seq]
        for copy in copies:
            embed_newest(copy)
        self._snapshots = [each for copy in copies if (each := copy.index.snapshot).size and query.strip()]
        speakers = frozenset[int]().union(*(each.speakers for each in self._snapshots))
        self._question = read_question(query, speakers, (as_of or self._now).date())
        self._vector: AwaitedVector = lambda: None
        if any(each.columns["has_vector"].any() for each in self._snapshots):
            text = self._question.text
            self._vector = head_start.settle(text, copies) if head_start else start_embedding(text)

    def match(self, filters: Filters) -> Match | None:
        """None where there is nothing to search."""
        pool = Pool(self._snapshots, filters, self._now) if self._snapshots else None
        return Match(pool, self._question, self._vector) if pool and pool.allowed.any() else None

    def rank(self, filters: Filters, *, limit: int, explain: bool = False) -> list[Ranked]:
        """Best first, with no text."""
        floor, matched = EmbedderSettings.from_environment().floor, self.match(filters)
        return order(matched, limit=limit, floor=floor, explain=explain) if matched else []
