"""Orders a pool for a question. Pure: it reads no database and runs no model."""

import json
from importlib.resources import files
from typing import NamedTuple
from uuid import UUID

import numpy as np

from memory_core.search.analysis import Trait
from memory_core.search.matching import Match
from memory_core.search.postings import Rows
from memory_core.search.relevance import relevant
from memory_core.search.signals import measure
from memory_core.search.space_index import KINDS

# No public data varies these, so they are set by judgement: each can settle a near tie, and no more.
SET_WEIGHTS = {"freshness": 0.4, "importance": 1.5, "trust": 1.5, "same_scene": 0.8, "all_terms": 1.5}
WEIGHTS: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_text()) | SET_WEIGHTS

_DUPLICATE_PENALTY = -8.0
_DATED = (Trait.GIVES_TIME | Trait.TELLS_EVENT).value
_SCORE_SCALE = 4
_SHORTLIST = 160


class Ranked(NamedTuple):
    id: UUID
    kind: str
    score: float
    """From 0 to 1: the logistic function of a quarter of the signals' sum."""
    tokens: int
    duplicate: bool
    """A better hit by the same speaker says the same in nearly the same words."""
    signals: dict[str, float] | None
    """What each signal added to the sum, if that was asked for."""


def shortlist_size(match: Match, limit: int) -> int:
    return max(_SHORTLIST, 2 * limit) + match.count // 40


def order(
    match: Match, rows: Rows | None = None, *, limit: int, floor: float, explain: bool = False
) -> list[Ranked]:
    """The best relevant passages among `rows`, which by default are a shortlist."""
    if rows is None:
        rows = match.shortlist(shortlist_size(match, limit))
    columns = match.pool.columns
    signals = measure(match, rows)
    weights = np.array([WEIGHTS[name] for name in signals], np.float32)
    values = np.array(list(signals.values()), np.float32)
    kept = np.flatnonzero(relevant(match, rows, signals, floor))
    scores = (weights @ values)[kept]
    # Of equals, the one said last comes first.
    by_score = np.lexsort((-columns["said_at"][rows[kept]], -scores))
    kept, scores = kept[by_score], scores[by_score]
    duplicate = _duplicates(match, rows[kept])
    scores += duplicate * np.float32(_DUPLICATE_PENALTY)
    best = (-scores).argsort(kind="stable")[:limit]
    chosen = rows[kept[best]]

    def explained(place: int) -> dict[str, float]:
        parts = dict(zip(signals, (weights * values[:, kept[place]]).tolist(), strict=True))
        parts["duplicate"] = _DUPLICATE_PENALTY * bool(duplicate[place])
        return {name: round(part, 4) for name, part in parts.items() if round(part, 4)}

    return [
        Ranked(
            UUID(bytes=id_),
            KINDS[kind],
            score,
            tokens,
            repeats,
            explained(place) if explain else None,
        )
        for place, id_, kind, score, tokens, repeats in zip(
            best.tolist(),
            columns["id"][chosen].tolist(),
            columns["kind"][chosen].tolist(),
            (1 / (1 + np.exp(scores[best] / -_SCORE_SCALE))).astype(float).round(6).tolist(),
            columns["tokens"][chosen].tolist(),
            duplicate[best].tolist(),
            strict=True,
        )
    ]


def _duplicates(match: Match, rows: Rows) -> np.ndarray:
    """Marks each row whose wording and speaker an earlier one has. Vectors cannot tell opposites apart."""
    columns = match.pool.columns
    said = columns["wording"][rows] ^ columns["speaker"][rows] ^ columns["by_assistant"][rows]
    # "I ran today" tells of another run on another day.
    said ^= columns["day"][rows] * (columns["traits"][rows] & _DATED > 0)
    duplicate = np.ones(len(rows), np.bool_)
    duplicate[np.unique(said, return_index=True)[1]] = False
    return duplicate
