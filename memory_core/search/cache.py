"""The spaces that this process has searched lately, each brought up to its Space row before use."""

import os
import threading
from uuid import UUID

from cachetools import TTLCache
from django.db.models import BooleanField, Case, ExpressionWrapper, Field, Func, Q, When

from foundation.compiled import CompiledQuery, Slot
from foundation.spaces.models import Space
from memory_core.search.models import Passage
from memory_core.search.space_index import SpaceIndex, Stored

_MOST_BYTES = int(os.environ.get("MEMWARDEN_SEARCH_CACHE_MB") or 192) * 2**20
_IDLE_SECONDS = 900
_PAGE = 10_000


def _sql(template: str, column: str) -> Func:
    """The database converts: making a UUID or a datetime for each row would take longer than the query."""
    return Func(column, template=template, output_field=Field())


_UUID_BYTES = "coalesce(uuid_send(%(expressions)s), '')"
_SECONDS = "coalesce(date_part('epoch', %(expressions)s), 'Infinity')"
_MADE_NOW = Q(embedder=Slot("maker"))
_CONVERTED = {
    "id": _sql(_UUID_BYTES, "id"),
    "thread": _sql(_UUID_BYTES, "thread_id"),
    "said_at": _sql(_SECONDS, "said_at"),
    "valid_from": _sql(_SECONDS, "valid_from"),
    "valid_until": _sql(_SECONDS, "valid_until"),
    "vector": Case(When(_MADE_NOW, then=_sql("halfvec_send(%(expressions)s)", "vector"))),
    "awaits_vector": ExpressionWrapper(~_MADE_NOW, BooleanField()),
}
_changed = CompiledQuery(
    lambda: (
        Passage.including_erased.filter(space=Slot("space"), seq__gt=Slot("seen"))
        .order_by("seq")
        .values_list(*(_CONVERTED.get(name, name) for name in Stored._fields), "seq")[:_PAGE]
    ),
)
_ids = CompiledQuery(
    lambda: Passage.including_erased.filter(space=Slot("space")).values_list(_CONVERTED["id"])
)


class Held:
    def __init__(self, space: Space) -> None:
        self.lock = threading.Lock()
        self.index = SpaceIndex()
        self.seq, self.resets = 0, space.resets

    def catch_up(self, space: Space, maker: str) -> None:
        if space.resets > self.resets:
            self.index.keep_only({passage_id for (passage_id,) in _ids(space=space.id)})
            self.resets = space.resets
        if self.index.is_mostly_dead:
            self.index, self.seq = SpaceIndex(), 0
        while self.seq < space.seq:
            rows = _changed(space=space.id, seen=self.seq, maker=maker)
            self.index.put([Stored._make(row[:-1]) for row in rows])
            last = rows[-1][-1] if rows else 0
            self.seq = last if len(rows) == _PAGE else max(last, space.seq)


# A space larger than the limit still has to be held while it is in use, and to leave room for small ones:
# or each of those would push it out.
_held: TTLCache[tuple[UUID, str], Held] = TTLCache(
    _MOST_BYTES, _IDLE_SECONDS, getsizeof=lambda held: min(held.index.nbytes, _MOST_BYTES * 3 // 4)
)
_lock = threading.Lock()


def held(space: Space, maker: str) -> Held:
    """Holds all that was committed when `space` was read, with the vectors that `maker` made.

    Not for a transaction that has itself changed the space's passages: a rollback would not reach this copy.
    """
    key = (space.id, maker)
    with _lock:
        found = _held.get(key) or _held.setdefault(key, Held(space))
    with found.lock:
        found.catch_up(space, maker)
    with _lock:
        _held[key] = found  # Weighs it again, and restarts its idle time.
    return found


def drop(space_id: UUID) -> None:
    """Frees this process's copy of a space."""
    with _lock:
        for key in [key for key in _held if key[0] == space_id]:
            _held.pop(key, None)


def drop_unwanted() -> None:
    """Frees idle copies, and those of spaces erased through any process. No request could reach them."""
    with _lock:
        _held.expire()
        space_ids = {space_id for space_id, _ in _held}
    if space_ids:
        living = Space.across_tenants.filter(id__in=space_ids, erased_at=None).values_list("id", flat=True)
        for space_id in space_ids.difference(living):
            drop(space_id)
