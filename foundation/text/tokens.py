"""Token counts in the o200k vocabulary. Control strings count as the plain text they are."""

import sys
from functools import cache
from typing import Any


@cache
def _tokenizer() -> Any:
    # Two bindings of one Rust library. The first is lighter, but has no wheels past Python 3.13.
    if sys.version_info < (3, 14):
        from rs_bpe.bpe import openai

        return openai.o200k_base()
    from bpe_openai._bindings import tokenizer_for_encoding

    return tokenizer_for_encoding("o200k_base")


def count_tokens(text: str) -> int:
    return int(_tokenizer().count(text))
