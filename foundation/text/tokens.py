"""Token counts in the o200k vocabulary. Control strings count as the plain text they are."""

from functools import cache
from typing import Any

from rs_bpe.bpe import openai


@cache
def _tokenizer() -> Any:
    return openai.o200k_base()


def count_tokens(text: str) -> int:
    return int(_tokenizer().count(text))
