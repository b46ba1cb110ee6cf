"""Recall@10 and context recall, through the REST API of a real `memwarden up` with default settings.

python -m benchmarks.recall DATA_FOLDER [--sets locomo prefeval]
"""

import argparse
import statistics
from pathlib import Path

import httpx

from benchmarks.conversations import SETS, Subject, print_table, read_subjects, threads_of
from benchmarks.server import running_server
from foundation.text.sentences import sentence_spans

BUDGET = 2000
ENOUGH_CHARACTERS = 300


def ingest(agent: httpx.Client, subject: Subject) -> None:
    for thread, messages in threads_of(subject).items():
        body = {"subject": subject["subject"], "thread": thread, "messages": messages}
        agent.post("/messages", json=body).raise_for_status()


def is_present(message: str, context: str) -> bool:
    """The sentences of it that appear make up half of its length, or 300 characters."""
    sentences = (message[start:end] for start, end in sentence_spans(message))
    shown = sum(len(sentence) for sentence in sentences if " ".join(sentence.split()) in context)
    return shown >= min(len(message) / 2, ENOUGH_CHARACTERS)


def recalls(agent: httpx.Client, subject: Subject, item: dict) -> tuple[float, float]:
    asked, evidence = {"subject": subject["subject"], "query": item["query"]}, set(item["evidence"])
    hits = agent.post("/search", json=asked | {"kinds": ["message"], "limit": 10}).raise_for_status().json()
    served = agent.post("/context", json=asked | {"budget": BUDGET}).raise_for_status().json()
    context = " ".join(" ".join(message["content"] for message in served["messages"]).split())
    texts = [message["content"] for message in subject["messages"] if message["id"] in evidence]
    return (
        len(evidence & {hit["external_id"] for hit in hits["results"]}) / len(evidence),
        sum(is_present(text, context) for text in texts) / len(evidence),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    arguments = parser.parse_args()
    rows = [["Recall@10"], [f"Context recall at {BUDGET:,} tokens"]]
    with running_server() as server:
        for name in arguments.sets:
            subjects = read_subjects(arguments.data, name)
            with server.client(server.agent_key(agent=name)) as agent:
                for subject in subjects:
                    ingest(agent, subject)
                server.wait_for_jobs(agent, seconds=1800)
                measured = [
                    recalls(agent, subject, item) for subject in subjects for item in subject["questions"]
                ]
            for row, shares in zip(rows, zip(*measured, strict=True), strict=True):
                row.append(f"{statistics.mean(shares):.3f}")
    print_table(["", *arguments.sets], rows)


if __name__ == "__main__":
    main()
