"""Reads a query: its terms, whom and when it asks about, and what kind of answer it wants."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from foundation.text.dates import Period, named_periods
from foundation.text.terms import STOP_CHARACTERS, UNSPACED, terms
from memory_core.search.analysis import hash_speaker, hash_terms

# A long query is a pasted text with the request at its head or its tail.
_END_CHARACTERS = 1000

_WANTS_TIME = re.compile(
    r"\b(?:when|how long|(?:what|which) (?:year|month|day|date|time)|how many (?:days|weeks|months|years)"
    r"|first|before|after)\b|什么时候|哪天|多久"
)
_WANTS_NUMBER = re.compile(r"\bhow (?:many|much|often|old)\b|多少|几")
_WANTS_NAME = re.compile(r"\b(?:where|which|who|name|named|called)\b|名字|哪|谁")
_WANTS_ADVICE = re.compile(
    r"\b(?:recommend\w*|suggest\w*|advice|tips|ideas|help me|best|(?:should|can|could) i|how do i"
    r"|(?:can|could|would) you)\b|^(?:plan|book|find|order|pick|choose|give me)\b|推荐|建议"
)
_WANTS_ASSISTANT = re.compile(
    r"\b(?:you (?:\w+[^e\W]ed|said|told|gave|wrote|made)|did you|remind me|we (?:discussed|talked)"
    r"|(?:previous|last|earlier) (?:chat|conversation)|(?:the )?assistant)\b"
    r"|(?<![和跟给对向与诉])你(?:(?:曾经?|之前|上次|当时)(?:给|告诉|推荐|建议|说|提|教|[和跟向]我)|.{1,5}过)"
)
_LOOKS_BACK = re.compile(
    r"\b(?:did|was|were|had|said|told|happened|mentioned|discussed|talked|yesterday|last)\b|[了过曾昨]|上周"
)
_ASKING_TERMS = frozenset(terms("recommend suggest suggestion advice tips ideas help best good please"))
_STOP_CHARACTER = f"[{''.join(STOP_CHARACTERS)}]"
_INSIDE_A_WORD = re.compile(f"(?<!{_STOP_CHARACTER})[{UNSPACED}](?!{_STOP_CHARACTER})")
_POSSIBLE_NAME = re.compile(rf"([^\W\d_{UNSPACED}]+)(['’]s\b)?")
_POSSIBLE_UNSPACED_NAME = re.compile(rf"(?=([{UNSPACED}]{{2}})([{UNSPACED}]?))")


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    """What to embed: a named speaker becomes "I", as they would have put it themselves."""
    terms: bytes
    firm_terms: int
    """How many, from the first, show relevance alone; the rest are characters from inside Chinese words."""
    speakers: list[int]
    """In the order named."""
    speaker_terms: bytes
    periods: list[Period]
    wants_time: bool
    wants_number: bool
    wants_name: bool
    wants_assistant: bool
    """It asks what the assistant once said."""
    wants_advice: bool
    """It is a request, which a preference should shape, and not a question about the past."""


def read_question(query: str, speakers: Collection[int], today: date) -> Question:
    query = _ends(query)
    text, names = _in_first_person(query, speakers)
    lowered = query.lower()
    wants_assistant = bool(_WANTS_ASSISTANT.search(lowered))
    wants_advice = not (wants_assistant or names) and bool(_WANTS_ADVICE.search(lowered))
    # "What should I cook today?" does not ask what was said today.
    if _LOOKS_BACK.search(lowered):
        periods = named_periods(query, today)
    else:
        periods = [] if wants_advice else named_periods(query, None)
    found = list(dict.fromkeys(terms(text)))
    if wants_advice:
        found = [term for term in found if term not in _ASKING_TERMS] or found
    inside_words = set(_INSIDE_A_WORD.findall(text))
    firm = [term for term in found if term not in inside_words]
    return Question(
        text=text,
        terms=hash_terms(firm + [term for term in found if term in inside_words]),
        firm_terms=len(firm),
        speakers=[hash_speaker(name) for name in names],
        speaker_terms=hash_terms(dict.fromkeys(terms(" ".join(names)))),
        periods=periods,
        wants_time=bool(_WANTS_TIME.search(lowered)),
        wants_number=bool(_WANTS_NUMBER.search(lowered)),
        wants_name=bool(_WANTS_NAME.search(lowered)),
        wants_assistant=wants_assistant,
        wants_advice=wants_advice,
    )


def text_to_embed(query: str, speakers: Collection[int]) -> str:
    """The question's `text` alone."""
    return _in_first_person(_ends(query), speakers)[0]


def _ends(query: str) -> str:
    if len(query) <= 2 * _END_CHARACTERS:
        return query
    return f"{query[:_END_CHARACTERS]} {query[-_END_CHARACTERS:]}"


def _in_first_person(query: str, speakers: Collection[int]) -> tuple[str, list[str]]:
    if not speakers:
        return query, []
    names = []
    uses_capitals = not query.islower()

    def replace(match: re.Match[str]) -> str:
        word = match[1]
        # Neither "mark the date" nor "Will it rain?" names a speaker.
        if (uses_capitals and word.islower()) or hash_speaker(word) not in speakers or not terms(word):
            return match[0]
        names.append(word)
        return "my" if match[2] else "I"

    text = _POSSIBLE_NAME.sub(replace, query)
    for two, third in _POSSIBLE_UNSPACED_NAME.findall(query):
        if name := next((name for name in (two + third, two) if hash_speaker(name) in speakers), None):
            names.append(name)
            text = text.replace(name, "我")
    return text if terms(text) else query, names
