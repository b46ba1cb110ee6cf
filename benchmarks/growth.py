"""Measures each feature on a small input and on one ten times as large.

    python -m benchmarks.growth DATA_FOLDER [--only feedback rules ...]

The folder holds `locomo.jsonl`, whose sentences are recombined into all the text. Requests go through the
whole REST stack, and jobs run one at a time, both in this process, so that their cost can be told apart.
No language model is set, and passages are not embedded. It needs Linux.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.conversations import print_table, read_subjects
from memwarden.site.environment import installation_open

CASES = ("feedback", "rules", "thread", "threads", "memories", "runs", "document", "chores")
_MACHINE_SETTINGS = {"MEMWARDEN_CACHE", "MEMWARDEN_POSTGRES_BIN"}


def measure(data: Path, names: list[str]) -> list[list[str]]:
    from benchmarks import growth_cases
    from benchmarks.growth_meter import Trial, trial

    subjects = read_subjects(data, "locomo")
    small: dict[str, Trial] = {}
    rows = []
    for name in names:  # Every small one comes first, while the tables are small too.
        case, size = growth_cases.CASES[name]
        for count in (size // 10, size):  # The first only warms the process up.
            with trial(subjects, count) as small[name]:
                case(small[name])
    for name in names:
        case, size = growth_cases.CASES[name]
        with trial(subjects, 10 * size) as large:
            case(large)
        for place, (step, cost) in enumerate(large.costs.items()):
            before = small[name].costs[step]
            sizes = "" if place else f"{size:,} → {large.size:,} {case.__doc__}"
            rows.append([sizes, step, str(before), str(cost), f"{cost.total_ms / before.total_ms:.1f}"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    options = parser.parse_args()
    # Whoever runs this may have a real installation set in their shell.
    for name in {name for name in os.environ if name.startswith("MEMWARDEN_")} - _MACHINE_SETTINGS:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="memwarden-") as folder:
        os.environ |= {"MEMWARDEN_DATA": folder, "MEMWARDEN_BROKER_URL": "memory://"}
        with installation_open():
            rows = measure(options.data, options.only)
    print("CPU time of Memwarden + PostgreSQL, queries, and the rise in Memwarden's peak memory.\n")
    print_table(["Input", "Step", "Small", "Large", "CPU ratio"], rows)


if __name__ == "__main__":
    main()
