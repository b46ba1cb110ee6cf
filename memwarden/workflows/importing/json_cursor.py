"""Reads JSON a value at a time, so that neither a file nor one long list in it is held whole. Pure.

ijson would do, but cannot say on which line a record or a fault stands.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from django.utils.translation import gettext as _

from foundation.text.json_strings import map_strings

WINDOW_CHARACTERS = 2**20
# A number, a literal or an escape that stops this near the window's end may go on beyond it.
_MARGIN = 16
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


class Unreadable(Exception):
    def __init__(self, line: int, detail: str) -> None:
        self.line, self.detail = line, detail


class JsonCursor:
    def __init__(self, file: TextIO) -> None:
        self.line = 1
        self._file, self._text, self._at, self._has_ended = file, "", 0, False

    def peek(self) -> str:
        """The next character that is not a space; none at the end."""
        while True:
            self._move_to(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._has_ended or len(self._text) - self._at >= WINDOW_CHARACTERS:
                return self._text[self._at : self._at + 1]
            self._read_on()

    def takes(self, mark: str) -> bool:
        if is_there := self.peek() == mark:
            self._at += 1
        return is_there

    def is_at_long_value(self) -> bool:
        """Or at a faulty one, which reading it in parts will report."""
        self.peek()
        if self._has_ended:
            return False
        try:
            _DECODER.raw_decode(self._text, self._at)
        except (RecursionError, ValueError):
            return True
        return False

    def value(self) -> Any:
        self.peek()
        while not (found := self._decoded()):
            self._read_on()
        value, end = found
        self._move_to(end)
        return value

    def items(self) -> Iterator[Any]:
        return (self.value() for _each in self._parts("[", "]"))

    def keys(self) -> Iterator[str]:
        """The caller reads each key's value."""
        for _each in self._parts("{", "}"):
            if self.peek() != '"':
                raise self._fault("Expecting property name enclosed in double quotes", self._at)
            key = self.value()
            self._expect(":")
            yield key

    def _parts(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        if not self.takes(closing):
            yield
            while not self.takes(closing):
                self._expect(",")
                yield

    def _expect(self, mark: str) -> None:
        if not self.takes(mark):
            raise self._fault(f"Expecting '{mark}' delimiter", self._at)

    def _decoded(self) -> tuple[Any, int] | None:
        """None where the window may have cut the value short."""
        safe = len(self._text) - (0 if self._has_ended else _MARGIN)
        try:
            value, end = _DECODER.raw_decode(self._text, self._at)
            if end > safe:
                return None
            return map_strings(value, _storable) if "\\u" in self._text[self._at : end] else value, end
        except json.JSONDecodeError as error:
            if not self._has_ended and (error.pos > safe or error.msg.startswith("Unterminated string")):
                return None
            raise self._fault(error.msg, error.pos) from None
        except (RecursionError, ValueError):
            raise Unreadable(self.line, _("This is nested too deeply, or has too long a number.")) from None

    def _fault(self, cause: str, at: int) -> Unreadable:
        return Unreadable(
            self.line + self._text.count("\n", self._at, at), _("This is not JSON (%s).") % cause
        )

    def _move_to(self, at: int) -> None:
        self.line += self._text.count("\n", self._at, at)
        self._at = at

    def _read_on(self) -> None:
        """Doubles what is held, so that a long value is not decoded more than a few times."""
        rest = self._text[self._at :]
        more = self._file.read(max(WINDOW_CHARACTERS, len(rest)))
        self._text, self._at, self._has_ended = rest + more.replace("\0", ""), 0, not more


def _storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()
