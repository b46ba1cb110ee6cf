"""How well every passage of a pool matches a question: the signals cheap enough to take for all rows."""

from collections.abc import Callable
from datetime import date

import numpy as np
from numpy.typing import NDArray

from foundation.text.embedder import Vectors
from memory_core.search.analysis import Trait
from memory_core.search.pool import Mask, Pool
from memory_core.search.postings import Rows
from memory_core.search.question import Question

Scores = Vectors

_SATURATION = 1.2
_LENGTH_EFFECT = 0.6
# A handful of cosines says little about their spread, so the usual one counts as this many more.
_USUAL_SPREAD, _USUAL_SPREAD_ROWS = 0.1, 10
# People tell of a day for about a week after it.
_DAYS_OF_TELLING = 7
_MOST_COVERED_TERMS = 64
_BITS = np.uint64(1) << np.arange(_MOST_COVERED_TERMS, dtype=np.uint64)
TRAIT_BITS = np.array([trait.value for trait in Trait], np.int16)[:, None]
_EVERY_COMBINATION: Scores = (np.arange(1 << len(Trait)) & TRAIT_BITS > 0).astype(np.float32)


class Match:
    """Every statistic is taken over the allowed rows alone."""

    def __init__(self, pool: Pool, question: Question, wait_for_vector: Callable[[], Vectors | None]) -> None:
        self.pool, self.question = pool, question
        self.count = int(np.count_nonzero(pool.allowed))
        self._found = pool.find(question.terms)
        self._terms = len(question.terms) // 4
        rows_with_term = np.bincount(self._found.term, minlength=self._terms)
        self._rarity = _rarity(rows_with_term, self.count)
        self._rarity_present = self._rarity * (rows_with_term > 0)
        self._terms_held = self._term_bits()
        self.keywords = self._bm25()
        self.strand_keywords = self._strand_bm25()
        self.first_speaker, self.any_speaker = self._speakers()
        self.in_period, self.after_period = self._periods()
        self._rough = self._rough_without_meaning()
        # Last, so that all of the above is done while the model runs.
        self.vector = wait_for_vector() if pool.embedded.any() else None
        self.cosine = self._zeros() if self.vector is None else pool.cosines(self.vector)
        self.meaning = self._standardised_cosine()
        self.both: Scores = (self.meaning / 3 + self.keywords).astype(np.float32, copy=False)

    def shortlist(self, size: int) -> Rows:
        """The allowed rows that a rough sum puts highest."""
        if self.count <= size:
            return np.flatnonzero(self.pool.allowed)
        rough = self._rough + self.both + 0.2 * self.both[self.pool.columns["before"]]
        return np.sort(rough.argpartition(-size)[-size:])

    def covered(self, *row_sets: Rows, of_all_terms: bool = False) -> Scores:
        """The share of the question's terms, by rarity, that the rows at each place hold between them."""
        together = np.bitwise_or.reduce(self._terms_held[np.array(row_sets)])
        rarity = (self._rarity if of_all_terms else self._rarity_present)[:_MOST_COVERED_TERMS]
        bits = np.unpackbits(together.view(np.uint8).reshape(-1, 8), 1, len(rarity), "little")
        shares: Scores = bits @ (rarity / (rarity.sum() + 1e-6))
        return shares

    def has_firm_term(self, rows: Rows) -> Mask:
        firm = (1 << min(self.question.firm_terms, _MOST_COVERED_TERMS)) - 1
        return self._terms_held[rows] & np.uint64(firm) > 0

    def _term_bits(self) -> NDArray[np.uint64]:
        """For each row, a bit for each of the question's terms that it holds. The last bit is shared."""
        term, row, _ = self._found
        held = np.zeros(self.pool.size, "<u8")
        np.bitwise_or.at(held, row, _BITS.take(term, mode="clip"))
        return held

    def _zeros(self) -> Scores:
        return np.zeros(self.pool.size, np.float32)

    def _standardised_cosine(self) -> Scores:
        count = int(np.count_nonzero(self.pool.embedded))
        if self.vector is None or not count:
            return self.cosine
        centred: Scores = (self.cosine - self.cosine.sum() / count) * self.pool.embedded
        squares = float(centred @ centred) + _USUAL_SPREAD_ROWS * _USUAL_SPREAD**2
        return centred / np.float32((squares / (count + _USUAL_SPREAD_ROWS)) ** 0.5)

    def _bm25(self) -> Scores:
        term, row, times = self._found
        if not len(row):
            return self._zeros()
        length = self.pool.columns["length"]
        mean_length = max(float(length @ self.pool.allowed) / self.count, 1.0)
        damping = _SATURATION * (1 - _LENGTH_EFFECT) + length[row] * (
            _SATURATION * _LENGTH_EFFECT / mean_length
        )
        return _scaled(np.bincount(row, self._rarity[term] * times / (times + damping), self.pool.size))

    def _strand_bm25(self) -> Scores:
        """By strand: each is scored as one text."""
        term, row, _ = self._found
        strands = self.pool.strands
        pairs, rows = np.unique(term * strands + self.pool.columns["strand"][row], return_counts=True)
        term, strand = np.divmod(pairs, strands)
        present = np.zeros(strands, np.bool_)
        present[self.pool.columns["strand"][self.pool.allowed]] = True
        rarity = _rarity(np.bincount(term), int(np.count_nonzero(present)))
        return _scaled(np.bincount(strand, rarity[term] * rows / (rows + 1), strands))

    def _rough_without_meaning(self) -> Scores:
        columns, question, keywords = self.pool.columns, self.question, self.keywords
        before = columns["before"]
        rough: Scores = 0.5 * self.strand_keywords[columns["strand"]]
        rough += 0.4 * keywords[before[before]] + 0.2 * keywords[columns["after"]]
        rough += columns["by_assistant"] * np.float32(1 if question.wants_assistant else -1)
        rough += 0.7 * columns["importance"] + _rough_worth_of_traits(question)[columns["traits"]]
        if question.speakers:
            rough += 0.5 * (self.first_speaker + self.any_speaker)
        if question.periods:
            rough += 2 * self.in_period + 0.6 * self.after_period
        rough[~self.pool.allowed] = -np.inf
        return rough

    def _speakers(self) -> tuple[Scores, Scores]:
        first, named = self._zeros(), self._zeros()
        if self.question.speakers:
            speaker = self.pool.columns["speaker"]
            first[speaker == self.question.speakers[0]] = 1
            for each in set(self.question.speakers):
                named[speaker == each] = 1
            # A memory has no speaker, and names whom it is about.
            mentions = self.pool.find(self.question.speaker_terms).row
            mentions = mentions[speaker[mentions] == 0]
            first[mentions] = named[mentions] = 1
        return first, named

    def _periods(self) -> tuple[Scores, Scores]:
        inside, after = self._zeros(), self._zeros()
        for period in self.question.periods:
            day = self.pool.columns["day_of_year" if period.yearly else "day"]
            origin = date(period.first.year, 1, 1).toordinal() - 1 if period.yearly else 0
            late = day - (period.last.toordinal() - origin)
            inside[(day >= period.first.toordinal() - origin) & (late <= 0)] = 1
            soon = np.flatnonzero((late > 0) & (late < 5 * _DAYS_OF_TELLING))
            after[soon] = np.maximum(after[soon], np.exp(-late[soon] / _DAYS_OF_TELLING))
        return inside, after


def _rough_worth_of_traits(question: Question) -> Scores:
    """By each combination of traits."""
    worth = {
        Trait.ASKS: -1.0 * question.wants_advice,
        Trait.ENDS_ASKING: -0.3,
        Trait.TELLS_EVENT: 0.3 * question.wants_time,
        Trait.STATES_PREFERENCE: 1.0 * question.wants_advice,
        Trait.GIVES_TIME: 0.4 * question.wants_time,
        Trait.GIVES_NUMBER: 0.4 * question.wants_number,
        Trait.GIVES_NAME: 0.5 * question.wants_name,
    }
    return np.array([worth[trait] for trait in Trait], np.float32) @ _EVERY_COMBINATION


def _rarity(having: Rows, total: int) -> Scores:
    rarity: Scores = np.log1p((total - having + 0.5) / (having + 0.5)).astype(np.float32)
    return rarity


def _scaled(scores: np.ndarray) -> Scores:
    scaled: Scores = (scores / (scores.max() + 1e-9)).astype(np.float32)
    return scaled
