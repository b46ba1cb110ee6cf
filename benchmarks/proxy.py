"""What the chat proxy adds before the first token, and what open streams cost REST.

python -m benchmarks.proxy DATA_FOLDER
"""

import argparse
import http.client
import json
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

import httpx

from benchmarks.conversations import print_table, read_subjects, rotating_questions, threads_of
from benchmarks.server import running_server
from benchmarks.streaming_model import TOKENS_A_SECOND, streaming_model
from benchmarks.timing import WARM_UP, Agent, milliseconds, p95

ROUNDS = 200
EXCHANGES_A_CONVERSATION = 10
STREAMS = 50
MOST_ADDED = 1.5
# Lets the work that follows a chat, such as embedding it, finish before the next request is timed.
PAUSE_SECONDS = 0.04

Questions = Iterator[tuple[str, str]]


class Chat:
    def __init__(self, url: str, key: str) -> None:
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc)
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}

    def until_first_token(self, subject: str, messages: list[dict[str, str]], tokens: int = 1) -> None:
        body = {"model": "m", "user": subject, "messages": messages, "stream": True, "max_tokens": tokens}
        self._connection.request("POST", "/v1/chat/completions", json.dumps(body).encode(), self._headers)
        self._response = self._connection.getresponse()
        if not (line := self._response.readline()).startswith(b"data:"):
            raise RuntimeError(f"The chat answered {self._response.status}: {line!r}")

    def until_done(self) -> None:
        if not self._response.read().endswith(b"[DONE]\n\n"):
            raise RuntimeError("A stream broke off.")


def context_time(agent: Agent, questions: Questions) -> float:
    subject, query = next(questions)
    return milliseconds(agent.post, "/context", {"subject": subject, "query": query})


def first_token_rows(agent: Agent, model_url: str, questions: Questions) -> list[list[str]]:
    """The three calls take turns, so that a busy moment of the machine falls on all alike."""
    proxied, direct = Chat(agent.url, agent.key), Chat(model_url, "")
    histories, times = defaultdict[str, list[Any]](list), defaultdict[str, list[float]](list)
    for _ in range(WARM_UP + ROUNDS):
        time.sleep(PAUSE_SECONDS)
        times["context"].append(context_time(agent, questions))
        subject, query = next(questions)
        messages = [*histories[subject], {"role": "user", "content": query}]
        for name, chat in (("direct", direct), ("proxied", proxied)):
            time.sleep(PAUSE_SECONDS)
            times[name].append(milliseconds(chat.until_first_token, f"{subject}-chat", messages))
            chat.until_done()
        is_over = len(messages) >= 2 * EXCHANGES_A_CONVERSATION - 1
        histories[subject] = [] if is_over else [*messages, {"role": "assistant", "content": " word word"}]
    context, alone, through = (median(times[name][WARM_UP:]) for name in ("context", "direct", "proxied"))
    ratio = (through - alone) / context
    verdict = "met" if ratio <= MOST_ADDED else "missed"
    return [
        timing_row("`/context`", times["context"][WARM_UP:]),
        timing_row("First token, from the model directly", times["direct"][WARM_UP:]),
        timing_row("First token, through the proxy", times["proxied"][WARM_UP:]),
        [f"Added, against `/context` (target ≤ {MOST_ADDED} ×, {verdict})", f"{ratio:.2f} ×", ""],
    ]


def open_stream_rows(agent: Agent, model_url: str, questions: Questions) -> list[list[str]]:
    def some_contexts() -> list[float]:
        return [context_time(agent, questions) for _ in range(100)]

    idle, chats = some_contexts(), [Chat(agent.url, agent.key) for _ in range(STREAMS)]
    story = [{"role": "user", "content": "Tell me a long story."}]
    with ThreadPoolExecutor(STREAMS) as readers:
        streams = []
        for number, chat in enumerate(chats):
            chat.until_first_token(f"listener-{number}", story, tokens=100_000)
            streams.append(readers.submit(chat.until_done))
        busy = some_contexts()
        httpx.post(f"{model_url}/stop")
        for stream in streams:
            stream.result()
    return [
        timing_row("`/context` back to back, no stream open", idle),
        timing_row(f"The same, with {STREAMS} streams open at {TOKENS_A_SECOND} tokens a second each", busy),
    ]


def timing_row(name: str, times: list[float]) -> list[str]:
    return [name, f"{median(times):.1f} ms", f"{p95(times):.1f} ms"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds locomo.jsonl.")
    subjects = read_subjects(parser.parse_args().data, "locomo")
    # No question is asked twice, so none finds its embedding cached.
    asked = [(name, item["query"]) for name, item in rotating_questions(subjects)]
    questions = iter(random.Random(0).sample(asked, len(asked)))
    with streaming_model() as model_url, running_server() as server:
        key = server.agent_key()
        agent = Agent(server.url, key)
        for subject in subjects:
            for thread, messages in threads_of(subject).items():
                # Chats write to a copy, so that /context is timed on subjects that do not change.
                for name in (subject["subject"], f"{subject['subject']}-chat"):
                    agent.post("/messages", {"subject": name, "thread": thread, "messages": messages})
        server.wait_for_jobs(server.client(key), seconds=1800)
        server.stop()
        server.environment |= {"MEMWARDEN_LLM_BASE_URL": f"{model_url}/v1", "MEMWARDEN_LLM_MODEL": "m"}
        server.start()
        agent = Agent(server.url, key)
        rows = first_token_rows(agent, model_url, questions) + open_stream_rows(agent, model_url, questions)
    print_table(["", "Median", "95th percentile"], rows)


if __name__ == "__main__":
    main()
