"""The passages that one search may see: its spaces joined, with the filters applied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import accumulate
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from foundation.text.embedder import Vectors
from foundation.text.terms import terms
from memory_core.search.analysis import hash_labels, hash_scene, hash_terms
from memory_core.search.postings import Occurrences, Rows
from memory_core.search.space_index import KINDS, Columns, Snapshot

Mask = NDArray[np.bool_]

_BOUND_TO_SCENE = np.array([kind in ("memory", "document") for kind in KINDS])


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    kinds: Sequence[str] = KINDS
    scene: str = ""
    """Memories and documents written with a scene are found only in it; conversation is favoured in it."""
    thread_id: UUID | None = None
    """Lets in that thread's `thread_only` passages."""
    since: datetime | None = None
    until: datetime | None = None
    as_of: datetime | None = None
    """Finds what had been said, and was valid, then."""
    metadata: Mapping[str, object] = field(default_factory=dict)
    forbidden: Sequence[str] = ()
    """Phrases; a passage that has all the terms of one is left out."""


class Pool:
    """Rows are numbered through the snapshots, none of which may be empty."""

    def __init__(self, snapshots: Sequence[Snapshot], filters: Filters, now: datetime) -> None:
        self.filters = filters
        self.moment = filters.as_of or now
        self.strands = sum(snapshot.strands for snapshot in snapshots)
        *starts, self.size = accumulate((snapshot.size for snapshot in snapshots), initial=0)
        self._parts = list(zip(starts, snapshots, strict=True))
        self.columns = snapshots[0].columns if len(snapshots) == 1 else self._joined()
        self.allowed = self._allowed()
        self.embedded: Mask = self.allowed & self.columns["has_vector"]

    def find(self, hashed: bytes) -> Occurrences:
        """Where the terms stand in allowed rows."""
        found = [(start, snapshot.postings.find(hashed)) for start, snapshot in self._parts]
        row = np.concatenate([part.row + start for start, part in found])
        kept = self.allowed[row]
        return Occurrences(
            np.concatenate([part.term for _, part in found])[kept],
            row[kept],
            np.concatenate([part.times for _, part in found])[kept],
        )

    def cosines(self, vector: Vectors) -> Vectors:
        cosines = np.zeros(self.size, np.float32)
        for start, snapshot in self._sized_like(vector):
            snapshot.vectors.cosines(vector, out=cosines[start : start + snapshot.size])
        cosines *= self.embedded
        return cosines

    def vectors(self, rows: Rows, like: Vectors) -> Vectors:
        """Meaningless for a row that is not `embedded`."""
        parts = self._sized_like(like)
        if len(parts) == len(self._parts) == 1:
            return parts[0][1].vectors.take(rows)
        vectors = np.zeros((len(rows), len(like)), np.float32)
        for start, snapshot in parts:
            inside = (rows >= start) & (rows < start + snapshot.size)
            vectors[inside] = snapshot.vectors.take(rows[inside] - start)
        return vectors

    def _sized_like(self, vector: Vectors) -> list[tuple[int, Snapshot]]:
        return [part for part in self._parts if part[1].vectors.dimensions == len(vector)]

    def _joined(self) -> Columns:
        shifted, strands = [], 0
        for start, snapshot in self._parts:
            own = snapshot.columns
            moved = {"before": own["before"] + start, "after": own["after"] + start}
            shifted.append(own | moved | {"strand": own["strand"] + strands})
            strands += snapshot.strands
        return {name: np.concatenate([part[name] for part in shifted]) for name in shifted[0]}

    def _allowed(self) -> Mask:
        columns, filters, moment = self.columns, self.filters, self.moment.timestamp()
        kind, scene = columns["kind"], columns["scene"]
        allowed: Mask = columns["alive"] & (columns["valid_until"] > moment)
        allowed &= np.array([name in filters.kinds for name in KINDS]).take(kind)
        if scene.any():
            allowed &= ~_BOUND_TO_SCENE.take(kind) | (scene == 0) | (scene == hash_scene(filters.scene))
        private = np.flatnonzero(columns["thread_only"])
        if filters.thread_id:
            private = private[columns["thread"][private] != np.void(filters.thread_id.bytes)]
        allowed[private] = False
        if filters.as_of:
            allowed &= columns["valid_from"] <= moment
        if filters.since:
            allowed &= columns["said_at"] >= filters.since.timestamp()
        if filters.until:
            allowed &= columns["said_at"] <= filters.until.timestamp()
        if labels := hash_labels(filters.metadata):
            allowed &= self._having_all(labels)
        for phrase in filters.forbidden:
            if hashed := hash_terms(terms(phrase)):
                allowed &= ~self._having_all(hashed)
        return allowed

    def _having_all(self, hashed: bytes) -> Mask:
        having = np.zeros(self.size, np.bool_)
        for start, snapshot in self._parts:
            having[snapshot.postings.rows_with_all(hashed) + start] = True
        return having
