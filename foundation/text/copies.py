"""Finds sentences again in other text: in any letter case and spacing, and as JSON escapes them."""

import json
import re
from collections.abc import Iterable

from foundation.text.quoting import GAP

# From this many words on, a sentence is itself wherever it stands. "I like tea" is not "I like tea towels".
UNMISTAKABLE_WORDS = 5

_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")
_WORD_START = r"(?:(?<![a-z0-9])|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4}))"
_WORD_END = r"(?![a-z0-9])"
_CLAUSE_END = r"(?=\s*(?:$|[^\w\s'’-])|\n| (?:and|but|so|because)\b)"
_SPACE = r"(?:\s|\\[nrt])+"


class Copies:
    def __init__(self, sentences: Iterable[str], *, least_words: int = 1) -> None:
        bare = {each.strip().rstrip(".!?。！？") for each in sentences}
        wanted = [each for each in bare if len(_WORD.findall(each)) >= least_words]
        spellings = {
            spelling: len(_WORD.findall(each)) >= UNMISTAKABLE_WORDS
            for each in wanted
            for spelling in (each, json.dumps(each)[1:-1], json.dumps(each, ensure_ascii=False)[1:-1])
        }
        self._clues = {max(each.casefold().split(), key=len) for each in spellings}
        longest_first = sorted(spellings, key=len, reverse=True)
        self._pattern = re.compile(
            "|".join(_pattern_for(each, spellings[each]) for each in longest_first), re.IGNORECASE
        )

    def may_be_in(self, text: str) -> bool:
        folded = text.casefold()
        return any(clue in folded for clue in self._clues)

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in self._pattern.finditer(text)] if self.may_be_in(text) else []

    def gapped(self, text: str) -> str:
        return self._pattern.sub(GAP, text) if self.may_be_in(text) else text


def _pattern_for(sentence: str, is_unmistakable: bool) -> str:
    start = _WORD_START if sentence[0].isascii() and sentence[0].isalnum() else ""
    end = _WORD_END if sentence[-1].isascii() else ""
    return start + _SPACE.join(map(re.escape, sentence.split())) + (end if is_unmistakable else _CLAUSE_END)
