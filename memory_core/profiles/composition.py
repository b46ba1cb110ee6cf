"""A profile's text: the engine's part made safe, and then the system's own navigation."""

import re
from collections.abc import Sequence

from memory_core.topics.protocol import MOST_TOPICS
from memory_core.topics.statements import clip, is_chinese

LONGEST_PROFILE = 2000

_NAVIGATION = re.compile(
    r"(?:(?:topic|scene)s? (?:navigation|index|list)|navigation|topics"
    r"|(?:话题|主题|场景)(?:导航|索引|列表)|导航)"
    r"(?: ?[(（].*[)）])?",
    re.I,
)
_HEADING = re.compile(r" {0,3}(?:(#{1,6})\s*(.{1,100})|\*\*(.{1,100})\*\*[:：]?|(.{1,100})[:：])\s*")
_DECORATION = re.compile(r"^[\W_]+|[\s*_:：#]+$")
_BELOW_ANY_HEADING = 7


def without_navigation(text: str) -> str:
    """Drops each section that is headed as a navigation, down to the next heading of its rank."""
    kept, dropping_below = [], 0
    for line in text.splitlines():
        if heading := _HEADING.fullmatch(line):
            rank = len(heading[1] or "") or _BELOW_ANY_HEADING
            if rank <= dropping_below:
                dropping_below = 0
            name = _DECORATION.sub("", heading[2] or heading[3] or heading[4])
            if not dropping_below and _NAVIGATION.fullmatch(name):
                dropping_below = rank
        if not dropping_below:
            kept.append(line)
    return "\n".join(kept).strip().removesuffix("---").strip()


def escape_markup(text: str) -> str:
    """No tag, link or image survives. Escaping twice changes nothing, so a version can be built upon."""
    return text.replace("<", "&lt;").replace(">", "&gt;").replace("](", "]\\(")


def navigation(titles: Sequence[str]) -> str:
    """Escaping lengthens a title, so the whole is held to a third of the profile."""
    shown = list(dict.fromkeys(titles))[:MOST_TOPICS]
    if not shown:
        return ""
    heading = "## 话题导航" if is_chinese("".join(shown)) else "## Topics"
    return "\n\n" + clip(
        "\n".join([heading, *(f"- {escape_markup(t)}" for t in shown)]), LONGEST_PROFILE // 3
    )


def room_beside(titles: Sequence[str]) -> int:
    return LONGEST_PROFILE - len(navigation(titles))


def compose(body: str, titles: Sequence[str]) -> str:
    return clip(escape_markup(body), room_beside(titles)) + navigation(titles)
