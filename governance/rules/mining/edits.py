"""An edit as the miner reads it: which words went, which came, and how much of that is ordinary."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from foundation.text.diffs import word_diff
from governance.rules.features import Features, Token, folded

# The start and end in the draft, then in the final text, of one changed stretch.
Change = Sequence[int]

_SHINGLE = 4
_LEAST_SHARED_SHINGLES = 30


def changes_between(draft: str, final: str) -> list[Change]:
    changes: list[Change] = []
    old = new = 0
    for piece in word_diff(folded(draft), folded(final)):
        if piece.kind != "same":
            changes.append([old, old + len(piece.before), new, new + len(piece.after)])
        old, new = old + len(piece.before), new + len(piece.after)
    return changes


class Side(Features):
    """The draft or the final text of an edit."""

    def __init__(self, text: str, spans: list[Sequence[int]]) -> None:
        super().__init__(text)
        self.spans = spans
        self.explained = bytearray(len(text) + 1)
        self._changed = bytearray(len(text))
        for start, end in spans:
            self._changed[start:end] = b"\1" * (end - start)

    def is_changed(self, token: Token) -> bool:
        return bool(self._changed[token.start])

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return tuple(word.text for word in self.words)

    @cached_property
    def changed_words(self) -> int:
        return sum(map(self.is_changed, self.words))

    def explain(self, start: int, end: int) -> None:
        self.explained[start:end] = b"\1" * (end - start)

    def is_explained(self, start: int, end: int) -> bool:
        return self.explained.find(1, start, end) >= 0

    def chance_of_change(self, *, besides: int = 0) -> float:
        """How likely any one word was to change in this edit, leaving aside some that did."""
        changed = max(0, self.changed_words - besides)
        return (changed + 0.5) / (max(changed, len(self.words) - besides) + 2)


class Edit:
    """An approved draft is an edit with no changes."""

    def __init__(self, draft: str, final: str, changes: Sequence[Change] | None = None) -> None:
        changes = changes_between(draft, final) if changes is None else changes
        self.draft = Side(draft, [change[:2] for change in changes])
        self.final = Side(final, [change[2:] for change in changes])
        self.family = 0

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
