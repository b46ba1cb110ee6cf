"""How search gets an item's text from the app that owns it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from foundation.compiled import CompiledQuery, run_together


@dataclass(slots=True, kw_only=True)
class Shown:
    """What a hit shows."""

    id: UUID
    text: str
    said_at: datetime
    role: str = ""
    speaker: str = ""
    quoted_tokens: int | None = None
    """`count_quoted(text)`, where that was stored."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """The kind's own fields of a REST result, such as a message's `external_id`."""


Loader = Callable[[Any], Shown]

_LOADERS: dict[str, tuple[CompiledQuery, Loader]] = {}


def loads(kind: str, by_id: CompiledQuery) -> Callable[[Loader], Loader]:
    """A loader shows a row of `by_id`, which finds `ids`: superseded items too, but none that is gone."""

    def register(loader: Loader) -> Loader:
        _LOADERS[kind] = by_id, loader
        return loader

    return register


def load_by_kind(items: Iterable[tuple[UUID, str]]) -> dict[UUID, Shown]:
    ids = defaultdict(list)
    for item_id, kind in items:
        ids[kind].append(item_id)
    kinds = sorted(ids)  # So that each set of kinds is one prepared statement.
    found = run_together([(_LOADERS[kind][0], {"ids": ids[kind]}) for kind in kinds])
    return {
        shown.id: shown
        for kind, rows in zip(kinds, found, strict=True)
        for shown in map(_LOADERS[kind][1], rows)
    }
