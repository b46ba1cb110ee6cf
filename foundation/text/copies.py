"""Finds sentences again in other text: in any case, spacing and contraction, and as JSON escapes them."""

import json
import re
from collections.abc import Iterable

from foundation.text.gaps import GAP

# From this many words on, a sentence is itself wherever it stands. "I like tea" is not "I like tea towels".
UNMISTAKABLE_WORDS = 5

_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")
_WORD_START = r"(?:(?<![a-z0-9])|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4}))"
_WORD_END = r"(?![a-z0-9])"
_LINKS = "and but so because since as although though while which when that if"
_CHINESE_LINKS = "所以|因为|但|而且|并且|不过"
_CLAUSE_END = (
    rf"(?=\s*(?:$|[^\w\s'’-])|\n| (?:{_LINKS.replace(' ', '|')}|now|too|-)(?!\w)|{_CHINESE_LINKS}|了)"
)
_AFTER_A_LINK = "|".join(
    [rf"(?<=\b{link} )" for link in _LINKS.split()] + [f"(?<={link})" for link in _CHINESE_LINKS.split("|")]
)
_CLAUSE_START = rf"(?:^|(?<=[^\w '’-])|(?<=[^\w\s] )|{_AFTER_A_LINK})"
_OF_THE_SPEAKER = re.compile(r"(?:i|im|my|we|our)\b|我", re.IGNORECASE)
_SPELLINGS = [
    re.compile(each.replace("'", "['’]?"), re.IGNORECASE)
    for each in (r"\bi(?:'m|\sam)\b", r"\bi(?:'ve|\shave)\b", r"\bdo(?:n't|\snot)\b", r"\bcan(?:'t|not)\b")
]
_RESPELT = re.compile(f"({'|'.join(each.pattern for each in _SPELLINGS)})", re.IGNORECASE)
_SPACE = r"(?:\s|\\[nrt])+"


class Copies:
    def __init__(self, sentences: Iterable[str], *, least_words: int = 1, as_clauses: bool = False) -> None:
        """`as_clauses`: a short one with no "I" must open a clause. "Eats fish" is not "Never eats fish"."""
        bare = {each.strip().rstrip(".!?。！？") for each in sentences}
        wanted = [each for each in bare if len(_WORD.findall(each)) >= least_words]
        spellings = {
            spelling: len(_WORD.findall(each)) >= UNMISTAKABLE_WORDS
            for each in wanted
            for spelling in (each, json.dumps(each)[1:-1], json.dumps(each, ensure_ascii=False)[1:-1])
        }
        self._clues = {
            max(_RESPELT.sub(" ", each).casefold().split(), key=len, default="") for each in spellings
        }
        longest_first = sorted(spellings, key=len, reverse=True)
        self._pattern = re.compile(
            "|".join(_pattern_for(each, spellings[each], as_clauses) for each in longest_first), re.IGNORECASE
        )

    def may_be_in(self, text: str) -> bool:
        folded = text.casefold()
        return any(clue in folded for clue in self._clues)

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in self._pattern.finditer(text)] if self.may_be_in(text) else []

    def gapped(self, text: str) -> str:
        return self._pattern.sub(GAP, text) if self.may_be_in(text) else text


def _pattern_for(sentence: str, is_unmistakable: bool, as_clause: bool) -> str:
    start = _WORD_START if sentence[0].isascii() and sentence[0].isalnum() else ""
    if as_clause and not is_unmistakable and not _OF_THE_SPEAKER.match(sentence):
        start = _CLAUSE_START
    end = _WORD_END if sentence[-1].isascii() else ""
    body = "".join(map(_any_spelling, _RESPELT.split(" ".join(sentence.split()))))
    return start + body + (end if is_unmistakable else _CLAUSE_END)


def _any_spelling(words: str) -> str:
    respelt = (each.pattern.removeprefix(r"\b") for each in _SPELLINGS if each.fullmatch(words))
    return next(respelt, None) or _SPACE.join(map(re.escape, words.split(" ")))
