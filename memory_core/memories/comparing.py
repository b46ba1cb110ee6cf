"""When two memories are the same, and when they cannot both hold."""

from collections.abc import Iterable

from foundation.text.hashing import hashed_number
from foundation.text.terms import terms
from memory_core.memories.extractive.claims import Claim, claim_of
from memory_core.memories.extractive.wording import wording_of
from memory_core.memories.models import Memory


def fingerprint(memory: Memory) -> None:
    """Sets the hashes of a new memory, and the key that its wording implies."""
    claim = _claim(memory)
    memory.wording = hashed_number(wording_of(memory.text))
    memory.slot = hashed_number(claim.slot) if claim else None
    memory.key = memory.key or (claim.key if claim else "")


def are_comparable(one: Memory, other: Memory) -> bool:
    """Two people in one space each have an "I", and a scene is a world of its own."""
    return one.scene == other.scene and (one.speaker == other.speaker or not (one.speaker and other.speaker))


def repeats(new: Memory, old: Memory) -> bool:
    if new.happened_on != old.happened_on or _has_another_key(new, old):
        return False
    if _rewrites_field(new, old):
        return new.text == old.text
    if new.wording == old.wording:
        return True
    claim, earlier = _rival_claims(new, old) or (None, None)
    return bool(
        claim and earlier and claim.is_whole and claim.agrees_with(earlier) and claim.value == earlier.value
    )


def contradicts(new: Memory, old: Memory) -> bool:
    if _rewrites_field(new, old):
        return new.text != old.text
    if claims := _rival_claims(new, old):
        return claims[0].contradicts(claims[1])
    return _shares_key(new, old) and new.wording != old.wording


def ended_by(new: Memory, others: Iterable[Memory]) -> list[Memory]:
    """What it says is over, without sharing a slot: "I quit coffee" ends "I drink coffee daily"."""
    claim = _claim(new)
    if not (claim and claim.reaches_other_slots):
        return []
    clues = {*claim.value, *claim.instead_of, claim.verb}
    near = (old for old in others if not clues.isdisjoint(terms(old.text)))
    return [old for old in near if (earlier := _claim(old)) and claim.ends(earlier)]


def _rewrites_field(new: Memory, old: Memory) -> bool:
    """A writer's value for a key is taken exactly: no reading of it can outrank the writer."""
    return new.origin != Memory.Origin.EXTRACTED and _shares_key(new, old)


def concern_different_people(one: Memory, other: Memory) -> bool:
    first, second = _claim(one), _claim(other)
    return bool(first and second and first.who and second.who and first.who != second.who)


def _shares_key(one: Memory, other: Memory) -> bool:
    return bool(one.key) and one.key == other.key


def _has_another_key(new: Memory, old: Memory) -> bool:
    """The same words under two keys fill two fields. An engine's choice of key makes no such difference."""
    return new.origin != Memory.Origin.EXTRACTED and bool(new.key and old.key) and new.key != old.key


def _rival_claims(one: Memory, other: Memory) -> tuple[Claim, Claim] | None:
    """Writers who gave two memories different keys meant them to stand side by side."""
    if one.slot is None or one.slot != other.slot:
        return None
    first, second = _claim(one), _claim(other)
    if not (first and second):
        return None
    are_kept_apart = one.key not in {"", first.key, other.key} and other.key not in {"", second.key}
    return None if are_kept_apart else (first, second)


def ends_others(memory: Memory) -> bool:
    return (claim := _claim(memory)) is not None and claim.reaches_other_slots


def _claim(memory: Memory) -> Claim | None:
    """Reading a text is most of the work. The result is kept on the instance, so that it goes with it."""
    if memory.kind == Memory.Kind.EPISODE:
        return None
    claims: dict[str, Claim | None] = vars(memory).setdefault("claims_by_text", {})
    if memory.text not in claims:
        claims[memory.text] = claim_of(memory.text)
    return claims[memory.text]
