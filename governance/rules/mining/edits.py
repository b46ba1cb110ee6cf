"""An edit as the miner reads it: which words went, which came, and how much of that is ordinary."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz.distance import Indel

from governance.rules.features import Features, Token

Span = tuple[int, int]

_SHINGLE = 4
_LEAST_SHARED_SHINGLES = 30


class Side(Features):
    """The draft or the final text of an edit."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.explained = bytearray(len(text) + 1)
        self._changed = bytearray(len(text))
        self._phrase_edges: set[int] = set()

    def mark_changed(self, first: int, stop: int) -> Span:
        """Takes the numbers of words, and gives the characters that they span."""
        start, end = (self.words[first].start, self.words[stop - 1].end) if first < stop else (0, 0)
        self._changed[start:end] = b"\1" * (end - start)
        return start, end

    def is_changed(self, token: Token) -> bool:
        return bool(self._changed[token.start])

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return tuple(word.text for word in self.words)

    @cached_property
    def changed_words(self) -> int:
        return sum(map(self.is_changed, self.words))

    def explain(self, start: int, end: int, *, by_phrase: bool = False) -> None:
        self.explained[start:end] = b"\1" * (end - start)
        if by_phrase:
            self._phrase_edges |= {start - 1, start, end, end + 1}

    def is_explained(self, start: int, end: int, *, is_phrase: bool) -> bool:
        """Words that run on from a phrase already found are more of that phrase."""
        runs_on = is_phrase and not self._phrase_edges.isdisjoint((start, end))
        return runs_on or self.explained.find(1, start, end) >= 0

    def chance_of_change(self, *, besides: int = 0) -> float:
        """How likely any one word was to change in this edit, leaving aside some that did."""
        changed = max(0, self.changed_words - besides)
        return (changed + 0.5) / (max(changed, len(self.words) - besides) + 2)


class Edit:
    """An approved draft is an edit with no changes."""

    def __init__(self, draft: str, final: str) -> None:
        self.draft, self.final, self.family = Side(draft), Side(final), 0
        # What stood in the draft and what stands in its place, between each two stretches that were kept.
        self.changes: list[tuple[Span, Span]] = []
        old = new = 0
        for kept in Indel.editops(self.draft.texts, self.final.texts).as_matching_blocks():
            self.changes.append((self.draft.mark_changed(old, kept.a), self.final.mark_changed(new, kept.b)))
            old, new = kept.a + kept.size, kept.b + kept.size

    def sides(self, *, added: bool) -> tuple[Side, Side]:
        """The side that holds what was added or removed, then the side that lacks it."""
        return (self.final, self.draft) if added else (self.draft, self.final)


def group_into_families(edits: Sequence[Edit]) -> None:
    """Edits of much the same long draft tend to cut the same sentences, so they are not independent."""
    family_of: dict[tuple[str, ...], int] = {}
    for number, edit in enumerate(edits):
        texts = edit.draft.texts
        shingles = {texts[start : start + _SHINGLE] for start in range(len(texts) - _SHINGLE + 1)}
        shared = Counter(family_of[shingle] for shingle in shingles if shingle in family_of)
        family, count = max(shared.items(), key=lambda item: item[::-1], default=(number, 0))
        edit.family = family if count >= max(_LEAST_SHARED_SHINGLES, len(shingles) / 2) else number
        for shingle in shingles:
            family_of.setdefault(shingle, edit.family)
