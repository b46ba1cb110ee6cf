"""A file's records, each with its place and with field names in one spelling. Pure."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TextIO

from django.utils.translation import gettext as _

from foundation.errors import Invalid
from memwarden.workflows.importing.json_cursor import JsonCursor, Unreadable

SPELLINGS = {
    "subject": ("user_id", "user", "subject_id", "customer", "customer_id"),
    "thread": ("thread_id", "conversation", "conversation_id", "session", "session_id"),
    "created_at": ("date", "time", "timestamp", "created", "datetime", "日期", "时间"),
    "actor": ("reviewer", "editor", "审核人", "编辑"),
    "draft": ("original", "before", "草稿", "原文"),
    "final": ("final_text", "edited", "after", "终稿", "定稿"),
    "comment": ("comments", "feedback", "note", "notes", "意见", "备注"),
    "verdict": ("decision",),
}
_NAMES = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}
_HEADERS = ({"actor", "draft"}, {"actor", "final"}, {"actor", "comment"}, {"role", "content"})
_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 20
_OPENING_CHARACTERS = 8192
_LISTS = ("results", "data", "conversations", "memories")
_STARTS_AS_JSON = re.compile(r"\s*(\{|\[\s*[\[{\]])")


class Record(NamedTuple):
    place: str
    fields: dict[str, Any]


def refuse(place: str, detail: str) -> Invalid:
    return Invalid(f"{place}: {detail}", field="file")


def read_records(file: TextIO) -> Iterator[Record]:
    """From its start. Holds one record at a time."""
    file.seek(0)
    is_json = _STARTS_AS_JSON.match(file.read(_OPENING_CHARACTERS).replace("\0", ""))
    file.seek(0)
    return _from_json(JsonCursor(file)) if is_json else _from_csv(file)


def respelled(fields: dict[str, Any]) -> dict[str, Any]:
    """Without the empty ones. Where two spellings meet, our own wins."""
    named = {_spelled(key): value for key, value in fields.items() if value is not None}
    return {_NAMES[key]: value for key, value in named.items() if key in _NAMES} | {
        key: value for key, value in named.items() if key not in _NAMES
    }


@lru_cache(maxsize=256)
def _spelled(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _line(number: int) -> str:
    return _("Line %d") % number


def _from_json(cursor: JsonCursor) -> Iterator[Record]:
    """One document, or any number of them one after another, which covers JSON Lines."""
    try:
        while mark := cursor.peek():
            if cursor.takes(","):
                continue
            place = _line(cursor.line)
            if mark == "[":
                yield from _listed(place, cursor.items())
            elif mark == "{" and cursor.is_at_long_value():
                yield from _from_long_object(place, cursor)
            else:
                yield from _unwrapped(place, cursor.value())
    except Unreadable as fault:
        raise refuse(_line(fault.line), fault.detail) from None


def _from_long_object(place: str, cursor: JsonCursor) -> Iterator[Record]:
    """A conversation is read whole, since its subject may come last; a wrapper's list is not."""
    fields: dict[str, Any] = {}
    is_wrapper = False
    for key in cursor.keys():  # noqa: SIM118
        may_wrap = _spelled(key) in _LISTS and not is_wrapper and "messages" not in respelled(fields)
        if may_wrap and cursor.peek() == "[" and cursor.is_at_long_value():
            is_wrapper = True
            yield from _listed(place, cursor.items())
        else:
            fields[key] = cursor.value()
    if not is_wrapper or respelled(fields).keys() & {"messages", *_LISTS}:
        yield from _unwrapped(place, fields)


def _unwrapped(place: str, value: Any) -> Iterable[Record]:
    if not isinstance(value, dict):
        raise refuse(place, _("Expected an object or a list."))
    fields = respelled(value)
    lists = [fields[key] for key in _LISTS if key in fields]
    if not lists or not isinstance(lists[0], list) or "messages" in fields:
        return [Record(place, fields)]
    return _listed(place, lists[0])


def _listed(place: str, items: Iterable[Any]) -> Iterator[Record]:
    for number, item in enumerate(items, 1):
        within = _("%(place)s, item %(number)d") % {"place": place, "number": number}
        if not isinstance(item, dict | list):
            raise refuse(within, _("Expected an object or a list."))
        yield Record(within, respelled(item) if isinstance(item, dict) else {"messages": item})


def _from_csv(file: TextIO) -> Iterator[Record]:
    csv.field_size_limit(2**24)
    for separator in _SEPARATORS:
        # Spreadsheets write a title row's quotes as they please, so strictness starts at the header.
        file.seek(0)
        lines = (line.replace("\0", "") for line in iter(file.readline, ""))
        for number in range(1, _MOST_TITLE_ROWS + 2):
            cells = next(csv.reader([next(lines, "")], delimiter=separator, skipinitialspace=True), [])
            names = [_NAMES.get(_spelled(cell), _spelled(cell)) for cell in cells]
            if any(needed <= set(names) for needed in _HEADERS):
                return _rows(lines, separator, cells, number)
    raise Invalid(
        _("This is neither JSON nor a table with an `actor` and a `draft`, or a `role` and `content`."),
        field="file",
    )


def _rows(lines: Iterator[str], separator: str, header: list[str], header_line: int) -> Iterator[Record]:
    if len(set(named := [_spelled(cell) for cell in header if _spelled(cell)])) < len(named):
        raise refuse(_line(header_line), _("Two columns have the same name."))
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        place = _line(header_line + rows.line_num + 1)
        try:
            cells = next(rows, None)
        except csv.Error:
            raise refuse(place, _("A quotation mark is not closed, or has text after it.")) from None
        if cells is None:
            return
        if any(cell.strip() for cell in cells[len(header) :]):
            raise refuse(
                place, _("There are more cells than columns. Quote text that has a separator in it.")
            )
        texts = [cell.replace("\r\n", "\n").strip() or None for cell in cells]
        if cells != header and any(texts):
            yield Record(place, respelled(dict(zip(header, texts, strict=False))))
