"""Plants known habits in real edits, and counts which become ready rules.

    python -m benchmarks.mining DATA_FOLDER

The folder holds `edits.jsonl`, with an `actor`, a `draft` and a `final` on each line. Everything goes
through REST to a real server, with default settings and no language model. Each seed has its own agent.
"""

import argparse
import json
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.server import Server, running_server
from foundation.text.sentences import sentence_spans

FOLLOWED = 0.9
FEWEST_EDITS, MOST_EDITS = 25, 40
HABITS_PER_SEED = 5

Edit = dict[str, str]


@dataclass(frozen=True)
class Planted:
    """What a draft gets, and what stands there once an editor has followed the habit. {n} varies."""

    name: str
    drafted: str
    fixed: str = ""
    feature: str = "phrase"
    place: str = "anywhere"

    def is_found_by(self, rule: dict[str, Any]) -> bool:
        check = rule["check"]
        if not check or check["feature"] != self.feature or bool(check["at_least"]) == bool(self.drafted):
            return False
        return check["phrase"].lower() in (self.drafted or self.fixed).lower()


CATALOGUE = [
    Planted("phrase removed", "It is worth noting that"),
    Planted("phrase removed", "At the end of the day,"),
    Planted("phrase removed", "Needless to say,"),
    Planted("phrase removed", "Basically,"),
    Planted("phrase removed", "I hope this helps.", place="end"),
    Planted("phrase replaced", "They utilize gate {n}.", "They use gate {n}."),
    Planted("phrase replaced", "Page {n} came prior to it.", "Page {n} came before it."),
    Planted("phrase added", "", "Reprinted by permission.", place="end"),
    Planted("emoji", "✨", feature="emoji"),
    Planted("hashtag", "#story{n}", feature="hashtag", place="end"),
    Planted("link", "https://example.com/{n}", feature="link"),
    Planted("exclamation mark", "Chapter {n}!", "Chapter {n}.", feature="exclamation"),
    Planted("greeting", "Hello reader{n},", feature="greeting", place="start"),
]


def plant(edits: list[Edit], seed: int) -> tuple[list[Edit], list[Planted]]:
    chance = random.Random(seed)
    edits, habits = [dict(edit) for edit in edits], chance.sample(CATALOGUE, HABITS_PER_SEED)
    for habit in sorted(habits, key=lambda habit: habit.place != "anywhere"):
        # Text that lacks an addition votes against it, so an addition is a habit of every edit.
        count = chance.randint(FEWEST_EDITS, MOST_EDITS) if habit.drafted else len(edits)
        for edit in chance.sample(edits, count):
            kept = habit.fixed if chance.random() < FOLLOWED else habit.drafted
            number, where = (
                chance.randrange(1000),
                {"start": 0.0, "end": 1.0}.get(habit.place, chance.random()),
            )
            edit["draft"], edit["final"] = _inserted(
                edit, habit.drafted.format(n=number), kept.format(n=number), where
            )
    chance.shuffle(edits)
    return edits, habits


def _inserted(edit: Edit, drafted: str, kept: str, where: float) -> tuple[str, str]:
    """At a sentence boundary `where` of the way through each text, so not always beside the same words."""

    def into(text: str, piece: str) -> str:
        boundaries = [start for start, _ in sentence_spans(text)] + [len(text)]
        at = boundaries[round(where * (len(boundaries) - 1))]
        return " ".join(filter(None, [text[:at].strip(), piece, text[at:].strip()]))

    return into(edit["draft"], drafted), into(edit["final"], kept)


def ready_rules(server: Server, reviewer_token: str, agent: str, edits: list[Edit]) -> list[dict[str, Any]]:
    with server.client(server.agent_key(agent=agent)) as client, server.client(reviewer_token) as reviewer:
        for edit in edits:
            client.post(
                "/feedback", json=edit | {"actor_role": "reviewer", "verdict": "edited"}
            ).raise_for_status()
        server.wait_for_jobs(client)
        found: list[dict[str, Any]] = reviewer.get("/rules", params={"agent": agent, "ready": True}).json()[
            "results"
        ]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    edits = [json.loads(line) for line in (options.data / "edits.jsonl").read_text().splitlines()]
    planted, found, others = Counter[str](), Counter[str](), []
    with running_server() as server:
        token = server.person_token()
        unplanted = [rule["text"] for rule in ready_rules(server, token, "unplanted", edits)]
        for seed in range(options.seeds):
            changed, habits = plant(edits, seed)
            left = ready_rules(server, token, f"seed-{seed}", changed)
            missed = []
            for habit in habits:
                planted[habit.name] += 1
                if rule := next(filter(habit.is_found_by, left), None):
                    found[habit.name] += 1
                    left.remove(rule)
                else:
                    missed.append(habit.drafted or habit.fixed)
            others.append(len(left))
            print(f"seed {seed}: missed {missed}, others {[rule['text'] for rule in left]}", flush=True)
    for name in sorted(planted):
        print(f"{name}: {found[name]} of {planted[name]}")
    print(
        f"Planted habits ready: {found.total() / planted.total():.0%} ({found.total()} of {planted.total()})"
    )
    print(f"Other ready candidates per seed: mean {mean(others):.2f}, most {max(others)}")
    print(f"Ready candidates from the unplanted edits: {len(unplanted)} {unplanted}")


if __name__ == "__main__":
    main()
