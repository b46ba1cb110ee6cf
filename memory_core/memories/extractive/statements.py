"""Finds the durable statements in what a person wrote."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from foundation.text.gaps import GAP_WITH_ITS_STOP
from foundation.text.sentences import sentence_spans
from memory_core.memories.extractive import chinese, english
from memory_core.memories.extractive.claims import claim_of
from memory_core.memories.extractive.fields import PROFILE_FIELDS
from memory_core.memories.extractive.figures import corrects_a_figure
from memory_core.memories.extractive.kinds import EPISODE, FACT
from memory_core.memories.extractive.swaps import Swap, swap_of
from memory_core.memories.extractive.vocabulary import CHINESE_PLACES

LONGEST_STATEMENT = 500

Span = tuple[int, int]


class Statement(NamedTuple):
    start: int
    end: int
    kind: str


_HAN = re.compile(r"[\u3400-\u9fff]")
# Code, quoted lines and tagged blocks are pasted, not said. A recalled block is one of them.
_PASTED = re.compile(
    r"```(?s:.*?)(?:```|\Z)|^[ \t]*>.*$|<(?P<tag>[A-Za-z][\w-]{0,40})(?: [^<>\n]{0,200})?>(?s:.*?)(?:</"
    r"(?P=tag)>|\Z)",
    re.MULTILINE,
)
_QUOTED = re.compile(r'"[^"\n]{1,600}"|“[^“”\n]{1,600}”|「[^「」\n]{1,600}」')
_QUESTION = re.compile(r"[?？][\"'”’)]*$|[吗呢][。！]?$|^我[^，]{0,12}(?:什么|哪里|哪儿)[^，都也]{0,4}$")
_ASKING = re.compile(
    r"(?:[,;:—–]| -|，) ?(?:(?:so|and|but) )?(?:(?:can|could|would|will|do|does|did|is|are|should|what|which"
    r"|where|when"
    r"|how|why|who|any|please)\b|你|您|请|能|可以|有没有|有什么|有哪)",
    re.IGNORECASE,
)
_JOINT = re.compile(
    r"(?:,? (?:and|but)|[,;]) (?=i\b|my )|,? and (?=(?:work (?:at|for|as)|live in) )|[，；,](?:但是?|而且)?"
    rf"(?=我|住在(?:{CHINESE_PLACES})(?:[。！，]|$))",
    re.IGNORECASE,
)
# What forgetting a sentence's last clause leaves behind.
_DANGLING = re.compile(rf"(?:,? (?:and|but) |[,;] |[，；]){GAP_WITH_ITS_STOP}\Z")
# How memories are worded when they are served, and not how people speak of themselves.
_OF_THE_USER = re.compile(r"(?:the )?user|用户", re.IGNORECASE)
# In "My wife and I have two children", "and" joins people, not clauses.
_COMPANION = re.compile(r"(?:my \w+|\w+) and i\b", re.IGNORECASE)
_LEANS_BACK = re.compile(
    r"\b(?:it|them|that|there|they|he|she|him|her)\b|\ballergic\W*$|[它他她那这]", re.IGNORECASE
)


def durable_statements(text: str, *, for_group: bool = False) -> list[Statement]:
    """Spans of the text, in order. `for_group`: what "we" do is kept too."""
    own = own_words(text)
    # Whoever is quoted, their "I" is not the speaker's.
    unquoted = _QUOTED.sub(lambda match: "_" * len(match[0]), own)
    found = []
    for sentence in sentence_spans(unquoted):
        start, end = _without_question(unquoted, sentence)
        if dangling := _DANGLING.search(unquoted, max(start, end - 20), end):
            end = dangling.start()
        if 0 < end - start <= LONGEST_STATEMENT and is_meant(unquoted[start:end]):
            for first, last in _clauses(unquoted, start, end):
                if kind := _kind(unquoted[first:last], for_group):
                    found.append(Statement(first, last, kind))
    return found


def own_words(text: str) -> str:
    """The text with what was pasted into it blanked out, so that every offset holds."""
    return _PASTED.sub(lambda match: "\n" * len(match[0]), text)


def is_meant(sentence: str) -> bool:
    return english.is_meant(sentence) and chinese.is_meant(sentence)


def slip_in(statement: str) -> Swap | None:
    """The correction, if the statement means nothing without what it corrects."""
    swap = swap_of(statement)
    return None if swap is None or _kind_by_grammar(statement, for_group=False) else swap


def _kind_by_grammar(sentence: str, for_group: bool) -> str | None:
    kind = chinese.kind_of(sentence, for_group=for_group) if _HAN.search(sentence) else None
    return kind or english.kind_of(sentence, for_group=for_group)


def _kind(sentence: str, for_group: bool) -> str | None:
    kind = _kind_by_grammar(sentence, for_group)
    if kind not in {None, EPISODE}:
        return kind
    # "I moved to Rome" tells of an event, and of where the speaker now lives.
    claim = None if _OF_THE_USER.match(sentence) else claim_of(sentence)
    if claim and claim.slot in PROFILE_FIELDS and claim.verb is None:
        return FACT
    if claim and claim.is_change and not claim.who and not english.is_of_the_moment(claim.verb):
        return FACT
    return kind or (FACT if corrects_a_figure(sentence) or swap_of(sentence) else None)


def _without_question(text: str, sentence: Span) -> Span:
    """Of "I'm vegan, what can I cook?", the part that tells; nothing of a plain question."""
    start, end = sentence
    if not _QUESTION.search(text[start:end]):
        return sentence
    asking = _ASKING.search(text, start, end)
    tells = asking and not _ASKING.match(f", {text[start : start + 12]}")
    return start, asking.start() if asking and tells else start


def _stands_alone(clause: str) -> bool:
    claim = claim_of(clause)
    return bool(claim and claim.is_whole and _kind(clause, for_group=False) not in {None, EPISODE})


def _clauses(text: str, start: int, end: int) -> Iterator[Span]:
    """Splits "I live in Oslo and work at Acme", so that either half can be replaced alone."""
    joints = [
        joint for joint in _JOINT.finditer(text, start, end) if not _LEANS_BACK.search(text, joint.end(), end)
    ]
    spans = list(zip([start, *(j.end() for j in joints)], [*(j.start() for j in joints), end], strict=True))
    if (
        joints
        and not _COMPANION.match(text, start)
        and not slip_in(text[start:end])
        and any(_stands_alone(text[first:last]) for first, last in spans)
    ):
        yield from spans
    else:
        yield start, end
