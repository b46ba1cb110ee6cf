"""The floor under a ranking: which passages have anything to do with the question at all."""

import numpy as np

from memory_core.search.matching import Match
from memory_core.search.pool import Mask
from memory_core.search.postings import Rows
from memory_core.search.signals import Signals

# Shares of the embedder's floor, the cosine that shows relevance by itself.
_WITH_A_HINT = 0.6
_FOR_A_PREFERENCE = 0.3
# Half of the question's terms by rarity; the signal is the square.
_ENOUGH_TERMS = 0.5**2 - 1e-3


def relevant(match: Match, rows: Rows, signals: Signals, floor: float) -> Mask:
    """A passage needs evidence of its own. Once one has it, weaker ones and its neighbours may follow."""
    cosine, shares_term = match.cosine[rows], signals["keywords"] > 0
    unjudged = ~match.pool.embedded[rows] | (match.vector is None)
    related = cosine >= floor * _WITH_A_HINT
    evident: Mask = (cosine >= floor) | (signals["all_terms"] >= _ENOUGH_TERMS)
    evident |= shares_term & (related | unjudged)
    if "in_period" in signals:
        evident |= signals["in_period"] > 0
    if "states_preference" in signals:
        evident |= related | signals["states_preference"] & (cosine >= floor * _FOR_A_PREFERENCE)
    if not evident.any():
        return evident
    following = evident | shares_term | related
    if "states_preference" in signals:
        following |= signals["states_preference"] & (cosine > 0)
    beside = np.zeros(match.pool.size, np.bool_)
    beside[match.pool.columns["after"][rows[evident]]] = True
    return following | (beside[rows] & (signals["answers_match"] > 0))
