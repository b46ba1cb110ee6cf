"""An immutable inverted index that is cheap to add to: sorted runs, merged as they grow alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]

_MERGE_RATIO = 8
_ROW_BITS = np.uint64(32)
_ROW_MASK = np.uint64(0xFFFFFFFF)


class Occurrences(NamedTuple):
    """Parallel arrays: which of the terms asked for stands in which row, and how often."""

    term: Rows
    row: Rows
    times: NDArray[np.float32]


class _Run(NamedTuple):
    keys: NDArray[np.uint64]
    """The term in the high half and the row in the low half, sorted."""
    times: NDArray[np.uint8]


@dataclass(frozen=True, slots=True)
class Postings:
    runs: tuple[_Run, ...] = ()

    @property
    def nbytes(self) -> int:
        return sum(run.keys.nbytes + run.times.nbytes for run in self.runs)

    def adding(self, first_row: int, hashed: Sequence[bytes]) -> "Postings":
        """With the hashed terms of consecutive new rows."""
        rows = np.arange(first_row, first_row + len(hashed), dtype=np.uint64)
        keys = _keys(b"".join(hashed)) | rows.repeat([len(terms) // 4 for terms in hashed])
        keys, times = np.unique(keys, return_counts=True)
        runs = [*self.runs, _Run(keys, times.clip(max=255).astype(np.uint8))]
        while len(runs) > 1 and len(runs[-1].keys) * _MERGE_RATIO >= len(runs[-2].keys):
            newer, older = runs.pop(), runs.pop()
            places = older.keys.searchsorted(newer.keys)
            runs.append(
                _Run(np.insert(older.keys, places, newer.keys), np.insert(older.times, places, newer.times))
            )
        return Postings(tuple(runs))

    def find(self, hashed: bytes) -> Occurrences:
        wanted = _keys(hashed)
        terms, sizes, keys, times = [], [], [np.empty(0, np.uint64)], [np.empty(0, np.uint8)]
        for run in self.runs:
            starts, ends = run.keys.searchsorted(wanted), run.keys.searchsorted(wanted | _ROW_MASK)
            for term, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
                if start < end:
                    terms.append(term)
                    sizes.append(end - start)
                    keys.append(run.keys[start:end])
                    times.append(run.times[start:end])
        return Occurrences(
            np.array(terms, np.intp).repeat(sizes),
            (np.concatenate(keys) & _ROW_MASK).astype(np.intp),
            np.concatenate(times).astype(np.float32),
        )

    def rows_with_all(self, hashed: bytes) -> Rows:
        rows, counts = np.unique(self.find(hashed).row, return_counts=True)
        having: Rows = rows[counts == len(hashed) // 4]
        return having


def _keys(hashed: bytes) -> NDArray[np.uint64]:
    return np.frombuffer(hashed, "<u4").astype(np.uint64) << _ROW_BITS
