"""How well every passage of a pool matches a question: the signals cheap enough to take for all rows."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from foundation.text.embedder import Vectors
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


class Match:
    """Every statistic is taken over the allowed rows alone."""

    def __init__(self, pool: Pool, question: Question, vector: Vectors | None) -> None:
        self.pool, self.question, self.vector = pool, question, vector
        self.count = int(np.count_nonzero(pool.allowed))
        self._found = pool.find(question.terms)
        self._terms = len(question.terms) // 4
        rows_with_term = np.bincount(self._found.term, minlength=self._terms)
        self._rarity = _rarity(rows_with_term, self.count)
        self._rarity_present = self._rarity * (rows_with_term > 0)
        self._terms_held = self._term_bits()
        self.cosine = self._zeros() if vector is None else pool.cosines(vector)
        self.meaning = self._standardised_cosine()
        self.keywords = self._bm25()
        self.both: Scores = (self.meaning / 3 + self.keywords).astype(np.float32, copy=False)
        self.strand_keywords = self._strand_bm25()
        self.first_speaker, self.any_speaker = self._speakers()
        self.in_period, self.after_period = self._periods()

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


def _rarity(having: Rows, total: int) -> Scores:
    rarity: Scores = np.log1p((total - having + 0.5) / (having + 0.5)).astype(np.float32)
    return rarity


def _scaled(scores: np.ndarray) -> Scores:
    scaled: Scores = (scores / (scores.max() + 1e-9)).astype(np.float32)
    return scaled
