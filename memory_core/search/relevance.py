"""The floor under a ranking: which passages have anything to do with the question at all."""

import numpy as np

from memory_core.search.analysis import Trait
from memory_core.search.matching import Match
from memory_core.search.pool import Mask
from memory_core.search.postings import Rows
from memory_core.search.signals import Signals

# Shares of the embedder's floor, the cosine that shows relevance by itself.
_WITH_A_HINT = 0.8
_TO_FOLLOW = 0.6
_FOR_A_PREFERENCE = 0.3
# Half of the question's terms by rarity; the signal is the square.
_ENOUGH_TERMS = 0.5**2 - 1e-3


def relevant(match: Match, rows: Rows, signals: Signals, floor: float) -> Mask:
    """A passage needs evidence of its own. Once one has it, weaker ones and its neighbours may follow."""
    columns, cosine = match.pool.columns, match.cosine[rows]
    unjudged = ~match.pool.embedded[rows] | (match.vector is None)
    near, related = cosine >= floor * _WITH_A_HINT, cosine >= floor * _TO_FOLLOW
    by_person = ~columns["by_assistant"][rows]
    preference = by_person & (columns["traits"][rows] & Trait.STATES_PREFERENCE.value > 0)
    evident: Mask = (cosine >= floor) | (signals["all_terms"] >= _ENOUGH_TERMS)
    evident |= match.has_firm_term(rows) & (near | unjudged) | preference & near
    if match.question.periods:
        evident |= signals["in_period"] > 0
    if match.question.wants_advice:
        evident |= by_person & near | preference & (unjudged | (cosine >= floor * _FOR_A_PREFERENCE))
    if not evident.any():
        return evident
    following: Mask = evident | related | (signals["keywords"] > 0)
    if match.question.wants_advice:
        following |= preference & (cosine > 0)
    answers = np.zeros(match.pool.size, np.bool_)
    answers[columns["after"][rows[evident]]] = True
    following |= answers[rows] & (signals["answers_match"] > 0)
    return following
