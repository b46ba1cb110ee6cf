"""Times mem0 or LangGraph's PostgresStore on locomo, in process, and prints the figures as JSON.

`benchmarks.speed` runs this in an environment of the peers' own. They get the same ONNX file as Memwarden,
with onnxruntime's default threads, and store each message as given, with no language model.
"""

import contextlib
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime
import psycopg
from huggingface_hub import hf_hub_download
from tokenizers import Padding, Tokenizer

from benchmarks.conversations import read_subjects, rotating_questions, threads_of

MODEL, FILE, DIMENSIONS = "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx", 384
WARM_UP = 20


class Model:
    def __init__(self) -> None:
        self._session = onnxruntime.InferenceSession(hf_hub_download(MODEL, FILE))
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()

    def __call__(self, texts: list[str]) -> list[list[float]]:
        encoded = self._tokenizer.encode_batch(list(texts), padding=Padding())
        ids, mask = np.array([e.ids for e in encoded]), np.array([e.attention_mask for e in encoded])
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        pooled = (self._session.run(None, feed)[0] * mask[:, :, None]).sum(axis=1)
        return (pooled / np.linalg.norm(pooled, axis=1, keepdims=True)).tolist()

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self([text])[0]

    def embed_batch(self, texts: list[str], memory_action: str = "add") -> list[list[float]]:
        return self(texts)


class Mem0:
    def __init__(self, dsn: str, resources: contextlib.ExitStack) -> None:
        os.environ["MEM0_TELEMETRY"] = "false"
        os.environ["MEM0_DIR"] = resources.enter_context(tempfile.TemporaryDirectory())
        from mem0 import Memory
        from psycopg_pool import ConnectionPool

        pool = resources.enter_context(ConnectionPool(dsn))
        # Its two clients are built but never called: the embedder is replaced, and nothing is inferred.
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        store = {
            "provider": "pgvector",
            "config": {"connection_pool": pool, "embedding_model_dims": DIMENSIONS},
        }
        self._memory = Memory.from_config({"llm": unused, "embedder": unused, "vector_store": store})
        self._memory.embedding_model = Model()
        self._message_ids: dict[str, str] = {}

    def add(self, subject: str, messages: list[dict[str, str]]) -> None:
        added = self._memory.add(messages, user_id=subject, infer=False)["results"]
        self._message_ids |= {
            item["id"]: message["id"] for item, message in zip(added, messages, strict=True)
        }

    def search(self, subject: str, query: str) -> list[str]:
        found = self._memory.search(query, filters={"user_id": subject}, top_k=10)["results"]
        return [self._message_ids[item["id"]] for item in found]


class LangGraph:
    def __init__(self, dsn: str, resources: contextlib.ExitStack) -> None:
        os.environ["LANGSMITH_TRACING"] = "false"
        from langgraph.store.postgres import PostgresStore

        index = {"dims": DIMENSIONS, "embed": Model(), "fields": ["content"]}
        self._store = resources.enter_context(PostgresStore.from_conn_string(dsn, index=index))
        self._store.setup()

    def add(self, subject: str, messages: list[dict[str, str]]) -> None:
        from langgraph.store.base import PutOp

        self._store.batch([PutOp((subject,), message["id"], message) for message in messages])

    def search(self, subject: str, query: str) -> list[str]:
        return [item.key for item in self._store.search((subject,), query=query, limit=10)]


def timed_searches(peer: Mem0 | LangGraph, questions: list) -> Iterator[tuple[float, float]]:
    for subject, item in questions:
        started = time.perf_counter()
        found = peer.search(subject, item["query"])
        yield (
            time.perf_counter() - started,
            len(set(found) & set(item["evidence"])) / len(set(item["evidence"])),
        )


def main() -> None:
    name, folder, dsn = sys.argv[1:]
    subjects = read_subjects(Path(folder), "locomo")
    with contextlib.ExitStack() as resources:
        if name == "mem0-without-spacy":
            sys.modules["spacy"] = None
        peer = (LangGraph if name == "langgraph" else Mem0)(dsn, resources)
        started = time.perf_counter()
        for subject in subjects:
            for messages in threads_of(subject).values():
                # Neither peer searches a speaker's name unless it is in the text.
                peer.add(
                    subject["subject"], [m | {"content": f"{m['name']}: {m['content']}"} for m in messages]
                )
        rate = sum(len(subject["messages"]) for subject in subjects) / (time.perf_counter() - started)
        with psycopg.connect(dsn, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")
        seconds, recalls = zip(*timed_searches(peer, rotating_questions(subjects)), strict=True)
    search_ms = 1000 * statistics.median(seconds[WARM_UP:])
    print(json.dumps({"rate": rate, "search_ms": search_ms, "recall": statistics.mean(recalls)}))


if __name__ == "__main__":
    main()
