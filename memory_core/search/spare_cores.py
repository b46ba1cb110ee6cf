"""Embedding many texts on every core, while always leaving one to requests."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from foundation.text.embedder import EmbedderSettings, Vectors
from memory_core.search.analysis import embed

# Small for the local model: on a busy machine the batch waits for the part that a spare thread holds.
_LOCAL_PART, _ENDPOINT_PART = 2, 32


def embed_side_by_side(texts: Sequence[str]) -> Vectors:
    size = _ENDPOINT_PART if EmbedderSettings.from_environment().base_url else _LOCAL_PART
    starts = range(0, len(texts), size)
    unclaimed, made = iter(starts), {}

    def embed_parts() -> None:
        for start in unclaimed:
            made[start] = embed(texts[start : start + size])

    spare = min(os.cpu_count() or 1, len(starts)) - 1
    with ThreadPoolExecutor(max(spare, 1), initializer=_run_only_when_idle) as threads:
        helping = [threads.submit(embed_parts) for _ in range(spare)]
        embed_parts()
    for each in helping:
        each.result()
    return np.concatenate([made[start] for start in starts])


def _run_only_when_idle() -> None:
    """A thread that is merely nice still finishes its time slice, at each of a request's many wake-ups."""
    with suppress(AttributeError, OSError):  # Only Linux has it, and a sandbox may refuse.
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
