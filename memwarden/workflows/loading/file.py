"""An export read as a stream, so that memory does not grow with the file."""

from collections.abc import Iterator
from decimal import Decimal
from typing import IO, Any

import ijson

from foundation.errors import Invalid

Row = dict[str, Any]
_Events = Iterator[tuple[str, Any]]

NOT_AN_EXPORT = "The file is not an export of a subject or a tenant."


class ExportFile:
    """Keys that are asked for in the file's order take one pass; an earlier one starts another.

    Read a key's rows to their end before asking for the next key.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._keys: list[str] = []
        self._is_read_through = False
        self._rewind()

    def value(self, key: str) -> Any:
        """None where the key is missing."""
        return _built(self._events, *next(self._events)) if self._find(key) else None

    def rows(self, key: str) -> Iterator[Row]:
        if not self._find(key) or next(self._events)[0] != "start_array":
            raise Invalid(f"The export is damaged: it has no list of {key}.", field="file")
        for event, value in self._events:
            if event == "end_array":
                return
            yield _built(self._events, event, value)

    def all_keys(self) -> set[str]:
        """Also shows that the file is whole."""
        while not self._is_read_through and self._next_key() is not None:
            self._skip()
        return set(self._keys)

    def _rewind(self) -> None:
        self._file.seek(0)
        self._events: _Events = ijson.basic_parse(self._file)
        self._passed = 0
        if next(self._events)[0] != "start_map":
            raise Invalid(NOT_AN_EXPORT, field="file")

    def _find(self, key: str) -> bool:
        if key in self._keys[: self._passed]:
            self._rewind()
        while key in self._keys or not self._is_read_through:
            if (found := self._next_key()) in (key, None):
                return found is not None
            self._skip()
        return False

    def _next_key(self) -> str | None:
        event, key = next(self._events)
        if event == "end_map":
            next(self._events, None)  # The parser refuses whatever follows.
            self._is_read_through = True
            return None
        if self._passed == len(self._keys):
            if key in self._keys:
                raise Invalid("The export is damaged: it has a key twice.", field="file")
            self._keys.append(key)
        self._passed += 1
        return str(key)

    def _skip(self) -> None:
        depth = 0
        for event, _ in self._events:
            depth += event.startswith("start_") - event.startswith("end_")
            if not depth:
                return


def _built(events: _Events, event: str, value: Any) -> Any:
    if event == "start_map":
        built = {}
        for event, key in events:
            if event == "end_map":
                break
            built[key] = _built(events, *next(events))
        return built
    if event == "start_array":
        items = []
        for event, item in events:
            if event == "end_array":
                break
            items.append(_built(events, event, item))
        return items
    # The parser's own `use_float` refuses whole numbers of 64 bits.
    return float(value) if isinstance(value, Decimal) else value
