"""The agent's recent outputs, with their edits and failures, so that it repeats neither."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from foundation.compiled import CompiledQuery, Slot
from foundation.spaces.models import Space
from governance.feedback.models import Feedback
from governance.policies.sections.retrieval import Retrieval
from governance.runs.models import Outcome
from memory_core.search.loaders import Shown, loads
from memwarden.serving.pieces import Piece

MOST_EPISODES = 50

_OUTPUT_COLUMNS = ("id", "created_at", "status", "output", "error", "run")
_recent = CompiledQuery(
    lambda: (
        Outcome.objects.filter(space=Slot("space"), is_episode=True, created_at__gt=Slot("since"))
        .filter(run__scene__any=Slot("scenes"))
        .order_by("-created_at")
        .values_list(*_OUTPUT_COLUMNS)[:MOST_EPISODES]
    )
)
_verdicts = CompiledQuery(
    lambda: Feedback.objects.filter(run__any=Slot("runs")).exclude(verdict="approved").order_by("id")
)
_outputs_by_id = CompiledQuery(
    lambda: Outcome.objects.filter(id__any=Slot("ids")).values_list(*_OUTPUT_COLUMNS)
)
_edits_by_id = CompiledQuery(lambda: Feedback.objects.filter(id__any=Slot("ids")))


def recent_episodes(space: Space, scene: str, settings: Retrieval) -> list[list[Piece]]:
    """Newest first: each output, with the last edit or rejection of it."""
    since = timezone.now() - timedelta(hours=settings.episode_hours)
    rows = _recent(space=space.id, since=since, scenes=["", scene])[: settings.most_episodes]
    groups = {row[-1]: [Piece.of("episodes", "output", _output(row))] for row in rows}
    for feedback in _verdicts(runs=list(groups)) if groups else ():
        groups[feedback.run_id][1:] = [Piece.of("episodes", "edit", _edit(feedback))]
    return list(groups.values())


@loads("output", _outputs_by_id)
def _output(row: Any) -> Shown:
    id_, created_at, status, output, error, _ = row
    if status == Outcome.Status.FAILED:
        return Shown(
            id=id_,
            text=f"{output} (error: {error})" if error else output,
            said_at=created_at,
            speaker="failed",
        )
    return Shown(id=id_, text=output, said_at=created_at, speaker="written")


@loads("edit", _edits_by_id)
def _edit(feedback: Feedback) -> Shown:
    # Never the comment: an instruction reaches the agent only as an approved rule.
    text = feedback.final if feedback.verdict == "edited" else "the output above"
    return Shown(id=feedback.id, text=text, said_at=feedback.created_at, speaker=feedback.verdict)
