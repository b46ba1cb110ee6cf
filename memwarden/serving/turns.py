"""A thread's recent turns, with each tool result beside its call. Pure."""

from collections.abc import Sequence

from memory_core.search.loaders import Shown
from memwarden.serving.pieces import Piece


def group_turns(newest_first: Sequence[Shown]) -> tuple[list[list[Piece]], list[Piece]]:
    """The groups to serve, newest first, and what is left out. Providers refuse a call or a result alone."""
    groups, results = [], dict[str, Piece]()
    unpaired = []
    for shown in newest_first:
        if shown.role == "tool":
            result = Piece.of("tool_results", "message", shown)
            if results.setdefault(shown.details["tool_call_id"], result) is not result:
                unpaired.append(result)
            continue
        turn = Piece.of("recent_turns", "message", shown)
        calls = list(dict.fromkeys(call["id"] for call in shown.details["tool_calls"] or ()))
        turn.with_calls = shown.role == "assistant" and bool(calls) and all(call in results for call in calls)
        if turn.with_calls:
            groups.append([turn, *(results.pop(call) for call in calls)])
        elif shown.text.strip():
            groups.append([turn])
        elif calls:
            unpaired.append(turn)
    unpaired += results.values()
    for piece in unpaired:
        piece.cut = "unpaired"
    return groups, unpaired
