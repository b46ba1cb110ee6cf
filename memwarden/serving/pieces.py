"""What a context is made of, and the manifest that a run keeps of it."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

import orjson

from memory_core.search.loaders import Shown

SLOTS = (
    *("policy", "persona", "rules", "profile"),
    *("recent_turns", "tool_results", "memories", "documents", "episodes"),
    *("query", "framing"),
)
SYSTEM_SLOTS = SLOTS[:4]


@dataclass(slots=True)
class Piece:
    """A reference to one served text. Every field but `text` and `shown` goes into the manifest."""

    slot: str
    kind: str
    id: UUID
    version: int | None = None
    score: float | None = None
    tokens: int = 0
    spans: list[tuple[int, int]] | None = None
    """The excerpt, as character offsets; None for the whole text."""
    day: str = ""
    superseded: bool = False
    with_calls: bool = False
    """An assistant's turn whose tool calls were served, with their results."""
    cut: str = ""
    """Why it was left out: `budget`, `duplicate` or `unpaired`."""
    text: str | None = None
    """None once it has been forgotten."""
    shown: Shown | None = None

    @classmethod
    def of(cls, slot: str, kind: str, shown: Shown, score: float | None = None) -> "Piece":
        details = shown.details
        return cls(
            slot,
            kind,
            shown.id,
            version=details.get("revision", details.get("version")),
            score=score,
            day=shown.said_at.date().isoformat(),
            superseded=bool(details.get("superseded")),
            text=shown.text,
            shown=shown,
        )

    @property
    def excerpt(self) -> str:
        text = self.text or ""
        if self.spans is None:
            return text
        joined = " … ".join(text[start:end] for start, end in self.spans)
        return f"{joined} …" if self.spans and text[self.spans[-1][1] :].strip() else joined


class Manifest(NamedTuple):
    renderer: str
    checksum: int
    """Of the messages as served, so that a rebuild knows whether it is exact."""
    pieces: list[Piece]
    """Those served, in order, and then those cut."""

    def packed(self) -> bytes:
        rows = [
            (
                p.slot,
                p.kind,
                p.id,
                p.version,
                p.score,
                p.tokens,
                p.spans,
                p.day,
                p.superseded,
                p.with_calls,
                p.cut,
            )
            for p in self.pieces
        ]
        return zlib.compress(orjson.dumps([self.renderer, self.checksum, rows]), level=1)

    @classmethod
    def unpacked(cls, packed: bytes | memoryview) -> "Manifest":
        renderer, checksum, rows = orjson.loads(zlib.decompress(packed))
        return cls(
            renderer, checksum, [Piece(slot, kind, UUID(id_), *rest) for slot, kind, id_, *rest in rows]
        )


def checksum(messages: object) -> int:
    return zlib.crc32(orjson.dumps(messages, option=orjson.OPT_SORT_KEYS))
