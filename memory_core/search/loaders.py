"""How search gets an item's text from the app that owns it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID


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


Loader = Callable[[list[UUID]], Iterable[Shown]]

_LOADERS: dict[str, Loader] = {}


def loads(kind: str) -> Callable[[Loader], Loader]:
    """A loader reads its items in one query, superseded ones too, and leaves out any that are gone."""

    def register(loader: Loader) -> Loader:
        _LOADERS[kind] = loader
        return loader

    return register


def load_by_kind(items: Iterable[tuple[UUID, str]]) -> dict[UUID, Shown]:
    ids = defaultdict(list)
    for item_id, kind in items:
        ids[kind].append(item_id)
    return {shown.id: shown for kind in ids for shown in _LOADERS[kind](ids[kind])}
