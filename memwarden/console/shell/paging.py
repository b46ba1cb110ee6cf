"""Paging that never counts, so a page of a huge table costs what a page of a small one does."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

PAGE = "p"
ROWS = 25
LAST_PAGE = 100_000


@dataclass(frozen=True)
class Sheet:
    rows: list[Any]
    number: int
    has_next: bool


def paged(request: HttpRequest, ordered: Any, size: int = ROWS) -> Sheet:
    """One page of a queryset or list. Show its links with `{% pager sheet %}`."""
    asked = request.GET.get(PAGE, "")[:9]
    number = min(max(int(asked), 1), LAST_PAGE) if asked.isdecimal() else 1
    rows = list(ordered[(number - 1) * size : number * size + 1])
    return Sheet(rows[:size], number, len(rows) > size)
