"""The time and memory of exporting, backing up, loading, restoring and erasing one large subject.

python -m benchmarks.lifecycle [--messages 100000]
"""

import argparse
import os
import random
import tempfile
import time
from pathlib import Path

import orjson

from benchmarks.server import Server

WORDS = "the a we they order parcel garden train ticket lunch meeting report river blue late early sent saw"


def write_conversations(file: Path, messages: int) -> None:
    chance, words = random.Random(0), WORDS.split()
    with file.open("wb") as lines:
        for start in range(0, messages, 100):
            said = [
                {"role": ("user", "assistant")[number % 2], "content": " ".join(chance.choices(words, k=25))}
                for number in range(start, min(start + 100, messages))
            ]
            lines.write(orjson.dumps({"subject": "alice", "thread": f"t{start}", "messages": said}) + b"\n")


def measure(label: str, server: Server, *arguments: str) -> None:
    """Each command also starts and stops the database. The peak is that of its largest process."""
    began = time.monotonic()
    server.launch(*arguments)
    _, status, usage = os.wait4(server.process.pid, 0)
    if status:
        raise RuntimeError(server.output())
    seconds, cpu = time.monotonic() - began, usage.ru_utime + usage.ru_stime
    print(f"| {label} | {seconds:.1f} s | {cpu:.1f} s | {usage.ru_maxrss / 1024:.0f} MB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    with tempfile.TemporaryDirectory(prefix="memwarden-") as name:
        folder = Path(name)
        first, second, acme = Server(folder / "first"), Server(folder / "second"), ("--tenant", "acme")
        said, export, backup = (folder / name for name in ("said.jsonl", "export.json", "backup"))
        write_conversations(said, parser.parse_args().messages)
        first.agent_key()
        second.agent_key(tenant="other")
        print("| Command | Clock | CPU | Peak memory |\n|---|---|---|---|")
        measure("`audit verify`, as a baseline", first, "audit", "verify")
        measure("`import`", first, "import", str(said), *acme, "--agent", "assistant")
        measure("`export`", first, "export", str(export), *acme)
        measure("`backup`", first, "backup", str(backup))
        measure("`restore`", first, "restore", str(backup), "--yes")
        measure("`erase`", first, "erase", *acme, "--subject", "alice", "--yes")
        measure("`load`", second, "load", str(export))
        print(f"\nExport {export.stat().st_size / 1e6:.0f} MB, backup {backup.stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
