"""Why each item of a run was chosen or cut, in plain words."""

from collections.abc import Mapping
from uuid import UUID

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from foundation.spaces.scope import Scope, Subject, readable_spaces
from memory_core.search.finding import Filters, rank
from memwarden.serving.gathering import RECALLED_KINDS
from memwarden.serving.pieces import Piece
from memwarden.serving.rebuild import Snapshot

CHOSEN = {
    "policy": _("The policy in force is always served in full."),
    "persona": _("The persona in force for this run."),
    "rules": _("An active rule that covers this agent, scene and subject."),
    "profile": _("The profile in force is served whatever is asked."),
    "recent_turns": _("One of the latest turns of this thread."),
    "tool_results": _("The result of a tool call among the latest turns."),
    "episodes": _("A recent output, shown so that the agent does not repeat it."),
}
CHOSEN_KIND = {
    "summary": _("Stands in for the earlier part of this thread."),
    "edit": _("What a person made of a recent output."),
}
NO_ROOM = {
    "recent_turns": _("No room in the budget: newer turns came first."),
    "tool_results": _("No room in the budget: newer turns came first."),
    "episodes": _("No room in the budget's share for recent outputs."),
}
NO_ROOM_STANDING = _("No room in the budget's share for persona, rules and profile.")
LEFT_OUT = {
    "duplicate": _("The same words are already in the context."),
    "unpaired": _("A tool call and its result go together, and the other is missing."),
}


class Reasons:
    def __init__(self, snapshot: Snapshot) -> None:
        recalled = [piece for piece in [*snapshot.served, *snapshot.cut] if piece.score is not None]
        recalled.sort(key=lambda piece: -(piece.score or 0))
        self._places = {piece.id: place for place, piece in enumerate(recalled, 1)}
        self._signals = _signals_of(snapshot, 2 * len(recalled))

    def signals(self, piece: Piece) -> Mapping[str, float] | None:
        return None if piece.score is None else self._signals.get(piece.id)

    def sentence(self, piece: Piece) -> StrOrPromise:
        if piece.cut in LEFT_OUT:
            return LEFT_OUT[piece.cut]
        if piece.score is not None:
            place = {"place": self._places[piece.id], "all": len(self._places)}
            if piece.cut:
                return _("No room in the budget for match %(place)d of %(all)d.") % place
            return _("Match %(place)d of %(all)d for the query.") % place
        if piece.cut:
            return NO_ROOM.get(piece.slot, NO_ROOM_STANDING)
        return CHOSEN_KIND.get(piece.kind) or CHOSEN[piece.slot]


def _signals_of(snapshot: Snapshot, limit: int) -> dict[UUID, Mapping[str, float] | None]:
    """A run keeps only the scores, so its search is made again, over what had been said by then."""
    run = snapshot.run
    if not limit or run.space.erased_at:
        return {}
    spaces = readable_spaces(Scope(run.agent, Subject.of(run.space), run.scene))
    filters = Filters(kinds=RECALLED_KINDS, scene=run.scene, thread_id=run.thread_id, as_of=run.created_at)
    ranked = rank(spaces, run.query, limit=limit, filters=filters, explain=True)
    return {item.id: item.signals for item in ranked}
