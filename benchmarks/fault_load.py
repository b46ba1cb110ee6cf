"""The fault harness's clients, and the check of what they were promised against what is stored."""

import random
import string
import threading
import time
from collections import Counter
from typing import Any

import httpx
import psycopg

from benchmarks.server import Server

# The default policy has a model read a space after this many turns, so no work waits for an idle timer.
TURNS_PER_CALL = 5
CALLS_PER_SUBJECT = 12
PAUSE_SECONDS = 0.05
PATIENCE_SECONDS = 180


class Writer:
    """Writes as a careful agent does: it repeats a call until it is answered. Every text is unique."""

    def __init__(self, server: Server, key: str, *, name: str, seed: int) -> None:
        self._client, self._name = server.client(key), name
        self._random = random.Random(f"{seed} {name}")
        self.acknowledged: dict[str, list[str]] = {"message": [], "memory": [], "feedback": []}
        self.statuses: Counter[int | str] = Counter()
        self.writes = self.wanted = 0

    def write_until(self, stopping: threading.Event) -> None:
        """Writes flat out up to `wanted`, so that on a slow machine the backlog stays bounded."""
        calls = [self._say, self._remember, self._say, self._comment]
        with self._client:
            while not stopping.is_set():
                if self.writes < self.wanted:
                    calls[self.writes % len(calls)](f"{self._name}-{self.writes // CALLS_PER_SUBJECT}")
                    self.writes += 1
                else:
                    stopping.wait(PAUSE_SECONDS)

    def _say(self, subject: str) -> None:
        """A repeat is made safe by the messages' own ids, or else by an idempotency key."""
        has_ids = self._random.random() < 0.5
        texts = [self._fact() for _ in range(TURNS_PER_CALL)]
        said = [{"role": "user", "content": text} | ({"id": text} if has_ids else {}) for text in texts]
        self._post("/messages", {"subject": subject, "thread": "t", "messages": said}, keyed=not has_ids)
        self.acknowledged["message"] += texts

    def _remember(self, subject: str) -> None:
        text = self._fact()
        self._post("/memories", {"subject": subject, "text": text})
        self.acknowledged["memory"].append(text)

    def _comment(self, subject: str) -> None:
        draft = self._fact()
        verdict = {"actor": subject, "actor_role": "end_user", "verdict": "rejected", "draft": draft}
        self._post("/feedback", {"subject": subject, "comment": "Keep it short."} | verdict)
        self.acknowledged["feedback"].append(draft)

    def _fact(self) -> str:
        return f"My {self._word()} is called {self._word().title()}."

    def _word(self) -> str:
        return "".join(self._random.choices(string.ascii_lowercase, k=9))

    def _post(self, path: str, body: dict[str, Any], *, keyed: bool = True) -> None:
        headers = {"Idempotency-Key": self._word()} if keyed else {}
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                answer = self._client.post(path, json=body, headers=headers)
            except httpx.TransportError:
                self.statuses["cut off"] += 1
            else:
                self.statuses[answer.status_code] += 1
                if answer.is_success:
                    return
                if answer.is_client_error:
                    raise RuntimeError(f"{path} was refused: {answer.text}")
            time.sleep(PAUSE_SECONDS)
        raise TimeoutError(f"{path} was never acknowledged.")


# Each gives a text once for every time that it took effect, and names the writes that it must equal.
_EFFECTS = {
    "messages": ("message", "SELECT text FROM threads_message"),
    "feedback": ("feedback", "SELECT draft FROM feedback_feedback WHERE is_counted"),
    "written memories": (
        "memory",
        "SELECT text FROM memories_memory, generate_series(1, evidence_count) WHERE origin = 'written'",
    ),
    "extracted memories": (
        "message",
        "SELECT said.text FROM threads_message said JOIN memories_source ON message_id = said.id"
        " JOIN memories_memory memory ON memory.id = memory_id, generate_series(1, evidence_count)",
    ),
    "embedded messages": (
        "message",
        "SELECT text FROM threads_message JOIN search_passage USING (id) WHERE vector IS NOT NULL",
    ),
}


def discrepancies(database: psycopg.Connection, writers: list[Writer]) -> list[str]:
    found = []
    for name, (kind, query) in _EFFECTS.items():
        promised = Counter(text for writer in writers for text in writer.acknowledged[kind])
        stored = Counter(text for (text,) in database.execute(query))
        if lost := promised - stored:
            found.append(f"{lost.total()} of {promised.total()} {name} are lost.")
        if doubled := stored - promised:
            found.append(f"{doubled.total()} of {promised.total()} {name} are doubled.")
    return found
