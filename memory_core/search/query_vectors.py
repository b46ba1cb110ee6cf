"""The embedding done while a search waits: the query, and the newest passages that no worker has reached."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import numpy as np
from cachetools import TTLCache

from foundation.text.embedder import EmbedderSettings, EmbedderUnavailable, Vectors
from memory_core.search.analysis import embed
from memory_core.search.cache import Held
from memory_core.search.loaders import load_by_kind
from memory_core.search.space_index import KINDS

_PATIENCE_SECONDS = 2.0
_NEWEST = 32
# Of the newest, as many as hold this many terms: a few turns' worth, and some 40 ms of the local model.
_MOST_TERMS = 300
_TERMS_READ = 72

# An embedder that has just failed is left alone, so that not every request waits for it.
_resting: TTLCache[EmbedderSettings, bool] = TTLCache(maxsize=4, ttl=5)
_lock = threading.Lock()
# Threads are made on demand, one for each search under way.
_threads = ThreadPoolExecutor(256, thread_name_prefix="query-vector")


def start_embedding(query: str) -> Callable[[], Vectors | None]:
    """Gives a function that waits for the vector."""
    started = threading.Event()
    vector = _threads.submit(_vector_of, query, started)
    started.wait()  # Or it would wait for the interpreter's lock until the caller's own work was done.
    return vector.result


def _vector_of(text: str, started: threading.Event) -> Vectors | None:
    """None if the embedder is unavailable or cannot read it; keywords then do the work."""
    started.set()
    vectors = _embedded([text])
    return vectors[0] if vectors is not None and vectors.any() else None


def embed_newest(held: Held) -> None:
    """The vectors stay in this process; the worker stores its own."""
    snapshot = held.index.snapshot
    if not snapshot.size or not snapshot.columns["awaits_vector"][-_NEWEST:].any():
        return
    with held.lock:
        snapshot = held.index.snapshot
        if not snapshot.size:
            return
        columns = snapshot.columns
        newest = np.arange(snapshot.size)[: -_NEWEST - 1 : -1]
        newest = newest[columns["awaits_vector"][newest] & columns["alive"][newest]]
        people_first = newest[columns["by_assistant"][newest].argsort(kind="stable")]
        rows = people_first[columns["length"][people_first].clip(4, _TERMS_READ).cumsum() <= _MOST_TERMS]
        if not len(rows) or _is_resting():
            return
        items = [(UUID(bytes=columns["id"][row].tobytes()), KINDS[columns["kind"][row]]) for row in rows]
        shown = load_by_kind(items)
        vectors = _embedded([shown[item_id].text if item_id in shown else "" for item_id, _ in items])
        if vectors is not None:
            held.index.lend_vectors(rows, vectors, instead_of=newest)


def _is_resting() -> bool:
    with _lock:
        return bool(_resting) and EmbedderSettings.from_environment() in _resting


def _embedded(texts: Sequence[str]) -> Vectors | None:
    if _is_resting():
        return None
    try:
        return embed(texts, timeout=_PATIENCE_SECONDS)
    except EmbedderUnavailable:
        with _lock:
            _resting[EmbedderSettings.from_environment()] = True
        return None
