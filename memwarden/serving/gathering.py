"""The candidates for the part of a context that changes from turn to turn."""

from collections.abc import Sequence

from foundation.spaces.models import Space
from foundation.spaces.scope import Scope
from governance.policies.document import PolicyDocument
from memory_core.search.finding import Filters, Inquiry, Ranked, load
from memory_core.summaries.serving import summary_of
from memory_core.threads.models import Thread
from memory_core.threads.passages import newest_messages
from memwarden.serving.budgeting import Claim, Group
from memwarden.serving.episodes import recent_episodes
from memwarden.serving.framing import heading, is_turn
from memwarden.serving.pieces import Piece
from memwarden.serving.turns import group_turns

# Topics are reached through the profile's navigation, and summaries only repeat their messages.
RECALLED_KINDS = ("message", "memory", "document")
SECTION_ORDER = {"summary": 0, "document": 1, "output": 2, "memory": 3, "message": 4}


def gather(
    scope: Scope,
    space: Space,
    inquiry: Inquiry,
    thread: Thread | None,
    policy: PolicyDocument,
    query: str,
    room: int,
) -> tuple[list[Claim], list[Piece]]:
    """The claims, in the order that spare room is offered to them, and what has no chance of a place."""
    shares, retrieval = policy.budgets, policy.retrieval
    recent = newest_messages(thread.id, retrieval.most_recent_turns) if thread else []
    is_whole_thread = not thread or len(recent) >= thread.message_count
    already_asked = [shown.id for shown in recent[:1] if shown.role == "user" and shown.text == query]
    turns, unpaired = group_turns(recent[len(already_asked) :])
    summary = summary_of(thread.id) if thread and not is_whole_thread else None
    episodes = recent_episodes(space, scope.scene, retrieval)

    filters = Filters(
        kinds=RECALLED_KINDS,
        scene=scope.scene,
        thread_id=thread.id if thread else None,
        forbidden=policy.conduct.forbidden_topics,
    )
    ranked = inquiry.rank(filters, limit=retrieval.most_recalled)
    ranked = [item for item in ranked if not item.duplicate and item.id not in already_asked]
    recalled, beyond_room = _recalled(ranked, room, retrieval.excerpt_tokens)

    has_tools = any(len(group) > 1 for group in turns)
    summaries = [[Piece("recent_turns", "summary", summary[0], text=summary[1])]] if summary else []
    claims = [
        Claim(turns, shares.recent_turns + has_tools * shares.tool_results, unbroken=True),
        Claim(summaries, shares.recent_turns // 3),
        Claim(recalled["memories"], shares.memories, longest=retrieval.excerpt_tokens),
        Claim(recalled["documents"], shares.documents),
        Claim(episodes, shares.episodes, longest=retrieval.excerpt_tokens),
    ]
    return claims, unpaired + beyond_room


def _recalled(
    ranked: Sequence[Ranked], room: int, longest: int
) -> tuple[dict[str, list[Group]], list[Piece]]:
    """Reads only as many texts as could fill the room. Memories count for nothing: most repeat a message."""
    within, beyond, needed = [], [], {"memories": 0, "documents": 0}
    for item in ranked:
        slot = "documents" if item.kind == "document" else "memories"
        if needed[slot] <= room:
            within.append((slot, item))
            needed[slot] += 0 if item.kind == "memory" else min(item.tokens, longest)
        else:
            beyond.append(Piece(slot, item.kind, item.id, score=round(item.score, 3), cut="budget"))
    shown = load(item for _, item in within)
    recalled: dict[str, list[Group]] = {slot: [] for slot in needed}
    for slot, item in within:
        if found := shown.get(item.id):
            recalled[slot].append([Piece.of(slot, item.kind, found, round(item.score, 3))])
    return recalled, beyond


def in_reading_order(taken: Sequence[Group]) -> list[Piece]:
    """Turns oldest first. Then the recalled sections, newest day first, each day as it was said."""
    turns = [group for group in taken if is_turn(group[0])][::-1]
    recalled = [group for group in taken if not is_turn(group[0])]
    recalled.sort(key=lambda group: _place(group[0]))
    return [piece for group in turns + recalled for piece in group]


def _place(piece: Piece) -> tuple[object, ...]:
    section, shown = SECTION_ORDER[piece.kind], piece.shown
    if not shown:
        return (section,)
    if piece.kind == "document":
        return section, heading(piece), shown.id
    if piece.kind == "message":
        return section, -shown.said_at.toordinal(), shown.said_at, shown.id
    return section, -shown.said_at.timestamp()
