"""Keeps people's words inside the blocks that quote them to a model."""

import re

from foundation.text.tokens import count_tokens

RECALLED = "recalled"

_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")


def quoted(text: str) -> str:
    """It cannot open or close a tag, nor start a line: each line after its first is indented."""
    text = text.replace("<", "&lt;")
    return text if text.isprintable() else _LINE_BREAK.sub("\n ", text)


def count_quoted(text: str) -> int:
    """The tokens that it adds to a line that ends in a colon."""
    return count_tokens(f" {quoted(text)}\n")


def is_served_block(text: str) -> bool:
    text = text.strip()
    return text.startswith(f"<{RECALLED}") and text.endswith(f"</{RECALLED}>")
