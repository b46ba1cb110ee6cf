"""A program that prints the text of the HTML or PDF on its standard input. It knows no Django.

A small file can expand without end, so this runs apart from the server, with little memory and time.
"""

import io
import re
import resource
import sys
from collections.abc import Iterable, Iterator
from enum import IntEnum
from html.parser import HTMLParser

MOST_CHARACTERS = 2_000_000
MOST_PAGES = 2000
MOST_TAGS = 500_000
MOST_MEMORY_BYTES = 512 * 2**20
MOST_CPU_SECONDS = {"html": 15, "pdf": 60}
# Ordinary pages compress to a tenth at best.
MOST_EXPANSION, ALWAYS_ALLOWED_BYTES = 50, 5_000_000

_UNSEEN = {"script", "style", "template", "noscript", "title", "svg"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_PARAGRAPHS = {"p", "div", "section", "article", "table", "ul", "ol", "pre", "blockquote", *_HEADINGS}
_LINE_BREAKS = dict.fromkeys(_PARAGRAPHS, 2) | dict.fromkeys(["li", "tr", "dt", "dd"], 1)


class Exit(IntEnum):
    DAMAGED = 10
    TOO_MANY_CHARACTERS = 11
    TOO_MANY_PAGES = 12
    TOO_COMPLEX = 13


class _PageText(HTMLParser):
    """Builds no tree, so depth costs nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._open = dict.fromkeys([*_UNSEEN, "pre"], 0)
        self._breaks_due = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._cross(tag, 1)
        if tag == "br":
            self._breaks_due += 1
        elif tag in _HEADINGS:
            self.handle_data(f"{'#' * int(tag[1])} ")

    def handle_endtag(self, tag: str) -> None:
        self._cross(tag, -1)
        if tag in ("td", "th"):
            self.handle_data(" | ")

    def handle_data(self, data: str) -> None:
        if any(self._open[tag] for tag in _UNSEEN) or (self._breaks_due and data.isspace()):
            return
        flowed = re.sub(r"\s+", " ", data) if "\n" in data and not self._open["pre"] else data
        self.pieces += ["\n" * self._breaks_due, flowed]
        self._breaks_due = 0

    def _cross(self, tag: str, step: int) -> None:
        if tag in self._open:
            self._open[tag] = max(0, self._open[tag] + step)
        self._breaks_due = max(self._breaks_due, _LINE_BREAKS.get(tag, 0))


def _from_html(content: bytes) -> Iterator[str]:
    if content.count(b"<") > MOST_TAGS:
        sys.exit(Exit.TOO_COMPLEX)
    page = _PageText()
    page.feed(content.decode())
    page.close()
    lines = (line.strip().removesuffix(" |") for line in "".join(page.pieces).splitlines())
    yield re.sub(r"\n{3,}", "\n\n", "\n".join(lines))


def _from_pdf(content: bytes) -> Iterator[str]:
    import pypdf

    room = max(MOST_EXPANSION * len(content), ALWAYS_ALLOWED_BYTES)
    try:
        pages = pypdf.PdfReader(io.BytesIO(content)).pages
        if len(pages) > MOST_PAGES:
            sys.exit(Exit.TOO_MANY_PAGES)
        for page in pages:  # Expanding them all is quick, and reading them is not.
            drawing = page.get_contents()
            if drawing is not None and (room := room - len(drawing.get_data())) < 0:
                sys.exit(Exit.TOO_COMPLEX)
        yield from (page.extract_text() for page in pages)
    except pypdf.errors.LimitReachedError:
        sys.exit(Exit.TOO_COMPLEX)


def _print(texts: Iterable[str]) -> None:
    room = MOST_CHARACTERS
    for text in texts:
        if (room := room - len(text.strip())) < 0:
            sys.exit(Exit.TOO_MANY_CHARACTERS)
        sys.stdout.buffer.write(text.encode(errors="replace") + b"\n\n")


def main(format: str) -> None:
    for kind, most in [
        (resource.RLIMIT_AS, MOST_MEMORY_BYTES),
        (resource.RLIMIT_CPU, MOST_CPU_SECONDS[format]),
    ]:
        resource.setrlimit(kind, (most, most))
    try:
        _print((_from_pdf if format == "pdf" else _from_html)(sys.stdin.buffer.read()))
    except MemoryError:
        sys.exit(Exit.TOO_COMPLEX)
    except Exception:  # A damaged file fails in many ways, few of them its parser's own.
        sys.exit(Exit.DAMAGED)


if __name__ == "__main__":
    main(sys.argv[1])
