"""A space's vectors in memory, at a byte a dimension. A cosine is off by 0.002 at most."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foundation.text.embedder import Vectors
from memory_core.search.postings import Rows

# Unpacked this many rows at a time, they stay in the processor's cache.
_BLOCK = 256


class PackedVectors(NamedTuple):
    """Has room to grow, and is shared with later snapshots, which only fill or blank its rows."""

    codes: NDArray[np.int8] = np.empty((0, 0), np.int8)
    scales: Vectors = np.empty(0, np.float32)

    @property
    def dimensions(self) -> int:
        return int(self.codes.shape[1])

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.scales.nbytes

    def with_room(self, rows: int, dimensions: int) -> "PackedVectors":
        """Vectors of another size are not kept."""
        if rows <= len(self.codes) and dimensions == self.dimensions:
            return self
        room = rows + rows // 4 + 16
        grown = PackedVectors(np.zeros((room, dimensions), np.int8), np.zeros(room, np.float32))
        if dimensions == self.dimensions:
            grown.codes[: len(self.codes)], grown.scales[: len(self.scales)] = self
        return grown

    def put(self, rows: Rows, vectors: Vectors) -> None:
        scales = np.abs(vectors).max(axis=1) / 127
        self.codes[rows] = np.rint(vectors / np.maximum(scales, np.float32(1e-12))[:, None])
        self.scales[rows] = scales

    def blank(self, rows: list[int]) -> None:
        self.codes[rows] = 0

    def take(self, rows: Rows) -> Vectors:
        vectors = self.codes.take(rows, axis=0).astype(np.float32)
        vectors *= self.scales[rows, None]
        return vectors

    def cosines(self, vector: Vectors, *, out: Vectors) -> None:
        """Of as many rows as `out` has."""
        codes = self.codes[: len(out)]
        for start in range(0, len(out), _BLOCK):
            block = slice(start, start + _BLOCK)
            np.matmul(codes[block].astype(np.float32), vector, out=out[block])
        out *= self.scales[: len(out)]
