"""Splits a document at headings, then between sentences, into chunks that each make sense alone. Pure."""

import re
from collections.abc import Iterator

from foundation.text.sentences import sentence_spans
from foundation.text.tokens import count_tokens

CHUNK_TOKENS = 160
LONGEST_SENTENCE = 600
LONGEST_HEADING = 150

_HEADING_OR_FENCE = re.compile(rf"^(?:#{{1,6}} +(\S.{{0,{LONGEST_HEADING}}})|```.*)$", re.MULTILINE)


def chunks(text: str) -> list[str]:
    """Each chunk starts with the heading that it stands under."""
    found = []
    for heading, body in _sections(text):
        parts = list(_parts(body))
        found += [f"{heading}\n{part}".strip() for part in parts] or [heading] * bool(heading)
    return found


def _sections(text: str) -> Iterator[tuple[str, str]]:
    heading, start, in_code = "", 0, False
    for match in _HEADING_OR_FENCE.finditer(text):
        if not match[1]:
            in_code = not in_code
        elif not in_code:
            body = text[start : match.start()]
            if body.strip() or len(heading) > LONGEST_HEADING:
                yield heading, body
                heading = ""
            heading, start = f"{heading}: {match[1].strip()}".removeprefix(": "), match.end()
    yield heading, text[start:]


def _parts(body: str) -> Iterator[str]:
    first, last, tokens = 0, 0, 0
    for sentence_start, sentence_end in sentence_spans(body):
        for start in range(sentence_start, sentence_end, LONGEST_SENTENCE):
            end = min(start + LONGEST_SENTENCE, sentence_end)
            size = count_tokens(body[start:end])
            if tokens and tokens + size > CHUNK_TOKENS:
                yield body[first:last].strip()
                first, tokens = last, 0
            last, tokens = end, tokens + size
    if rest := body[first:].strip():
        yield rest
