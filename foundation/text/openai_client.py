"""The `openai` client, for any compatible endpoint. It takes nothing from OPENAI_* and never retries."""

import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from openai import OpenAI

_LONGEST_PAUSE = timedelta(hours=1)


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


def retry_after(headers: Mapping[str, str]) -> timedelta | None:
    """OpenAI and Azure give milliseconds; the standard header gives seconds or a date."""
    with suppress(ValueError, OverflowError):
        return _bounded(timedelta(milliseconds=float(headers.get("retry-after-ms", ""))))
    header = headers.get("retry-after", "")
    with suppress(ValueError, OverflowError):
        return _bounded(timedelta(seconds=float(header)))
    with suppress(ValueError):
        moment = parsedate_to_datetime(header)
        return _bounded(moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC))
    return None


def _bounded(pause: timedelta) -> timedelta:
    return min(max(pause, timedelta()), _LONGEST_PAUSE)
