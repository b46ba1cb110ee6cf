"""The `openai` client, for any compatible endpoint. It takes nothing from OPENAI_* and never retries."""

import os
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from openai import OpenAI


@cache
def openai_client(base_url: str, api_key: str) -> "OpenAI":
    import openai  # Slow to import, and most installations never need it.

    api_key = api_key or "unused"
    ambient = [line.partition(":")[0].strip() for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").splitlines()]
    headers: dict[str, Any] = dict.fromkeys([*ambient, "OpenAI-Organization", "OpenAI-Project"], openai.omit)
    return openai.OpenAI(
        base_url=base_url,
        api_key=api_key,
        admin_api_key="",
        max_retries=0,
        default_headers=headers | {"Authorization": f"Bearer {api_key}"},
    )
