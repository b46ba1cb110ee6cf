"""Gathering what one step of L2 works on, and telling which memories each of its topics rests on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from foundation.spaces.models import Space
from foundation.text.terms import terms
from foundation.versions import IS_LIVE
from memory_core.memories.models import Memory
from memory_core.topics.models import Filing, TopicVersion
from memory_core.topics.protocol import NewMemory, TopicDraft, TopicMaterial, TopicNote
from memory_core.topics.statements import Weight, as_statement, read_statements
from prompts_registry.endpoint import model_is_set
from prompts_registry.lineage import sources_of
from prompts_registry.refs import Ref

_MEMORIES_A_STEP, _MEMORIES_A_MODEL_STEP = 500, 40
# A topic that holds this share of a memory's terms has used it, whether or not it says so.
_ECHO = 0.7

# What may enter a topic: nothing that is held, has ended, will expire or belongs to one scene.
DURABLE = Q(status=Memory.Status.ACTIVE, scene="", expires_at=None)


def durable_memories(space: Space) -> QuerySet[Memory]:
    return Memory.objects.filter(DURABLE, space=space)


def unfiled_memories(space: Space) -> QuerySet[Memory]:
    filed = Filing.objects.filter(memory_id=OuterRef("id"), seq=OuterRef("seq"))
    return durable_memories(space).filter(~Exists(filed))


def live_topics(space: Space) -> QuerySet[TopicVersion]:
    return TopicVersion.objects.filter(IS_LIVE, space=space).select_related("head").order_by("head_id")


def statement_of(memory: Memory) -> str:
    """A value written under a key says little without it, and "I" little without its speaker."""
    label = memory.speaker if memory.origin == Memory.Origin.EXTRACTED else memory.key or memory.speaker
    return as_statement(f"{label}: {memory.text}" if label else memory.text)


def weights_of(memories: Iterable[Memory]) -> dict[str, Weight]:
    return {
        statement_of(memory): Weight(2.0 if memory.pinned else memory.importance, memory.said_at.timestamp())
        for memory in memories
    }


def memories_behind(topics: Sequence[TopicVersion]) -> dict[UUID, list[Memory]]:
    sources = sources_of([topic.id for topic in topics])
    memories = Memory.objects.in_bulk({ref.id for refs in sources.values() for ref in refs})
    return {
        topic.id: [memories[ref.id] for ref in sources[topic.id] if ref.id in memories] for topic in topics
    }


@dataclass(frozen=True)
class Step:
    """Topics and new memories by the short names that the engine knows them by."""

    topics: dict[str, TopicVersion]
    memories: dict[str, Memory]
    behind: dict[UUID, list[Memory]]

    @classmethod
    def of(cls, topics: Sequence[TopicVersion], memories: QuerySet[Memory]) -> "Step":
        size = _MEMORIES_A_MODEL_STEP if model_is_set() else _MEMORIES_A_STEP
        batch = memories.order_by("said_at", "seq")[:size]
        return cls(
            {f"t{number}": topic for number, topic in enumerate(topics, 1)},
            {f"m{number}": memory for number, memory in enumerate(batch, 1)},
            memories_behind(topics),
        )

    @property
    def material(self) -> TopicMaterial:
        return TopicMaterial(
            topics=[TopicNote(id=name, title=t.title, text=t.text) for name, t in self.topics.items()],
            memories=[
                NewMemory(id=name, text=statement_of(m), kind=m.kind, said=m.said_at_local.date().isoformat())
                for name, m in self.memories.items()
            ],
            weights=weights_of(self._all_memories),
        )

    @property
    def inputs(self) -> list[Ref]:
        memories = [Ref("memory", memory.id) for memory in self.memories.values()]
        return memories + [topic.ref for topic in self.topics.values()]

    @property
    def _all_memories(self) -> list[Memory]:
        return [memory for known in self.behind.values() for memory in known] + list(self.memories.values())

    def sources(self, draft: TopicDraft, drafts: Sequence[TopicDraft]) -> list[Ref]:
        """Exact where every line quotes a memory. Otherwise wide, since a withdrawal must miss nothing."""
        lines = {statement.text for statement in read_statements(draft.text)}
        used = [memory for memory in self._all_memories if statement_of(memory) in lines]
        if not lines or lines - set(map(statement_of, used)):
            cited = {name for other in drafts for name in other.memories}
            written = set(terms(f"{draft.title} {draft.text}"))
            used += [m for name in draft.replaces for m in self.behind[self.topics[name].id]]
            used += [m for name, m in self.memories.items() if name in draft.memories or name not in cited]
            used += [memory for memory in self._all_memories if _echoes(written, memory)]
        return list(dict.fromkeys(Ref("memory", memory.id) for memory in used))


def _echoes(written: set[str], memory: Memory) -> bool:
    own = set(terms(memory.text))
    return bool(own) and len(own & written) >= _ECHO * len(own)
