"""Weaves a context into the caller's own messages, which all go on as they came. Pure."""

from collections.abc import Sequence
from itertools import takewhile

from memory_core.threads.posting import Said
from memwarden.proxy.history import has_reply
from memwarden.proxy.request import INSTRUCTING_ROLES
from memwarden.serving.context import Context
from memwarden.serving.framing import ChatMessage, is_turn
from memwarden.serving.pieces import Piece


def weave(context: Context, theirs: Sequence[ChatMessage], history: Sequence[Said]) -> list[ChatMessage]:
    """Our system message, theirs, turns older than theirs, and their turns with the recalled block."""
    served = [piece for piece in context.pieces if is_turn(piece) and not piece.cut]
    system, *varying, _query = context.messages
    earlier, recalled = varying[: _count_earlier(served, history)], varying[len(served) :]
    instructions = list(takewhile(lambda message: message["role"] in INSTRUCTING_ROLES, theirs))
    turns = theirs[len(instructions) :]
    asked = max((place for place, turn in enumerate(turns) if turn["role"] == "user"), default=0)
    return [system, *instructions, *earlier, *turns[:asked], *recalled, *turns[asked:]]


def _count_earlier(served: Sequence[Piece], history: Sequence[Said]) -> int:
    """How many of the thread's recent turns come before what the caller sent."""
    said = [(piece.shown.role, piece.shown.text.strip()) for piece in served if piece.shown]
    first = (history[0].role, history[0].text.strip())
    if has_reply(history):
        return said.index(first) if first in said else 0
    is_opening_again = [turn for turn in said if turn[0] != "assistant"] == [first]
    return 0 if is_opening_again else len(served)
