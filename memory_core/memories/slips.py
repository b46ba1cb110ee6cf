"""Puts a slip of the tongue right: after "I meant walnuts, not peanuts", the memory says walnuts."""

from collections.abc import Iterable
from datetime import timedelta

from foundation.text.terms import terms
from memory_core.gate.authority import asks_for_authority
from memory_core.gate.cues import fold
from memory_core.memories.comparing import fingerprint
from memory_core.memories.extractive.claims import claim_of
from memory_core.memories.extractive.statements import durable_statements
from memory_core.memories.extractive.swaps import Swap
from memory_core.memories.models import Memory, Source
from memory_core.threads.models import Message

_TURNS_LOOKED_BACK = 20
_STILL_IN_MIND = timedelta(days=1)


def put_right(new: Memory, source: Source, swap: Swap, newest_first: Iterable[Memory]) -> Memory | None:
    """Rewords `new` as the memory that had the slip, and gives that one. None if no memory had it."""
    message = source.message
    earlier = Message.objects.filter(space=message.space_id, role=Message.Role.USER, seq__lt=message.seq)
    turns = [message.text[: source.start].strip()]
    turns += earlier.order_by("-seq").values_list("text", flat=True)[:_TURNS_LOOKED_BACK]
    if not swap.wrong:
        swap = swap._replace(wrong=_last_word_told(next(filter(None, turns), "")))
    # The slip is where the word was last used, which may be a mere request: "Any recipe with peanuts?"
    # Or they had it right, and it is the agent whom they correct.
    slipped = next((turn for turn in turns if swap.is_in(turn) or swap.right.lower() in turn.lower()), None)
    if slipped and not any(swap.is_in(slipped[start:end]) for start, end, _ in durable_statements(slipped)):
        return None
    fresh = (memory for memory in newest_first if new.said_at - memory.last_said_at <= _STILL_IN_MIND)
    old = next((memory for memory in fresh if swap.is_in(memory.text)), None)
    if old is None or asks_for_authority(fold(text := swap.applied_to(old.text))):
        return None
    new.text, new.kind, new.key, new.importance = text, old.kind, old.key, old.importance
    new.happened_on, new.expires_at = old.happened_on, old.expires_at
    new.confidence_method = Memory.Method.PARAPHRASED
    fingerprint(new)
    return old


def _last_word_told(turn: str) -> str:
    """What a bare "I meant viola" replaces: the value that ends the turn before, if it says no more."""
    claim, last = claim_of(turn), turn.rstrip(".! ").rpartition(" ")[2]
    is_value = claim and claim.is_whole and set(terms(last)) in (claim.value, set(claim.limits[1:]))
    return last if is_value else ""
