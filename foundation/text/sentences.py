"""Sentence boundaries in English and Chinese, found in one pass."""

import re

# The look-behind starts a match only at the head of a run of marks, which keeps the scan linear.
_BOUNDARY = re.compile(r"""(?<![.!?…])[.!?…]++["'”’)\]*_]*+(?=\s|$)|[。！？]++["”’」』）]*+|\n""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:mr|mrs|ms|dr|prof|st|mt|jr|sr|vs|approx|fig|e\.g|i\.e|u\.s|u\.k)|\b(?-i:[A-HJ-Z]))$", re.I
)
_LIST_NUMBER = re.compile(r"\s*\d{1,3}")
_LONGEST_ABBREVIATION = 8


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence, in order and without the space around it. A line break ends one."""
    spans = []
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        if boundary.group() == "." and _continues(text, start, boundary.start()):
            continue
        spans.append(_trimmed(text, start, boundary.end()))
        start = boundary.end()
    spans.append(_trimmed(text, start, len(text)))
    return [(start, end) for start, end in spans if start < end]


def _continues(text: str, start: int, stop: int) -> bool:
    """Whether the full stop at `stop` belongs to an abbreviation, an initial or a list's number."""
    near = max(start, stop - _LONGEST_ABBREVIATION)
    if near == start and _LIST_NUMBER.fullmatch(text, start, stop):
        return True
    return _ABBREVIATION.search(text, near, stop) is not None


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
