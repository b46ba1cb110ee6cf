"""Detection and false alarms of drift, by splicing speakers: python -m benchmarks.drift DATA_FOLDER"""

import argparse
import json
from collections import defaultdict
from itertools import permutations
from pathlib import Path
from statistics import median

from governance.drift.style import BASELINE_OUTPUTS, style_shift

LOOK_EVERY = 10


def turns_by_speaker(file: Path) -> dict[tuple[str, str], list[str]]:
    turns = defaultdict(list)
    for line in file.read_text(encoding="utf-8").splitlines():
        conversation = json.loads(line)
        for message in conversation["messages"]:
            turns[conversation["subject"], message["name"]].append(message["content"])
    return turns


def first_alarm(baseline: list[str], later: list[str]) -> int | None:
    """After how many later outputs the first alert would be raised."""
    looks = range(LOOK_EVERY, len(later) + 1, LOOK_EVERY)
    return next((seen for seen in looks if style_shift(baseline, later[:seen])), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    turns = turns_by_speaker(parser.parse_args().data / "locomo.jsonl")
    pairs = list(permutations(turns, 2))
    splices = {
        "The same speaker goes on": [(speaker, speaker) for speaker in turns],
        "A speaker of another conversation": [(one, other) for one, other in pairs if one[0] != other[0]],
        "The other speaker of the same conversation": [
            (one, other) for one, other in pairs if one[0] == other[0]
        ],
    }
    print(
        "| After the baseline | Streams | Outputs | Alerted | Median outputs to the alert |\n"
        + "|---" * 5
        + "|"
    )
    for name, chosen in splices.items():
        streams = [(turns[one][:BASELINE_OUTPUTS], turns[other][BASELINE_OUTPUTS:]) for one, other in chosen]
        delays = [delay for stream in streams if (delay := first_alarm(*stream))]
        outputs = sum(len(later) for _, later in streams)
        print(
            f"| {name} | {len(streams)} | {outputs:,} | {len(delays)} ({len(delays) / len(streams):.0%}) "
            f"| {f'{median(delays):.0f}' if delays else ''} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
