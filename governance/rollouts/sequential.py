"""A test of "exposure raises this rate" that may be looked at after every observation.

If exposure changes nothing, what a unit did says nothing about the number that it drew. So the test bets,
unit by unit, on the arm from the unit's rate, at the fair odds that the percentage gives. Fair bets multiply
a stake by 1/a with probability a at most, however long they go on (Ville's inequality). That rests on the
assignment alone: units may differ in size and habit, and rates may move with time.

A unit is bet on once in a game. One game uses its first observation, the next its first 4, then 16 and so
on, so that both many small units and a few large ones are heard. The games share the error rate.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from governance.rollouts.rates import Observation

# Observations per unit in each game, and that game's share of the error rate.
_GAMES = {1: 0.4, 4: 0.15, 16: 0.15, 64: 0.15, 256: 0.1, 1024: 0.05}
# The stake is split over harms from slight to gross, as logarithms of an odds ratio.
_HARMS = np.array([0.2, 0.4, 0.8, 1.6, 3.2])


def p_value(observations: Sequence[Observation]) -> float:
    """Valid at every length of `observations`, which are in order of arrival. It never rises as they grow."""
    randomised = [seen for seen in observations if 0 < seen.percent < 100]
    so_far: dict[Hashable, list[Observation]] = defaultdict(list)
    entrants: dict[int, list[list[Observation]]] = defaultdict(list)
    for seen in randomised:
        history = so_far[seen.unit]
        history.append(seen)
        if len(history) in _GAMES:
            entrants[len(history)].append(history.copy())
    evidence = [_log_peak_wealth(units) + np.log(_GAMES[size]) for size, units in entrants.items()]
    return float(np.exp(-max([0.0, *evidence])))


def _log_peak_wealth(units: list[list[Observation]]) -> float:
    table = np.array([[(seen.hit, seen.exposed, seen.percent) for seen in unit] for unit in units], float)
    hit, exposed, percent = table.transpose(2, 0, 1)
    count, size = hit.shape
    usual = np.cumsum(hit.mean(axis=1)) / np.arange(1, count + 1)
    surprise = (hit - usual[:, None]) / np.sqrt(size)

    # Each band of draws between two percentages would have exposed another part of a unit's observations.
    edges = np.append(np.unique(percent), 100)
    chances = np.diff(edges, prepend=0) / 100
    possible = np.stack([(surprise * (percent >= edge)).sum(axis=1) for edge in edges])
    actual = (surprise * exposed).sum(axis=1)

    fair_price = np.logaddexp.reduce(np.log(chances)[:, None, None] + possible[..., None] * _HARMS, axis=0)
    wealth = np.cumsum(actual[:, None] * _HARMS - fair_price, axis=0)
    return float(np.logaddexp.reduce(wealth, axis=1).max() - np.log(len(_HARMS)))
