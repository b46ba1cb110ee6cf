"""The evaluation sets: one JSON line a subject, with its messages and its questions' evidence."""

import json
from itertools import zip_longest
from pathlib import Path
from typing import Any

SETS = ("locomo", "longmemeval", "prefeval", "memorybank-zh")

Subject = dict[str, Any]


def read_subjects(folder: Path, name: str) -> list[Subject]:
    with (folder / f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def threads_of(subject: Subject) -> dict[str, list[dict[str, str]]]:
    """Each thread's messages, as `POST /messages` takes them."""
    threads: dict[str, list[dict[str, str]]] = {}
    for message in subject["messages"]:
        threads.setdefault(message["thread"], []).append({k: v for k, v in message.items() if k != "thread"})
    return threads


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |", flush=True)


def rotating_questions(subjects: list[Subject]) -> list[tuple[str, dict[str, Any]]]:
    """Each distinct question once, with the subject changing from one to the next."""
    turns = zip_longest(*([(each["subject"], item) for item in each["questions"]] for each in subjects))
    return list({pair[1]["query"]: pair for turn in turns for pair in turn if pair}.values())
