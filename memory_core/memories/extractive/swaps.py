"""Corrections that give only the word to put right: "I meant walnuts, not peanuts"."""

import re
from typing import NamedTuple

from foundation.text.terms import terms
from memory_core.memories.extractive.wording import plain

_RIGHT = r"(?P<right>(?!(?:i|my|we|it|that|to|for|in|on|at|you|just|really)\b)[^,;，。！]{1,40}?)"
_WRONG = r"(?P<wrong>[^,;，。！]{1,40}?)"
_MEANT = r"(?:i meant?(?: to (?:say|write|type))?|make that|(?:it|that) should (?:be|say|have been))"
_FORMS = [
    re.compile(rf"(?:{form})[.!。！]*", re.IGNORECASE)
    for form in (
        rf"(?:(?:{_MEANT}|it is|its|that's|it was)(?: actually)? )?{_RIGHT},? (?:not|instead of) {_WRONG}",
        rf"(?:it is )?not {_WRONG}(?:[,;] (?:{_MEANT} |it is |but )?| but | {_MEANT} ){_RIGHT}",
        rf"i (?:said|wrote|typed) {_WRONG},? (?:but )?(?:i )?meant {_RIGHT}",
        rf"i meant(?: to (?:say|write|type))? (?!(?:\w+ly|well|no|every|what)\b){_RIGHT}",
        rf"(?:我说的|我是说|应该)?是{_RIGHT}[，,]?而?不是{_WRONG}",
        rf"不是{_WRONG}[，,]?而?是{_RIGHT}",
    )
]
_OWNS_A_SLIP = re.compile(r"\bmeant?\b|\bmake that\b|\bshould\b|^correction|不是", re.IGNORECASE)
_APOLOGY = re.compile(r"(?:oh\W+)?(?:sorry|oops|no|wait|actually)\b", re.IGNORECASE)
_NO_VALUE = re.compile(
    r"\b(?:bad|good|great|sure|today|tonight|yet|much|thanks|please|\w+ly)\b", re.IGNORECASE
)
_MOST_WORDS = 3


class Swap(NamedTuple):
    right: str
    wrong: str
    """Blank where it is left unsaid."""

    def is_in(self, text: str) -> bool:
        return self.applied_to(text) != text

    def applied_to(self, text: str) -> str:
        pattern = rf"(?<![a-z0-9]){re.escape(self.wrong.removesuffix('s'))}s?(?![a-z0-9])"
        return re.sub(pattern, lambda _: self.right, text, flags=re.IGNORECASE) if self.wrong else text


def swap_of(text: str) -> Swap | None:
    body = plain(text)
    for match in filter(None, (form.fullmatch(body) for form in _FORMS)):
        swap = Swap(match["right"], match.groupdict().get("wrong", ""))
        is_short = all(len(each.split()) <= _MOST_WORDS for each in swap)
        if is_short and all(terms(each) for each in swap if each) and _is_a_correction(text, swap):
            return swap
    return None


def _is_a_correction(text: str, swap: Swap) -> bool:
    """ "Not bad, thanks" has the form of one, and "Tea, not coffee" may answer a question."""
    if _OWNS_A_SLIP.search(text):
        return True
    are_names = text.startswith(("Not ", "It")) and all(each[:1].isupper() for each in swap)
    is_brief = all(len(each.split()) < _MOST_WORDS and not _NO_VALUE.search(each) for each in swap)
    return is_brief and (are_names or _APOLOGY.match(text) is not None)
