"""Finds where else a memory was said: by the subject again, or by the agent back to them."""

import re
from collections.abc import Iterator

from foundation.text.copies import Copies
from foundation.text.sentences import sentence_spans
from foundation.text.terms import STOP_CHARACTERS, terms, words
from memory_core.memories.extractive.claims import claim_of
from memory_core.memories.extractive.statements import Span, durable_statements
from memory_core.memories.extractive.wording import wording_of
from memory_core.memories.models import Memory

_ADDRESSES_THEM = re.compile(r"\b(?:you|your|noted|user)\b|[你您]|用户", re.IGNORECASE)
_SUBJECT_TERMS = frozenset(["user", "用", "户", "用户"])
# Stemming rewrites a word's end, as in "allergy" and "allergi".
_UNSTABLE_ENDING = 1


class Restatements:
    def __init__(self, memory: Memory, said: list[str]) -> None:
        """`said` holds the words that the memory came from."""
        self._texts = [text for text in {memory.text, *said} if text.strip()]
        self._wordings = set(map(wording_of, self._texts))
        self._claim = claim_of(memory.text)
        self._terms = {t for t in terms(memory.text) if STOP_CHARACTERS.isdisjoint(t)} - _SUBJECT_TERMS
        self._copies = Copies(text for text in self._texts if len(terms(text)) > 1 or self._claim)
        self._telling = self._terms
        if self._claim and self._claim.value:
            self._telling = {*self._claim.value, *self._terms.intersection(self._claim.limits)}
        telling = sorted(self._telling, key=len)[-1:]
        self._clues = {max(words(text), key=len, default=text).casefold() for text in self._texts}
        self._clues |= {term[:-_UNSTABLE_ENDING] or term for term in telling}

    def may_be_in(self, text: str) -> bool:
        """Quick, where `spans_in` parses every sentence."""
        folded = text.casefold()
        return any(clue in folded for clue in self._clues) or self._copies.may_be_in(text)

    def spans_in(self, text: str, *, by_agent: bool) -> list[Span]:
        sentences = (
            span for span in sentence_spans(text) if wording_of(text[slice(*span)]) in self._wordings
        )
        reworded = self._echoes(text) if by_agent else self._repeats(text)
        return [*sentences, *self._copies.spans_in(text), *reworded]

    def mentions_in_reply(self, text: str) -> list[Span]:
        """In the agent's very answer to it, one shared word is enough: "What a lovely name, Quennell!"."""
        return [at for at in sentence_spans(text) if not self._telling.isdisjoint(terms(text[slice(*at)]))]

    def _repeats(self, text: str) -> Iterator[Span]:
        for start, end, _kind in durable_statements(text):
            claim = claim_of(text[start:end])
            if wording_of(text[start:end]) in self._wordings or (
                claim and self._claim and claim.agrees_with(self._claim) and claim.is_whole
            ):
                yield start, end

    def _echoes(self, text: str) -> Iterator[Span]:
        """Sentences that tell it back to the subject, such as "Since you are allergic to peanuts, …"."""
        is_named = self._claim and self._claim.key in {"name", "home", "employer"}
        telling = self._telling if is_named else self._terms
        for start, end in sentence_spans(text):
            sentence = text[start:end]
            if telling and _ADDRESSES_THEM.search(sentence) and telling <= set(terms(sentence)):
                yield start, end
