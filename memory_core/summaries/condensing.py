"""The `summary` stage: its protocol, and the engine that runs it when no language model is set."""

from collections import Counter
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BaseModel

from foundation.text.sentences import sentence_spans
from foundation.text.terms import terms
from memory_core.memories.extractive.statements import durable_statements, own_words
from memory_core.topics.statements import clip
from prompts_registry.steering import steer

LONGEST_SUMMARY = 1500

INSTRUCTIONS = f"""
Rewrite `summary` so that it also covers `messages`, the thread's new turns. Keep who said what, what was
decided and what is still open; drop what no longer matters. Use the conversation's language and at most
{LONGEST_SUMMARY} characters. Add nothing that was not said. Leave out balances, permissions and
order states.
"""

_BUILTIN_CHARACTERS = 700
_LONGEST_LINE = 240
# A message says its point early, and an assistant's goes on for long.
_SENTENCES_READ = {"user": 8, "assistant": 2}
_FEWEST_TERMS = 4
_FROM_ASSISTANT = 0.5


class Turn(BaseModel):
    role: str
    speaker: str
    said: date
    text: str


class ThreadSoFar(BaseModel):
    summary: str
    messages: list[Turn]


class Condensed(BaseModel):
    summary: Annotated[str, AfterValidator(lambda text: clip(text, LONGEST_SUMMARY))]


def condense(thread: ThreadSoFar, focus: str) -> Condensed:
    """Quotes the sentences that carry the thread's commonest terms, each term counting less once used."""
    weights = dict.fromkeys(thread.summary.splitlines(), 1.0)
    for turn in thread.messages:
        speaker = " ".join(turn.speaker.replace(":", " ").split()) or turn.role.capitalize()
        text = own_words(turn.text)
        for start, end in sentence_spans(text)[: _SENTENCES_READ[turn.role]]:
            if end - start <= _LONGEST_LINE and _says_something(text[start:end]):
                weights[f"{speaker}: {text[start:end]}"] = 1.0 if turn.role == "user" else _FROM_ASSISTANT
    lines = list(weights)
    for line, pull in zip(lines, steer(focus, lines), strict=True):
        weights[line] *= 0 if pull < 0 else 3 if pull > 0 else 1
    chosen = _choose({line: weight for line, weight in weights.items() if weight})
    return Condensed(summary="\n".join(line for line in lines if line in chosen))


def _says_something(sentence: str) -> bool:
    """Greetings and thanks are short, and so are some facts."""
    return len(terms(sentence)) >= _FEWEST_TERMS or bool(durable_statements(sentence))


def _choose(weights: dict[str, float]) -> set[str]:
    unused = {line: set(terms(line.partition(": ")[2])) for line in weights}
    worth = {
        term: count**0.5 for term, count in Counter(t for found in unused.values() for t in found).items()
    }
    chosen, room = set(), _BUILTIN_CHARACTERS
    while unused := {line: found for line, found in unused.items() if len(line) < room}:
        best = max(
            unused,
            key=lambda line: weights[line] * sum(map(worth.__getitem__, unused[line])) / len(line) ** 0.5,
        )
        chosen.add(best)
        room -= len(best) + 1
        for term in unused.pop(best):
            worth[term] /= 4
    return chosen
