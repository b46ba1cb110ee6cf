"""The embedding done while a search waits: the query, and the newest passages that no worker has reached."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID
from weakref import WeakValueDictionary

import numpy as np
from cachetools import TTLCache

from foundation.spaces.scope import Scope
from foundation.text.embedder import EmbedderSettings, EmbedderUnavailable, Vectors
from memory_core.search.analysis import embed
from memory_core.search.cache import Held
from memory_core.search.loaders import load_by_kind
from memory_core.search.question import text_to_embed
from memory_core.search.space_index import KINDS

AwaitedVector = Callable[[], Vectors | None]
"""Waits for it. None if the embedder is unavailable or cannot read the text; keywords then do the work."""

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
_last_searched: WeakValueDictionary[int, Held] = WeakValueDictionary()


class HeadStart:
    """Embedding is a search's longest step, so it begins before anything is read, on a thread of its own.

    What to embed depends on who speaks in the subject's spaces. The guess is: the same people as last time.
    """

    def __init__(self, scope: Scope, query: str) -> None:
        self._scope_hash = hash((scope.agent.id, scope.subject))
        self._begun: dict[str, AwaitedVector] = {}
        last = _last_searched.get(self._scope_hash)
        # No policy has screened the query yet, so it must not go to an endpoint.
        if last and not EmbedderSettings.from_environment().base_url:
            text = text_to_embed(query, last.index.snapshot.speakers)
            self._begun[text] = start_embedding(text)

    def settle(self, text: str, copies: Sequence[Held]) -> AwaitedVector:
        """Starts again if the guess was wrong."""
        _last_searched[self._scope_hash] = max(copies, key=lambda copy: len(copy.index.snapshot.speakers))
        return self._begun.get(text) or start_embedding(text)


def start_embedding(text: str) -> AwaitedVector:
    return _threads.submit(_vector_of, text).result


def _vector_of(text: str) -> Vectors | None:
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
