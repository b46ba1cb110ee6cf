"""What differs between two runs, the likeliest cause of a change in style first."""

from dataclasses import dataclass

import orjson
from django.utils.translation import gettext_lazy as _

from governance.runs.models import Outcome, Run
from memwarden.serving.rebuild import Snapshot, rebuild

# What instructs the model outranks what informs it, and what every turn carries outranks what one does.
CAUSES = {
    "persona": (1.0, _("Persona")),
    "rules": (0.95, _("Rules")),
    "model": (0.9, _("Model")),
    "prompt": (0.85, _("The caller's prompt")),
    "policy": (0.7, _("Policy")),
    "params": (0.65, _("Model parameters")),
    "workflow": (0.6, _("The caller's workflow")),
    "renderer": (0.55, _("Memwarden's framing")),
    "profile": (0.5, _("Profile")),
    "scene": (0.45, _("Scene")),
    "tool_schema": (0.4, _("The caller's tools")),
    "episodes": (0.3, _("Recent outputs")),
    "documents": (0.25, _("Documents")),
    "memories": (0.2, _("Recalled memories and messages")),
    "recent_turns": (0.15, _("Recent turns")),
    "tool_results": (0.12, _("Tool results")),
    "budget": (0.1, _("Budget")),
    "query": (0.05, _("Query")),
}


@dataclass(frozen=True, slots=True)
class Difference:
    cause: str
    title: str
    weight: float
    """A fixed rank from 0 to 1, not a probability."""
    before: str
    after: str
    """For a slot: only the texts that the other run lacks."""


def diff_runs(before: Run, after: Run) -> list[Difference]:
    old, new = rebuild(before), rebuild(after)
    old_facts, new_facts = _facts(old), _facts(new)
    found = []
    for cause, (weight, title) in CAUSES.items():
        if cause in old_facts:
            was, now = old_facts[cause], new_facts[cause]
        else:
            was, now = "\n".join(_only_in(old, new, cause)), "\n".join(_only_in(new, old, cause))
        if was != now:
            found.append(Difference(cause, str(title), weight, was, now))
    return found


def _facts(snapshot: Snapshot) -> dict[str, str]:
    run = snapshot.run
    outcome = Outcome.objects.filter(run=run).first() or Outcome()
    versions = run.caller_versions or {}
    return {
        "model": outcome.model,
        "params": orjson.dumps(outcome.params, option=orjson.OPT_SORT_KEYS).decode()
        if outcome.params
        else "",
        "renderer": snapshot.renderer,
        "scene": run.scene,
        "budget": str(run.budget),
        "query": run.query,
        **{name: versions.get(name, "") for name in ("prompt", "workflow", "tool_schema")},
    }


def _only_in(one: Snapshot, other: Snapshot, slot: str) -> list[str]:
    theirs = {piece.excerpt for piece in other.served if piece.slot == slot}
    return [piece.excerpt for piece in one.served if piece.slot == slot and piece.excerpt not in theirs]
