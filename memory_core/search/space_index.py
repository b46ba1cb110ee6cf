"""One space's passages in memory, as columns that can be scored all at once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foundation.text.embedder import Vectors
from memory_core.search.packed_vectors import PackedVectors
from memory_core.search.postings import Postings, Rows

KINDS = ("message", "memory", "summary", "topic", "document")

_HALFVEC_HEADER = 2  # Two 16-bit fields come before the numbers.
_BYTES_WHEN_EMPTY = 30_000
_DICT_BYTES_PER_ROW = 150

Columns = dict[str, NDArray[Any]]


class Stored(NamedTuple):
    """A passage as the database sends it. Times are seconds since 1970, and `day` is an ordinal."""

    id: bytes
    thread: bytes
    """Empty for none."""
    kind: str
    by_assistant: bool
    scene: int
    terms: bytes
    labels: bytes
    vector: bytes | None
    """In pgvector's binary form for a halfvec; None unless the current embedder made one."""
    awaits_vector: bool
    position: int
    said_at: float
    day: int
    valid_from: float
    valid_until: float
    importance: float
    trust: float
    tokens: int
    thread_only: bool
    speaker: int
    traits: int
    wording: int


_COPIED = {
    "id": "V16",
    "thread": "V16",
    "awaits_vector": "?",
    "position": "i8",
    "said_at": "f8",
    "day": "i4",
    "by_assistant": "?",
    "scene": "i8",
    "valid_from": "f8",
    "valid_until": "f8",
    "importance": "f4",
    "trust": "f4",
    "tokens": "i4",
    "thread_only": "?",
    "speaker": "i4",
    "traits": "i2",
    "wording": "i8",
}


@dataclass(frozen=True, slots=True)
class Snapshot:
    """What a search reads. An update makes a new one, so searches need no lock."""

    columns: Columns = field(default_factory=dict)
    postings: Postings = field(default_factory=Postings)
    vectors: PackedVectors = field(default_factory=PackedVectors)
    speakers: frozenset[int] = frozenset()
    strands: int = 0
    size: int = 0


class SpaceIndex:
    """Builds snapshots. One thread at a time may update it."""

    def __init__(self) -> None:
        self.snapshot = Snapshot()
        self._rows: dict[bytes, int] = {}
        # A strand is a thread's messages or a document's chunks; any other passage is one by itself.
        self._strands: dict[tuple[bytes, str], int] = {}

    @property
    def nbytes(self) -> int:
        snapshot = self.snapshot
        arrays: int = snapshot.postings.nbytes + snapshot.vectors.nbytes
        arrays += sum(column.nbytes for column in snapshot.columns.values())
        return _BYTES_WHEN_EMPTY + arrays + snapshot.size * _DICT_BYTES_PER_ROW

    @property
    def is_mostly_dead(self) -> bool:
        return len(self._rows) * 2 < self.snapshot.size

    def put(self, passages: Sequence[Stored]) -> None:
        """Adds passages, or replaces those whose ids it has."""
        if not passages:
            return
        old = self.snapshot
        arrived = self._columns_of(passages)
        rows, retired, added = self._place(passages, arrived["digest"])
        size = old.size + len(added)
        columns = {}
        for name, values in arrived.items():
            columns[name] = np.empty(size, values.dtype)
            if old.size:
                columns[name][: old.size] = old.columns[name]
            columns[name][rows] = values
        vectors = old.vectors.with_room(size, old.vectors.dimensions)
        if encoded := [passage.vector for passage in passages if passage.vector]:
            halves = np.frombuffer(b"".join(encoded), ">f2").reshape(len(encoded), -1)[:, _HALFVEC_HEADER:]
            vectors = vectors.with_room(size, halves.shape[1])
            vectors.put(rows[arrived["has_vector"]], halves.astype(np.float32))
        self.snapshot = Snapshot(
            columns=_linked(columns, retired),
            postings=old.postings.adding(old.size, added) if added else old.postings,
            vectors=vectors,
            speakers=old.speakers.union(arrived["speaker"].tolist()) - {0},
            strands=len(self._strands),
            size=size,
        )

    def keep_only(self, ids: Collection[bytes]) -> None:
        gone = [self._rows.pop(passage_id) for passage_id in self._rows.keys() - ids]
        if gone:
            self.snapshot.vectors.blank(gone)
            self.snapshot = replace(self.snapshot, columns=_linked(self.snapshot.columns, gone))

    def lend_vectors(self, rows: Rows, vectors: Vectors, *, instead_of: Rows) -> None:
        """Gives rows vectors until the stored ones arrive; `instead_of` are no longer marked as waiting."""
        old = self.snapshot
        if old.vectors.dimensions not in (0, vectors.shape[1]):
            return
        held = old.vectors.with_room(old.size, vectors.shape[1])
        held.put(rows, vectors)
        has_vector, awaits_vector = old.columns["has_vector"].copy(), old.columns["awaits_vector"].copy()
        has_vector[rows], awaits_vector[instead_of] = vectors.any(axis=1), False
        columns = old.columns | {"has_vector": has_vector, "awaits_vector": awaits_vector}
        self.snapshot = replace(old, columns=columns, vectors=held)

    def _columns_of(self, passages: Sequence[Stored]) -> Columns:
        given = dict(zip(Stored._fields, zip(*passages, strict=True), strict=True))
        strands = [
            self._strands.setdefault((thread or id_, kind), len(self._strands))
            for id_, thread, kind in zip(given["id"], given["thread"], given["kind"], strict=True)
        ]
        return {name: np.array(given[name], dtype) for name, dtype in _COPIED.items()} | {
            "kind": np.array([KINDS.index(kind) for kind in given["kind"]], np.int8),
            "day_of_year": np.array([_day_of_a_leap_year(day) for day in given["day"]], np.int32),
            "length": np.array([len(terms) // 4 for terms in given["terms"]], np.float32),
            "digest": np.array([hash(pair) for pair in zip(given["terms"], given["labels"], strict=True)]),
            "has_vector": np.array([vector is not None for vector in given["vector"]]),
            "strand": np.array(strands, np.intp),
            "alive": np.ones(len(passages), np.bool_),
        }

    def _place(
        self, passages: Sequence[Stored], digests: NDArray[Any]
    ) -> tuple[Rows, list[int], list[bytes]]:
        """Postings cannot be edited, so a passage whose terms changed retires its row and takes a new one."""
        rows, retired = [], []
        added: list[bytes] = []
        for passage, digest in zip(passages, digests.tolist(), strict=True):
            row = self._rows.get(passage.id)
            if row is None or self.snapshot.columns["digest"][row] != digest:
                if row is not None:
                    retired.append(row)
                row = self._rows[passage.id] = self.snapshot.size + len(added)
                added.append(passage.terms + passage.labels)
            rows.append(row)
        return np.array(rows, np.intp), retired, added


@lru_cache(maxsize=4096)
def _day_of_a_leap_year(ordinal: int) -> int:
    return date.fromordinal(ordinal).replace(year=2000).timetuple().tm_yday


def _linked(columns: Columns, retired: list[int]) -> Columns:
    """Adds each living row's neighbours in its strand. At a strand's end a row is its own neighbour."""
    alive = columns["alive"].copy()
    alive[retired] = False
    living = np.flatnonzero(alive)
    strand = columns["strand"][living]
    order = ((strand << 40) + columns["position"][living]).argsort(kind="stable")
    ordered, strand = living[order], strand[order]
    joined = strand[1:] == strand[:-1]
    earlier, later = ordered[:-1][joined], ordered[1:][joined]
    before, after = np.arange(len(alive)), np.arange(len(alive))
    before[later], after[earlier] = earlier, later
    return columns | {"alive": alive, "before": before, "after": after}
