"""The dated lines that the built-in engine writes topics and profiles in, and fitting text to a limit."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from foundation.text.sentences import sentence_spans

LONGEST_STATEMENT = 400

_DATED = re.compile(r"- (.+) \((\d{4}-\d\d-\d\d)\)")
_BULLET = re.compile(r"^[-*•] +")
_HAN = re.compile(r"[\u3400-\u9fff]")


class Weight(NamedTuple):
    """What a line does not say of its memory."""

    importance: float = 0.5
    timestamp: float = 0


@dataclass(frozen=True)
class Statement:
    text: str
    day: str = ""

    @property
    def line(self) -> str:
        return f"- {self.text} ({self.day})" if self.day else f"- {self.text}"


def read_statements(note: str) -> list[Statement]:
    """Prose, which a model may have left, is read as undated sentences. Headings are passed over."""
    found = []
    for line in note.splitlines():
        if dated := _DATED.fullmatch(line):
            found.append(Statement(*dated.groups()))
        elif not line.startswith("#"):
            prose = _BULLET.sub("", line.strip())
            found += [Statement(as_statement(prose[start:end])) for start, end in sentence_spans(prose)]
    return found


def write_statements(statements: Iterable[Statement], weights: Mapping[str, Weight]) -> str:
    """Newest first, so that of two that disagree the current one is read first."""
    return "\n".join(s.line for s in sorted(statements, key=lambda s: recency(s, weights), reverse=True))


def recency(statement: Statement, weights: Mapping[str, Weight]) -> tuple[str, float]:
    return statement.day, weights.get(statement.text, Weight()).timestamp


def distinct(statements: Iterable[Statement]) -> list[Statement]:
    """Of those that say the same, the first."""
    by_wording: dict[str, Statement] = {}
    for statement in statements:
        by_wording.setdefault(statement.text.casefold().rstrip(".。!！"), statement)
    return list(by_wording.values())


def fitting(best_first: Iterable[Statement], room: int) -> list[Statement]:
    kept = []
    for statement in best_first:
        if len(statement.line) < room:
            kept.append(statement)
            room -= len(statement.line) + 1
    return kept


def as_statement(text: str) -> str:
    return clip(" ".join(text.split()), LONGEST_STATEMENT)


def clip(text: str, limit: int) -> str:
    """Ends at a line or a sentence where that keeps half of the room, else with an ellipsis."""
    if len(text) <= limit:
        return text
    head = text[: limit + 1]
    sentence_end = max((end for _, end in sentence_spans(head) if end <= limit), default=0)
    for end in (head.rfind("\n"), sentence_end):
        if end >= limit // 2:
            return text[:end].rstrip()
    return text[: limit - 1].rstrip() + "…"


def is_chinese(text: str) -> bool:
    return 3 * len(_HAN.findall(text)) > sum(letter.isascii() and letter.isalpha() for letter in text)
