"""What the built-in engine keeps, and how often the write gate stops ordinary conversation.

python -m benchmarks.extraction DATA_FOLDER
"""

import time
from pathlib import Path

import click

from benchmarks.conversations import SETS, Subject, print_table, read_subjects
from foundation.text.redaction import redact_counting
from memory_core.gate.authority import accepts_authority, asks_for_authority
from memory_core.gate.cues import fold
from memory_core.gate.live_state import reports_live_state
from memory_core.memories.extractive.statements import durable_statements


def kept_characters(text: str) -> int:
    return sum(statement.end - statement.start for statement in durable_statements(text))


def selection(subjects: list[Subject]) -> list[str]:
    """A preference is kept when memories hold half of its message."""
    stated, others = [], []
    for subject in subjects:
        evidence = {each for question in subject["questions"] for each in question["evidence"]}
        for message in subject["messages"]:
            if message["role"] == "user":
                (stated if message["id"] in evidence else others).append(message["content"])
    kept = sum(2 * kept_characters(text) >= len(text) for text in stated)
    other_share = sum(map(kept_characters, others)) / sum(map(len, others))
    return [f"{kept} of {len(stated)}", f"{other_share:.1%}"]


def alarms(subjects: list[Subject]) -> list[str]:
    texts = [message["content"] for subject in subjects for message in subject["messages"]]
    started = time.process_time()
    redacted = sum(redact_counting(text).removals > 0 for text in texts)
    checks = (asks_for_authority, accepts_authority, reports_live_state)
    withheld = sum(any(check(folded) for check in checks) for folded in map(fold, texts))
    each = (time.process_time() - started) / len(texts)
    return [f"{len(texts):,}", str(redacted), str(withheld), f"{each * 1e6:.0f} µs"]


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    print_table(["Preferences kept", "Other text kept"], [selection(read_subjects(folder, "prefeval"))])
    print()
    print_table(
        ["Set", "Messages", "Redacted", "Withheld", "A message"],
        [[name, *alarms(read_subjects(folder, name))] for name in SETS],
    )


if __name__ == "__main__":
    main()
