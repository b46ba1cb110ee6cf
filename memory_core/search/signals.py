"""The signals of a shortlist. A score is their weighted sum; docs/search.md describes each."""

import numpy as np

from memory_core.search.analysis import Trait, hash_scene
from memory_core.search.matching import TRAIT_BITS, Match
from memory_core.search.postings import Rows

Signals = dict[str, np.ndarray]
"""One value a row. A signal that does not apply to the question is left out."""

_RIVALS = 50
_USUAL_COSINE = 0.2
_FRESH_SECONDS = 30 * 86400


def measure(match: Match, rows: Rows) -> Signals:
    return _of_the_match(match, rows) | _of_the_surroundings(match, rows) | _of_the_passage(match, rows)


def _of_the_match(match: Match, rows: Rows) -> Signals:
    signals: Signals = {
        "meaning": match.meaning[rows],
        "keywords": match.keywords[rows],
        "all_terms": match.covered(rows, of_all_terms=True) ** 2,
    }
    if match.question.speakers:
        signals |= {"first_speaker": match.first_speaker[rows], "named_speaker": match.any_speaker[rows]}
    if match.question.periods:
        signals |= {"in_period": match.in_period[rows], "after_period": match.after_period[rows]}
    return signals


def _of_the_surroundings(match: Match, rows: Rows) -> Signals:
    pool, columns = match.pool, match.pool.columns
    before, after = columns["before"][rows], columns["after"][rows]
    two_before, strand = columns["before"][before], columns["strand"][rows]
    follows = before != rows
    strand_best = np.zeros(pool.strands, np.float32)
    np.maximum.at(strand_best, strand, match.both[rows])
    signals: Signals = {
        "answers_match": match.both[before] * (follows & (columns["traits"][before] & Trait.ASKS.value > 0)),
        "continues_match": match.keywords[two_before] * (two_before != before),
        "nearby_terms": match.covered(two_before, before, rows, after, columns["after"][after]),
        "thread_keywords": match.strand_keywords[strand],
        "thread_best": strand_best[strand],
    }
    if match.vector is not None:
        vectors, earlier = pool.vectors(rows, match.vector), pool.vectors(before, match.vector)
        embedded = pool.embedded[rows]
        # Capped: a correction, or the next entry of a list, is very like the one before and no echo of it.
        repeats = np.minimum(np.einsum("ij,ij->i", vectors, earlier) - _USUAL_COSINE, _USUAL_COSINE)
        signals["repeats_previous"] = repeats * (follows & embedded & pool.embedded[before])
        # Compared with the best matches, not the whole shortlist, whose size must not change a score.
        rivals = np.zeros(len(rows), np.float32)
        rivals[match.both[rows].argsort()[-_RIVALS:]] = 1
        rivals *= embedded
        likeness = (vectors @ (rivals @ vectors) - rivals) / min(len(rows), _RIVALS)
        signals["commonplace"] = (likeness - _USUAL_COSINE) * embedded
    return signals


def _of_the_passage(match: Match, rows: Rows) -> Signals:
    pool, question, columns = match.pool, match.question, match.pool.columns
    has = dict(zip(Trait, columns["traits"][rows] & TRAIT_BITS > 0, strict=True))
    by_assistant = columns["by_assistant"][rows]
    preference = has[Trait.STATES_PREFERENCE] & ~by_assistant
    age = np.maximum(pool.moment.timestamp() - columns["said_at"][rows], 0)
    signals: Signals = {
        "assistant_asked_for" if question.wants_assistant else "by_assistant": by_assistant,
        "ends_asking": has[Trait.ENDS_ASKING],
        "says_little": np.exp(columns["length"][rows] / -5),
        "freshness": _FRESH_SECONDS / (_FRESH_SECONDS + age),
        "importance": columns["importance"][rows] - 0.5,
        "trust": columns["trust"][rows] - 1,
    }
    if pool.filters.scene:
        signals["same_scene"] = columns["scene"][rows] == hash_scene(pool.filters.scene)
    if question.wants_time:
        signals |= {"gives_time": has[Trait.GIVES_TIME], "dates_event": has[Trait.TELLS_EVENT]}
    if question.periods:
        near = match.in_period[rows] + match.after_period[rows]
        signals["gives_time_in_period"] = has[Trait.GIVES_TIME] * near
    if question.wants_number:
        signals["gives_number"] = has[Trait.GIVES_NUMBER]
    if question.wants_name:
        signals["gives_name"] = has[Trait.GIVES_NAME]
    if question.wants_advice:
        signals |= {"states_preference": preference, "another_request": has[Trait.ASKS]}
    return signals
