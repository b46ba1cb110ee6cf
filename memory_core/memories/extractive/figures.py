"""Numbers, months and weekdays, and the statements that correct them."""

import re

from foundation.text.terms import terms

FIGURE = re.compile(
    r"\d+(?:[.:,]\d+)*|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|january|february|march|april"
    r"|(?-i:May)"
    r"|june|july|august|september|october|november|december|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.IGNORECASE,
)
BECAME = re.compile(
    r"\b(?:(?:has|have|got|was|been|just) )*(?:changed|rescheduled|postponed|moved|increased|dropped|rose"
    r"|risen"
    r"|(?:went|gone) (?:up|down)) to\b",
    re.IGNORECASE,
)
_CORRECTING = re.compile(
    r"^(?:(?:oh|and|sorry),? )*(?:actually|correction|update|sorry|i meant|make that|scratch that)\b"
    rf"|\b(?:is|are) (?:now|actually)\b|{BECAME.pattern}|, not \W?\d|更正|说错了|[改涨降][成为到]",
    re.IGNORECASE,
)


def corrects_a_figure(text: str) -> bool:
    return _CORRECTING.search(text) is not None and FIGURE.search(text) is not None


def may_correct(new: str, old: str) -> bool:
    """Whether `new` gives another figure for something that `old` speaks of. It is never certain."""
    about = set(terms(_CORRECTING.sub(" ", FIGURE.sub(" ", new))))
    shared = about & set(terms(old))
    old_figures = _figures(old)
    return bool(old_figures and _figures(new) != old_figures and shared) and 3 * len(shared) >= len(about)


def _figures(text: str) -> frozenset[str]:
    return frozenset(figure.lower() for figure in FIGURE.findall(text))
