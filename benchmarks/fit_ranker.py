"""Fits the ranker's weights and reports cross-validated recall.

    python -m benchmarks.fit_ranker DATA_FOLDER [--write]

It runs the product's own index, signals and floor, without a database. Folds are whole conversations; a set
of one conversation is split by question.
"""

import argparse
import json
import shelve
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from math import inf
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5

import numpy as np
from pgvector import HalfVector

from benchmarks.conversations import SETS, Subject, print_table, read_subjects
from foundation.text.embedder import EmbedderSettings, download
from memory_core.search import ranking
from memory_core.search.analysis import analyse, embed, hash_speaker, vector_maker
from memory_core.search.matching import Match
from memory_core.search.pool import Filters, Pool
from memory_core.search.question import read_question
from memory_core.search.relevance import relevant
from memory_core.search.signals import Signals, measure
from memory_core.search.space_index import SpaceIndex, Stored

FOLDS = 5
PENALTY = 0.006
NEWTON_STEPS = 12
# Evidence need only reach the first ten, so the loss forgives a few passages above it.
RIVAL_WEIGHT = 0.3


@dataclass
class Example:
    data_set: str
    fold: int
    signals: Signals
    is_evidence: np.ndarray
    is_relevant: np.ndarray
    evidence: int


class Vectors:
    """Embeddings, kept on disk between runs."""

    def __init__(self, shelf: shelve.Shelf) -> None:
        self._shelf = shelf

    def of(self, text: str) -> np.ndarray | None:
        key = f"{vector_maker()} {text}"
        if key not in self._shelf:
            self._shelf[key] = embed([text])[0]
        vector = self._shelf[key]
        return vector if vector.any() else None


def stored(message: dict[str, str], position: int, vector: np.ndarray | None) -> Stored:
    said_at = datetime.fromisoformat(message["created_at"])
    return Stored(
        id=position.to_bytes(16),
        thread=uuid5(NAMESPACE_OID, message["thread"]).bytes,
        kind="message",
        by_assistant=message["role"] == "assistant",
        scene=0,
        labels=b"",
        vector=None if vector is None else HalfVector(vector).to_binary(),
        awaits_vector=False,
        position=position,
        said_at=said_at.timestamp(),
        day=said_at.toordinal(),
        valid_from=-inf,
        valid_until=inf,
        importance=0.5,
        trust=1.0,
        tokens=0,
        thread_only=False,
        speaker=hash_speaker(message.get("name", "")),
        **analyse(message["content"])._asdict(),
    )


def examples_of(name: str, subjects: list[Subject], vectors: Vectors) -> list[Example]:
    examples, now = [], datetime.now(UTC)
    floor = EmbedderSettings.from_environment().floor
    for number, subject in enumerate(subjects):
        messages, index = subject["messages"], SpaceIndex()
        index.put(
            [stored(message, at, vectors.of(message["content"])) for at, message in enumerate(messages)]
        )
        pool, ids = Pool([index.snapshot], Filters(), now), np.array([message["id"] for message in messages])
        for asked, item in enumerate(subject["questions"]):
            question = read_question(item["query"], index.snapshot.speakers, now.date())
            match = Match(pool, question, partial(vectors.of, question.text))
            rows = match.shortlist(ranking.shortlist_size(match, 10))
            signals = measure(match, rows)
            examples.append(
                Example(
                    data_set=name,
                    fold=(number if len(subjects) > 1 else asked) % FOLDS,
                    signals=signals,
                    is_evidence=np.isin(ids[rows], item["evidence"]),
                    is_relevant=relevant(match, rows, signals, floor),
                    evidence=len(set(item["evidence"])),
                )
            )
    return examples


def scores(example: Example, weights: dict[str, float]) -> np.ndarray:
    return sum(weights.get(name, 0.0) * values for name, values in example.signals.items())


def fit(examples: list[Example]) -> dict[str, float]:
    """Newton's method on a softmax loss of each evidence passage against those that are not evidence."""
    names = sorted({name for example in examples for name in example.signals} - set(ranking.SET_WEIGHTS))
    tables = [
        np.array([example.signals.get(name, np.zeros(len(example.is_evidence))) for name in names]).T
        for example in examples
    ]
    offsets = [scores(example, ranking.SET_WEIGHTS) for example in examples]
    # A small set counts for more than its size, and for less than a large one.
    sizes = {name: sum(example.data_set == name for example in examples) for name in SETS}
    shares = np.array([sizes[example.data_set] ** -0.5 for example in examples])
    shares /= shares.sum()
    # Penalising by spread treats a signal alike whatever its unit.
    penalty = PENALTY * np.diag(np.concatenate(tables).var(axis=0) + 0.05)
    weights = np.zeros(len(names))
    for _ in range(NEWTON_STEPS):
        gradient, curvature = penalty @ weights, penalty.copy()
        for example, table, offset, share in zip(examples, tables, offsets, shares, strict=True):
            odds = np.exp(table @ weights + offset)
            rivals = odds * ~example.is_evidence * RIVAL_WEIGHT
            for row in np.flatnonzero(example.is_evidence):
                chances, gaps = rivals / (rivals.sum() + odds[row]), table - table[row]
                pull = chances @ gaps
                gradient += share / example.evidence * pull
                curvature += share / example.evidence * ((gaps.T * chances) @ gaps - np.outer(pull, pull))
        step = np.linalg.solve(curvature, gradient)
        weights -= step / max(1.0, np.abs(step).max())
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def recall(example: Example, weights: dict[str, float], at: int = 10) -> float:
    ranked = np.argsort(-scores(example, weights | ranking.SET_WEIGHTS))
    return example.is_evidence[ranked[example.is_relevant[ranked]][:at]].sum() / example.evidence


def row(label: str, examples: list[Example], recalls: list[float]) -> list[str]:
    by_set = [
        [r for r, example in zip(recalls, examples, strict=True) if example.data_set == s] for s in SETS
    ]
    return [label, *(f"{np.mean(r):.3f} ± {np.std(r) / len(r) ** 0.5:.3f}" for r in by_set)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the product's weights.json")
    parser.add_argument("--cache", type=Path, help="a file that keeps embeddings between runs")
    arguments = parser.parse_args()
    download()
    with tempfile.TemporaryDirectory() as scratch, shelve.open(arguments.cache or f"{scratch}/v") as shelf:
        vectors = Vectors(shelf)
        examples = [
            e for name in SETS for e in examples_of(name, read_subjects(arguments.data, name), vectors)
        ]
    weights = fit(examples)
    by_fold = [fit([example for example in examples if example.fold != fold]) for fold in range(FOLDS)]
    by_set = {name: fit([example for example in examples if example.data_set != name]) for name in SETS}
    print_table(
        ["Recall@10 ± standard error", *SETS],
        [
            row("Fitted on everything", examples, [recall(e, weights) for e in examples]),
            row("Cross-validated", examples, [recall(e, by_fold[e.fold]) for e in examples]),
            row(
                "Fitted on the other three sets", examples, [recall(e, by_set[e.data_set]) for e in examples]
            ),
        ],
    )
    if arguments.write:
        Path(ranking.__file__).with_name("weights.json").write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
