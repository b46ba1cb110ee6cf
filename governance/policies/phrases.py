"""Finding a phrase in a text whatever its case, inflection and spacing, in English and Chinese."""

import re
import unicodedata
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import regex

from foundation.text.terms import STOP_WORDS, UNSPACED, terms

_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_TOKEN = regex.compile(
    rf"(?V1)[{UNSPACED}]|\d+(?:[.,]\d+)*|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+(?:'[a-z]+)?"
    r"|[%+\p{Sc}\p{So}]|[.,;:!?。\n]"
)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_PAUSES = frozenset(".,;:!?。\n")
_DENIALS = frozenset(["no", "not", "never", "cannot", "without", "nor", "nobody", "nothing", *"不没无未非"])
# "We do not offer X" denies X, and "don't miss X" does not: only these may follow the denial.
_BRIDGES = frozenset(
    terms("offer promise guarantee claim say mean provide give ever real really actually")
    + list("能会可法做提供承诺")
)
_DENIAL_REACH = 4


class _Word(NamedTuple):
    stem: str
    carries_meaning: bool
    denies: bool


class Wording:
    """A text, read once so that many phrases can be looked for."""

    def __init__(self, text: str) -> None:
        self._words = _read(text)
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, word in enumerate(self._words):
            self._places[word.stem].append(place)

    def mentions(self, phrase: str) -> bool:
        """Whether the phrase's words stand together, in order."""
        stems = [word.stem for word in _read_phrase(phrase)]
        return bool(stems) and any(
            [word.stem for word in self._words[start : start + len(stems)]] == stems
            for start in self._places.get(stems[0], ())
        )

    def claims(self, phrase: str) -> bool:
        """Whether its telling words stand close together in one clause, and are not denied there."""
        claim = [word for word in _read_phrase(phrase) if word.stem not in _PAUSES]
        stems = [word.stem for word in claim if word.carries_meaning and not word.denies]
        if not stems:
            return self.mentions(phrase)
        negative = any(word.denies for word in claim)
        # Characters out of order are another word; English words out of order are the passive voice.
        ordered = bool(_UNSPACED.match(stems[0]))
        width = len(claim) + (len(claim) // 2 if ordered else 3)
        for start in (place for stem in set(stems) for place in self._places.get(stem, ())):
            end = self._end_of(stems, start, width, ordered)
            if end is not None and self._is_denied(start, end) == negative:
                return True
        return False

    def _end_of(self, stems: list[str], start: int, width: int, ordered: bool) -> int | None:
        missing = list(stems)
        for place, word in enumerate(self._words[start : start + width], start):
            if word.stem in _PAUSES:
                break
            if word.stem in (missing[:1] if ordered else missing):
                missing.remove(word.stem)
            elif place == start:
                break
            if not missing:
                return place
        return None

    def _is_denied(self, start: int, end: int) -> bool:
        if any(word.denies for word in self._words[start : end + 1]):
            return True
        for word in reversed(self._words[max(0, start - _DENIAL_REACH) : start]):
            if word.denies:
                return True
            if word.carries_meaning and word.stem not in _BRIDGES:
                break
        return False


def _read(text: str) -> list[_Word]:
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).casefold().replace("’", "'")
    return [_COMMONEST.get(token) or _word(token) for token in _TOKEN.findall(plain)]


@lru_cache(4096)
def _read_phrase(phrase: str) -> list[_Word]:
    return _read(phrase.rstrip(".!?。！？"))


def _word(token: str) -> _Word:
    stems = terms(token)
    stem = stems[0] if len(stems) == 1 else token
    is_symbol = not token[0].isalnum()
    return _Word(stem, bool(stems) or is_symbol, token in _DENIALS or token.endswith("n't"))


# Half of any text, so they are read only once.
_COMMONEST = {token: _word(token) for token in STOP_WORDS | _PAUSES}
