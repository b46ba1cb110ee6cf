"""Times as files spell them. Pure."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from dateutil import parser
from django.utils.translation import gettext as _

_DAY_AND_MONTH = re.compile(r"\s*(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b")
_CHINESE_DATE = re.compile(r"(\d{4})年(\d{1,2})月(\d{1,2})日")
_UNIX_TIME = re.compile(r"\d{9,13}(\.\d+)?")
_MILLISECONDS_FROM = 10**11
# Two defaults that differ in every part show whether the text gave a whole date.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001


def day_comes_first(values: Iterable[Any]) -> bool | None:
    """How one file writes dates such as 01/02/2024, if its other dates show that."""
    first = second = False
    for value in values:
        if match := _DAY_AND_MONTH.match(str(value)):
            first |= int(match[1]) > 12 or match[2] == "."
            second |= int(match[3]) > 12
    return None if first == second else first


def iso_time(value: Any, day_first: bool | None) -> str:
    """Raises a ValueError that says how to put it right."""
    text = _CHINESE_DATE.sub(r"\1-\2-\3 ", str(value).strip())
    if _UNIX_TIME.fullmatch(text):
        seconds = float(text) / (1000 if float(text) > _MILLISECONDS_FROM else 1)
        return datetime.fromtimestamp(seconds, UTC).isoformat()
    with suppress(ValueError):
        return datetime.fromisoformat(text).isoformat()
    numeric = _DAY_AND_MONTH.match(text)
    if numeric and day_first is None and int(numeric[1]) != int(numeric[3]):
        raise ValueError(_("“%s” could have its day or its month first. Write it as YYYY-MM-DD.") % text[:40])
    with suppress(ValueError, OverflowError):
        one, other = (
            parser.parse(
                text[:80], default=default, dayfirst=bool(numeric and day_first), tzinfos=_known_zone
            )
            for default in _DEFAULTS
        )
        if one == other:
            return one.isoformat()
    raise ValueError(
        _("“%s” is not a whole date. Write it as YYYY-MM-DD, with any time and offset.") % text[:40]
    )


def _known_zone(name: str | None, offset: int | None) -> Any:
    if name and offset is None:  # CST is three different zones.
        raise ValueError(name)
    return offset
