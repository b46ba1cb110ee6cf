"""Rates with intervals that know that one unit's observations resemble each other."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

FEWEST_UNITS = 10
Z_95 = 1.96


class Observation(NamedTuple):
    """One verdict or outcome. `hit` says that the thing counted happened."""

    unit: Hashable
    hit: bool
    exposed: bool = False
    percent: int = 0


@dataclass(frozen=True)
class Rate:
    hits: int
    total: int
    units: int
    interval: tuple[float, float] | None
    """95%; None where there are too few units to say."""

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None


def rate_of(observations: Sequence[Observation]) -> Rate:
    totals = Counter(seen.unit for seen in observations)
    hits = Counter(seen.unit for seen in observations if seen.hit)
    units, total = len(totals), len(observations)
    if units < FEWEST_UNITS:
        return Rate(hits.total(), total, units, None)
    share = hits.total() / total
    spread = sum((hits[unit] - share * count) ** 2 for unit, count in totals.items())
    variance = spread / total**2 * units / (units - 1)
    # The number of independent observations that would be as informative as these.
    worth = min(total, share * (1 - share) / variance) if variance else units
    return Rate(hits.total(), total, units, wilson(share, worth, Z_95))


def wilson(share: float, count: float, z: float) -> tuple[float, float]:
    centre = share + z**2 / (2 * count)
    margin = z * sqrt(share * (1 - share) / count + z**2 / (4 * count**2))
    scale = 1 + z**2 / count
    return max(0.0, (centre - margin) / scale), min(1.0, (centre + margin) / scale)
