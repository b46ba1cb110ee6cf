"""Word-level comparison of two texts. Chinese and Japanese are compared character by character."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

import regex

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
WORD = regex.compile(rf"(?V1)(?:[\w--{UNSPACED}]|(?<=\w)['’](?=\w))+|\s+|\X")
SENTENCE = regex.compile(r"[^.!?。！？\n]*[.!?。！？\n]+|[^.!?。！？\n]+")
# The matcher is cubic at worst, so one comparison may weigh only so many pairs of equal tokens.
MOST_PAIRS = 60_000


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch that both texts share, or that the second has in place of the first's."""

    before: str
    after: str

    @property
    def kind(self) -> Literal["same", "added", "removed", "replaced"]:
        if self.before == self.after:
            return "same"
        if self.before and self.after:
            return "replaced"
        return "added" if self.after else "removed"


def split_words(text: str) -> list[str]:
    """Words, runs of white space and single other characters; joined, they give the text back."""
    return WORD.findall(text)


def word_diff(before: str, after: str) -> list[Piece]:
    """The pieces whose `before`s join into the first text and whose `after`s join into the second.

    Texts too long to compare word by word are compared by sentence first, and what is still too long
    counts as replaced whole: the answer gets coarser, never slow.
    """
    allowance = _Allowance()
    pieces = allowance.compare(split_words(before), split_words(after))
    if pieces is None:
        pieces = []
        whole = [Piece(before, after)]
        for piece in _Allowance().compare(SENTENCE.findall(before), SENTENCE.findall(after)) or whole:
            pieces += allowance.compare(split_words(piece.before), split_words(piece.after)) or [piece]
    return _joined(pieces)


class _Allowance:
    def __init__(self) -> None:
        self.pairs = MOST_PAIRS

    def compare(self, old: list[str], new: list[str]) -> list[Piece] | None:
        """None where it would cost more than is left."""
        head = _shared_length(old, new)
        tail = _shared_length(old[head:][::-1], new[head:][::-1])
        opening, closing = "".join(old[:head]), "".join(old[len(old) - tail :])
        old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        matcher = SequenceMatcher(str.isspace, old, new, autojunk=False)
        places: dict[str, list[int]] = matcher.b2j  # type: ignore[attr-defined]
        pairs = sum(len(places.get(token, ())) for token in old)
        # Each match found costs another pass over what is left, and there are no more matches than tokens.
        cost = (pairs + len(old)) * max(1, min(len(old), len(new), pairs) // 100)
        if cost > self.pairs:
            return None
        self.pairs -= cost
        middle = [Piece("".join(old[a:b]), "".join(new[c:d])) for _, a, b, c, d in matcher.get_opcodes()]
        return [Piece(opening, opening), *middle, Piece(closing, closing)]


def _shared_length(old: list[str], new: list[str]) -> int:
    differing = (place for place, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _joined(pieces: list[Piece]) -> list[Piece]:
    """Joins neighbours of one sort. A lone space between two changes is part of one change."""
    pieces = [piece for piece in pieces if piece.before or piece.after]
    groups: list[tuple[bool, list[Piece]]] = []
    for place, piece in enumerate(pieces):
        bridges = (
            piece.before == " "
            and 0 < place < len(pieces) - 1
            and "same" not in (pieces[place - 1].kind, pieces[place + 1].kind)
        )
        changed = piece.kind != "same" or bridges
        if not groups or groups[-1][0] != changed:
            groups.append((changed, []))
        groups[-1][1].append(piece)
    return [
        Piece("".join(piece.before for piece in group), "".join(piece.after for piece in group))
        for _, group in groups
    ]
