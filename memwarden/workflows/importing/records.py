"""A file's records, each with its place and with field names in one spelling. Pure."""

import csv
import io
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from foundation.errors import Invalid
from foundation.text.json_strings import map_strings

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
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_STARTS_AS_JSON = re.compile(r"\s*(\{|\[\s*[\[{\]])")


class Record(NamedTuple):
    place: str
    fields: dict[str, Any]


def refuse(place: str, detail: str) -> Invalid:
    return Invalid(f"{place}: {detail}", field="file")


def read_records(text: str) -> Iterator[Record]:
    text = text.replace("\0", "")
    return _from_json(text) if _STARTS_AS_JSON.match(text) else _from_csv(text)


def respelled(fields: dict[str, Any]) -> dict[str, Any]:
    """Without the empty ones. Where two spellings meet, our own wins."""
    named = {_spelled(key): value for key, value in fields.items() if value is not None}
    return {_NAMES[key]: value for key, value in named.items() if key in _NAMES} | {
        key: value for key, value in named.items() if key not in _NAMES
    }


def _spelled(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _line(number: int) -> str:
    return _("Line %d") % number


def _from_json(text: str) -> Iterator[Record]:
    """One document, or any number of them one after another, which covers JSON Lines."""
    decoder, end, line = json.JSONDecoder(), 0, 1
    while (start := _BETWEEN_VALUES.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", end, start)
        try:
            value, end = decoder.raw_decode(text, start)
            value = map_strings(value, _storable) if "\\u" in text[start:end] else value
        except json.JSONDecodeError as error:
            raise refuse(_line(error.lineno), _("This is not JSON (%s).") % error.msg) from None
        except (RecursionError, ValueError):
            raise refuse(_line(line), _("This is nested too deeply, or has too long a number.")) from None
        yield from _unwrapped(_line(line), value)
        line += text.count("\n", start, end)


def _storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()


def _unwrapped(place: str, value: Any) -> Iterator[Record]:
    if isinstance(value, dict):
        fields = respelled(value)
        lists = [fields[key] for key in ("results", "data", "conversations", "memories") if key in fields]
        if not lists or not isinstance(lists[0], list) or "messages" in fields:
            yield Record(place, fields)
            return
        value = lists[0]
    if not isinstance(value, list):
        raise refuse(place, _("Expected an object or a list."))
    for number, item in enumerate(value, 1):
        within = _("%(place)s, item %(number)d") % {"place": place, "number": number}
        if not isinstance(item, dict | list):
            raise refuse(within, _("Expected an object or a list."))
        yield Record(within, respelled(item) if isinstance(item, dict) else {"messages": item})


def _from_csv(text: str) -> Iterator[Record]:
    csv.field_size_limit(2**24)
    for separator in _SEPARATORS:
        # Spreadsheets write a title row's quotes as they please, so strictness starts at the header.
        lines = io.StringIO(text, newline="")
        for number in range(1, _MOST_TITLE_ROWS + 2):
            cells = next(csv.reader([lines.readline()], delimiter=separator, skipinitialspace=True), [])
            names = [_NAMES.get(_spelled(cell), _spelled(cell)) for cell in cells]
            if any(needed <= set(names) for needed in _HEADERS):
                return _rows(lines, separator, cells, number)
    raise Invalid(
        _("This is neither JSON nor a table with an `actor` and a `draft`, or a `role` and `content`."),
        field="file",
    )


def _rows(lines: io.StringIO, separator: str, header: list[str], header_line: int) -> Iterator[Record]:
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
