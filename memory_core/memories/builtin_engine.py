"""The `l1` stage with no language model: the subject's own durable statements, word for word."""

import re

from memory_core.memories.extractive.claims import claim_of
from memory_core.memories.extractive.dating import day_of_event
from memory_core.memories.extractive.kinds import EPISODE, FACT, PREFERENCE
from memory_core.memories.extractive.statements import Statement, durable_statements
from memory_core.memories.protocol import Conversation, Finding, Findings, Turn
from prompts_registry.steering import steer, subjects

_IMPORTANCE = {PREFERENCE: 0.7, FACT: 0.5, EPISODE: 0.3}
_OF_A_FIELD = 0.8
_IN_FOCUS = 0.9
_NARROWING = re.compile(r"\b(?:focus|only|concentrate)|只|仅|关注|聚焦|侧重", re.IGNORECASE)


def select(conversation: Conversation, focus: str) -> Findings:
    found = [
        _finding(turn, statement)
        for turn in conversation.messages
        if turn.role == "user"
        for statement in durable_statements(turn.text, for_group=conversation.team_practice)
    ]
    return Findings(memories=_steered(found, focus))


def _finding(turn: Turn, statement: Statement) -> Finding:
    text = turn.text[statement.start : statement.end]
    claim = claim_of(text)
    return Finding(
        message=turn.number,
        quote=text,
        text=text,
        kind=statement.kind,
        importance=_OF_A_FIELD if claim and claim.key else _IMPORTANCE[statement.kind],
        happened_on=day_of_event(text, turn.said.date()) if statement.kind == EPISODE else None,
    )


def _steered(found: list[Finding], focus: str) -> list[Finding]:
    """ "Focus on diet" keeps only that. A prompt about style, such as "be brief", keeps everything."""
    pulls = steer(focus, [finding.text for finding in found])
    narrows = bool(subjects(focus)[0]) and _NARROWING.search(focus) is not None
    return [
        finding.model_copy(update={"importance": _IN_FOCUS}) if pull > 0 else finding
        for finding, pull in zip(found, pulls, strict=True)
        if pull > 0 or (pull == 0 and not narrows)
    ]
