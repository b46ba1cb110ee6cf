"""Calendar dates named in a query, in English, Chinese and ISO form."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
# Most exact first. A month alone needs a word before it, or "May I" and "march on" would be dates.
_WRITTEN = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-/](?P<month>\d{{1,2}})[-/](?P<day>\d{{1,2}})",
        rf"(?:{_YEAR}年)?(?P<month>\d{{1,2}})月(?:(?P<day>\d{{1,2}})[日号])?",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"\b(?:in|of|during|since|last|this|early|late|mid|between|and)[ -]{_MONTH}",
        rf"(?<!\d){_YEAR}",
    )
]
_MAY_BE_WRITTEN = re.compile("|".join([r"\d", *_MONTHS]))
# The first and last day meant, counted back from today; loose, because people are.
_DAYS_BACK = {
    "today": (0, 0),
    "this morning": (0, 0),
    "last night": (1, 0),
    "yesterday": (1, 1),
    "this week": (6, 0),
    "last week": (13, 1),
    "this month": (30, 0),
    "last month": (61, 1),
    "今天": (0, 0),
    "昨天": (1, 1),
    "前天": (2, 2),
    "这周": (6, 0),
    "上周": (13, 1),
    "上个月": (61, 1),
}
_RELATIVE = re.compile("|".join(_DAYS_BACK))
_LEAP_YEAR = 2000
_MOST_PERIODS = 4


@dataclass(frozen=True)
class Period:
    """Both days are included. A period that names no year is `yearly`, and is written in a leap year."""

    first: date
    last: date
    yearly: bool = False


def named_periods(text: str, today: date | None) -> list[Period]:
    """The first few days, months and years named; given `today`, "yesterday" and the like too."""
    rest = text.lower()
    periods = []
    for pattern in _WRITTEN if _MAY_BE_WRITTEN.search(rest) else ():
        rest, found = _take(pattern, rest)
        periods += found
    if today:
        spans = (_DAYS_BACK[phrase] for phrase in _RELATIVE.findall(rest))
        periods += [Period(today - timedelta(first), today - timedelta(last)) for first, last in spans]
    return periods[:_MOST_PERIODS]


def _take(pattern: re.Pattern[str], text: str) -> tuple[str, list[Period]]:
    """Removes what matched, so that a looser pattern does not read it again."""
    periods = [_period(match.groupdict()) for match in pattern.finditer(text)]
    return (pattern.sub(" ", text) if periods else text), [period for period in periods if period]


def _period(parts: dict[str, str | None]) -> Period | None:
    written_year, written_month, day = parts.get("year"), parts.get("month"), parts.get("day")
    year = int(written_year or _LEAP_YEAR)
    if written_month is None:
        return Period(date(year, 1, 1), date(year, 12, 31))
    month = int(written_month) if written_month.isdigit() else _MONTHS.index(written_month[:3]) + 1
    try:
        first, last = (int(day), int(day)) if day else (1, calendar.monthrange(year, month)[1])
        return Period(date(year, month, first), date(year, month, last), yearly=written_year is None)
    except ValueError:
        return None
