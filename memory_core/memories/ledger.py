"""Puts new statements in their place among a space's memories: as repeats, successors, history or conflicts.

Every change to a space's memories goes through one `Ledger`, under the space's lock. It works in memory,
and `commit` then writes the rows, the index and the consequences together.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from foundation.compiled import insert_all
from foundation.spaces.models import Space
from memory_core.memories.comparing import (
    are_comparable,
    concern_different_people,
    contradicts,
    ended_by,
    ends_others,
    repeats,
)
from memory_core.memories.extractive.figures import corrects_a_figure, may_correct
from memory_core.memories.extractive.statements import slip_in
from memory_core.memories.models import Memory, Source
from memory_core.memories.outdating import outdate_sources
from memory_core.memories.passages import entry_for
from memory_core.memories.slips import put_right
from memory_core.search.indexing import end_validity, index
from memory_core.topics.triggers import memories_changed, withdraw_sources

Status = Memory.Status
Ending = Memory.Ending

_RECENT_ENOUGH_TO_CORRECT = 1000
_CHANGING_FIELDS = [
    *("status", "hold", "ending", "superseded_by", "conflicts_with", "pinned", "seq", "key", "importance"),
    *("evidence_count", "confidence_method", "last_said_at", "valid_until", "expires_at"),
    *("reviewer", "reviewed_at", "epoch", "generation_id"),
]


@dataclass(frozen=True)
class Draft:
    memory: Memory
    """Fingerprinted. With a `hold`, it waits for review."""
    source: Source | None = None
    replaces: Sequence[UUID] = ()
    doubts: Sequence[UUID] = ()


class Ledger:
    def __init__(self, space: Space) -> None:
        self.space = space
        self._now = timezone.now()
        self._by_id: dict[UUID, Memory] = {}
        self._by_mark: dict[object, list[Memory]] = defaultdict(list)
        self._sources: dict[UUID, list[Source]] = defaultdict(list)
        self._new_sources: list[Source] = []
        self._changed: dict[UUID, Memory] = {}
        self._to_index: dict[UUID, Memory] = {}
        self._ended: dict[UUID, Memory] = {}

    def enter(self, drafts: Sequence[Draft]) -> list[Memory | None]:
        """The memory that stands for each draft; None if a person has ruled on it, or it corrects none."""
        self._load_relatives(drafts)
        in_order_said = sorted(drafts, key=lambda draft: draft.memory.said_at)
        placed = {draft.memory.id: self._place(draft) for draft in in_order_said}
        return [placed[draft.memory.id] for draft in drafts]

    def track(self, memory: Memory) -> None:
        """Has `commit` save a row that the caller holds and changes."""
        self._know([memory])
        self._changed[memory.id] = memory

    def activate(self, memory: Memory, *, disputed: Sequence[UUID], prevails: bool) -> None:
        """By a person's decision, which settles the `disputed` whichever was said first."""
        self.track(memory)
        self._load_relatives([Draft(memory, doubts=disputed)])
        self._take_effect(memory, [rival for rival in self._rivals(memory, ()) if rival.id not in disputed])
        for old in filter(None, map(self._by_id.get, disputed)):
            if prevails and old.status == Status.ACTIVE:
                self.end(old, Ending.SUPERSEDED, at=max(memory.said_at, old.said_at), successor=memory)

    def refresh(self, memory: Memory) -> None:
        """For a memory whose weight or lifetime has changed."""
        self._changed[memory.id] = self._to_index[memory.id] = memory

    def end(self, memory: Memory, ending: Ending, *, at: datetime, successor: Memory | None = None) -> None:
        memory.status, memory.ending, memory.valid_until = Status.RETIRED, ending, at
        memory.superseded_by = successor
        self._changed[memory.id] = self._ended[memory.id] = memory

    def commit(self) -> None:
        stored_and_ended = [memory for memory in self._ended.values() if not memory._state.adding]
        live = [memory for memory in self._to_index.values() if memory.status == Status.ACTIVE]
        for seq, memory in enumerate(live, self.space.advance(len(live)) if live else 0):
            memory.seq = seq
        stored = [memory for memory in self._changed.values() if not memory._state.adding]
        insert_all([memory for memory in self._changed.values() if memory._state.adding])
        for memory in stored:
            memory.save(update_fields=_CHANGING_FIELDS)
        insert_all(self._new_sources)
        index(self.space, map(entry_for, self._to_index.values()))
        for memory in stored_and_ended:
            end_validity(self.space, [memory.id], memory.valid_until or self._now)
        outdate_sources(self.space, self._ended.values())
        if stored_and_ended:
            withdraw_sources(self.space, [memory.id for memory in stored_and_ended], forget=False)
        if live:
            memories_changed(self.space)

    def _place(self, draft: Draft) -> Memory | None:
        new = draft.memory
        swap = slip_in(new.text) if new.confidence_method == Memory.Method.QUOTED else None
        for earlier in self._drawn_from_same_words(draft.source):
            if swap or earlier.wording == new.wording:
                earlier.epoch, earlier.generation_id = new.epoch, new.generation_id
                self._changed[earlier.id] = earlier
                return earlier
            if earlier.reviewer_id:
                return None
        if swap and draft.source:
            if slipped := put_right(new, draft.source, swap, self._said_before(new)):
                draft = replace(draft, replaces=[slipped.id])
            elif not corrects_a_figure(new.text):
                return None
        rivals = self._rivals(new, draft.replaces)
        if not new.hold and (disputed := self._disputed(draft, rivals)):
            new.hold, new.conflicts_with = Memory.Hold.CONFLICT, disputed
        memory = self._twin(new) or new
        if memory is new:
            self.track(new)
            if new.hold:
                new.status = Status.CANDIDATE
            else:
                self._take_effect(new, rivals)
        elif not new.hold or new.hold == Memory.Hold.CONFLICT:
            self._add_evidence(memory, draft, rivals)
        if draft.source:
            draft.source.memory = memory
            self._new_sources.append(draft.source)
            self._sources[draft.source.message_id].append(draft.source)
        return memory

    def _take_effect(self, memory: Memory, rivals: list[Memory]) -> None:
        memory.status = Status.ACTIVE
        self.refresh(memory)
        self._supersede(rivals, memory, memory.last_said_at)
        if later := [rival for rival in rivals if rival.last_said_at > memory.last_said_at]:

            def resumed(rival: Memory) -> datetime:
                return rival.said_at if rival.said_at > memory.last_said_at else rival.last_said_at

            successor = min(later, key=resumed)
            self.end(memory, Ending.SUPERSEDED, at=resumed(successor), successor=successor)

    def _supersede(self, rivals: list[Memory], successor: Memory, at: datetime) -> None:
        for rival in rivals:
            if rival is not successor and rival.last_said_at <= at and (rival.valid_until or at) >= at:
                self.end(rival, Ending.SUPERSEDED, at=at, successor=successor)

    def _add_evidence(self, twin: Memory, draft: Draft, rivals: list[Memory]) -> None:
        new = draft.memory
        from_same_message = self._sources[draft.source.message_id] if draft.source else []
        if all(source.memory_id != twin.id for source in from_same_message):
            twin.evidence_count += 1
        twin.last_said_at = max(twin.last_said_at, new.said_at)
        twin.key, twin.epoch = twin.key or new.key, max(twin.epoch, new.epoch)
        self._changed[twin.id] = twin
        if new.origin != Memory.Origin.EXTRACTED and twin.expires_at != new.expires_at and not twin.pinned:
            twin.expires_at = new.expires_at
            self.refresh(twin)
        if twin.status == Status.ACTIVE and not new.hold:
            self._supersede(rivals, twin, new.said_at)

    def _twin(self, new: Memory) -> Memory | None:
        def stands(old: Memory) -> bool:
            if old.status == Status.CANDIDATE:
                return bool(new.hold)
            if old.ending == Ending.SUPERSEDED:
                return old.said_at <= new.said_at < (old.valid_until or self._now)
            return old.status == Status.ACTIVE and not (old.lapses_at and old.lapses_at <= self._now)

        return next((old for old in self._relatives(new) if stands(old) and repeats(new, old)), None)

    def _rivals(self, new: Memory, named: Sequence[UUID]) -> list[Memory]:
        """What it contradicts, now or in the past."""
        found = [old for old in self._relatives(new) if _has_held(old) and contradicts(new, old)]
        if ends_others(new):
            found += ended_by(new, self._said_before(new))
        return found + [
            old
            for old in filter(None, map(self._by_id.get, named))
            if _has_held(old) and old.wording != new.wording and not concern_different_people(new, old)
        ]

    def _disputed(self, draft: Draft, rivals: list[Memory]) -> Memory | None:
        """An active memory that only a person may set the draft against."""
        new = draft.memory
        doubted = [old for old in map(self._by_id.get, draft.doubts) if old and old not in rivals]
        if not new.creator_id:
            doubted += [old for old in rivals if old.pinned and old.last_said_at <= new.said_at]
        if not rivals and _may_be_a_correction(new):
            doubted += [old for old in self._said_before(new) if may_correct(new.text, old.text)]
        return next((old for old in doubted if old.status == Status.ACTIVE), None)

    def _said_before(self, new: Memory) -> list[Memory]:
        """The active ones among those loaded, newest first."""
        active = (old for old in self._by_id.values() if old.status == Status.ACTIVE and old is not new)
        earlier = [old for old in active if old.said_at <= new.said_at and are_comparable(new, old)]
        return sorted(earlier, key=lambda old: (old.last_said_at, old.id), reverse=True)

    def _relatives(self, new: Memory) -> list[Memory]:
        found = {old.id: old for mark in _marks(new) for old in self._by_mark[mark]}
        return [
            old
            for old in found.values()
            if not (old.valid_until and old.valid_until <= new.said_at)
            and old.id != new.id
            and are_comparable(new, old)
        ]

    def _drawn_from_same_words(self, source: Source | None) -> list[Memory]:
        """What a rebuild meets again. Those that a person has ruled on come last."""
        if not source:
            return []
        stored = self._sources[source.message_id]
        met = [self._by_id[s.memory_id] for s in stored if s.overlaps(source)]
        met = [memory for memory in met if memory.ending != Ending.REBUILT]
        return sorted(met, key=lambda memory: bool(memory.reviewer_id))

    def _load_relatives(self, drafts: Sequence[Draft]) -> None:
        for source in Source.objects.filter(message__in={d.source.message_id for d in drafts if d.source}):
            self._sources[source.message_id].append(source)
        named = {source.memory_id for sources in self._sources.values() for source in sources}
        named.update(memory_id for draft in drafts for memory_id in (*draft.replaces, *draft.doubts))
        memories = [draft.memory for draft in drafts]
        of_space = Memory.objects.filter(space=self.space)
        related = (
            Q(wording__in={memory.wording for memory in memories})
            | Q(slot__in={memory.slot for memory in memories} - {None})
            | Q(key__in={memory.key for memory in memories} - {""})
        )
        earliest = min((memory.said_at for memory in memories), default=self._now)
        self._know(of_space.filter(Q(id__in=named) | related & ~Q(valid_until__lte=earliest)))
        if any(_may_be_a_correction(each) or ends_others(each) or slip_in(each.text) for each in memories):
            self._know(of_space.filter(status=Status.ACTIVE).order_by("-seq")[:_RECENT_ENOUGH_TO_CORRECT])

    def _know(self, memories: Iterable[Memory]) -> None:
        for memory in memories:
            if self._by_id.setdefault(memory.id, memory) is memory:
                for mark in _marks(memory):
                    self._by_mark[mark].append(memory)


def _has_held(memory: Memory) -> bool:
    return memory.status == Status.ACTIVE or memory.ending == Ending.SUPERSEDED


def _may_be_a_correction(memory: Memory) -> bool:
    return memory.confidence_method == Memory.Method.QUOTED and corrects_a_figure(memory.text)


def _marks(memory: Memory) -> list[object]:
    return [mark for mark in (memory.wording, memory.slot, memory.key) if mark]
