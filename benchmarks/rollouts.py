"""False stops and detection of the rollout test, by simulation: python -m benchmarks.rollouts"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from governance.rollouts.assignment import Arm, arm
from governance.rollouts.comparison import GROWTH_WITHOUT_CONTROL, Metric, Verdict, compare, gravest
from governance.rollouts.rates import Observation

BEFORE = 500  # Verdicts given before the rollout starts.


@dataclass(frozen=True)
class Scenario:
    subjects: int | None
    """None assigns per run."""
    verdicts: int = 1000
    percents: tuple[int, ...] = (50,)
    harm: float = 0.0
    """Added to the edit rate of exposed runs."""
    trend: float = 0.0
    """Added to everyone's edit rate by the end."""


SCENARIOS = [
    *(Scenario(subjects, 3000) for subjects in (10, 30, 100, 1000, None)),
    Scenario(100, 3000, (10,)),
    Scenario(100, 3000, (10, 50, 90), trend=0.2),
    Scenario(None, 3000, (10, 50, 90), trend=0.2),
    *(Scenario(None, verdicts, harm=0.15) for verdicts in (500, 1000)),
    Scenario(None, 3000, (10,), harm=0.15),
    *(Scenario(subjects, 3000, harm=0.15) for subjects in (10, 100, 1000)),
    Scenario(100, 3000, harm=0.3),
    *(Scenario(None, percents=(100,), harm=harm) for harm in (0.0, 0.15)),
]


def simulate(scenario: Scenario, seed: int) -> dict[Metric, list[Observation]]:
    """Subjects differ in how much they talk (log-normal) and in each of their rates (beta)."""
    random = np.random.default_rng(seed)
    count, means = BEFORE + scenario.verdicts, np.array([0.2, 0.05, 0.05, 0.02])
    if scenario.subjects is None:
        who, rates = np.arange(count), np.tile(means, (count, 1))
    else:
        activity = random.lognormal(0, 1, scenario.subjects)
        who = random.choice(scenario.subjects, count, p=activity / activity.sum())
        rates = random.beta(means * 8, (1 - means) * 8, (scenario.subjects, len(means)))[who]
    rollout = UUID(bytes=random.bytes(16))
    phases = np.array_split(np.arange(scenario.verdicts), len(scenario.percents))
    percents = [0] * BEFORE + np.repeat(scenario.percents, list(map(len, phases))).tolist()
    units = who.tolist()
    exposed = [
        arm(rollout, UUID(int=unit), percent) is Arm.EXPOSED
        for unit, percent in zip(units, percents, strict=True)
    ]
    rates[:, 0] += scenario.harm * np.array(exposed) + np.linspace(0, scenario.trend, count)
    edited, rejected, violated, failed = (random.random(rates.shape) < rates).T
    hits = {
        Metric.EDIT: edited,
        Metric.APPROVAL: ~edited & ~rejected,
        Metric.VIOLATION: violated,
        Metric.FAILURE: failed,
    }
    return {
        metric: list(map(Observation, units, hit.tolist(), exposed, percents)) for metric, hit in hits.items()
    }


def verdict_of(scenario: Scenario, seed: int) -> Verdict:
    """The test keeps its peak, so this is "worse" if a look after any single verdict would have been."""
    metrics = simulate(scenario, seed).items()
    looks = (
        list(looks_without_control(scenario.verdicts)) if scenario.percents == (100,) else [scenario.verdicts]
    )
    return gravest(
        [
            compare(metric, seen[BEFORE : BEFORE + count], seen[:BEFORE])
            for metric, seen in metrics
            for count in looks
        ]
    )


def looks_without_control(verdicts: int) -> Iterator[int]:
    """The most often that the watch looks. A suspicion keeps no peak, so each look is a chance to alert."""
    count = 0
    while (count := int(count * (1 + GROWTH_WITHOUT_CONTROL)) + 1) <= verdicts:
        yield count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    trials = parser.parse_args().trials
    print("| Units | Percent | Verdicts | Edit rate, served | Stopped | Alerted |\n" + "|---" * 6 + "|")
    for scenario in SCENARIOS:
        verdicts = [verdict_of(scenario, seed) for seed in range(trials)]
        cells = [
            f"{scenario.subjects} subjects" if scenario.subjects else "runs",
            ", ".join(map(str, scenario.percents)),
            f"{scenario.verdicts:,}",
            f"{0.2 + scenario.harm:.0%}" + (", rising for all" if scenario.trend else ""),
            f"{verdicts.count(Verdict.WORSE) / trials:.1%}",
            f"{verdicts.count(Verdict.SUSPECT) / trials:.1%}",
        ]
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
