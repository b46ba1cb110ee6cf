"""Gathering what one step of L3 works on."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from foundation.spaces.models import Space
from foundation.versions import IS_LIVE
from memory_core.profiles.composition import escape_markup, room_beside, without_navigation
from memory_core.profiles.models import Checkpoint, Profile, ProfileVersion
from memory_core.profiles.protocol import ChangedTopic, ProfileMaterial
from memory_core.topics.material import memories_behind, weights_of
from memory_core.topics.models import TopicVersion
from memory_core.topics.statements import read_statements
from prompts_registry.refs import Ref
from prompts_registry.strands import PRACTICE, strand_by_words

_SPACES_A_STEP = 3


def live_topics_of(spaces: QuerySet[Space]) -> QuerySet[TopicVersion]:
    return TopicVersion.objects.filter(IS_LIVE, space__in=spaces).order_by("space_id", "head_id")


def unread_topics(profile: Profile, sources: QuerySet[Space]) -> QuerySet[TopicVersion]:
    read = Checkpoint.objects.filter(profile=profile, source=OuterRef("space")).values("seq")
    return live_topics_of(sources).filter(
        seq__gt=Coalesce(Subquery(read), 0, output_field=Checkpoint.seq.field)
    )


@dataclass(frozen=True)
class Step:
    is_doctrine: bool
    subject_type: str
    basis: ProfileVersion | None
    changed: list[TopicVersion]
    # The topics that the navigation lists.
    listed: list[TopicVersion]
    # By source space: the checkpoint after this step.
    reached: dict[UUID, int]

    @classmethod
    def of(cls, profile: Profile, sources: QuerySet[Space]) -> "Step":
        unread = unread_topics(profile, sources)
        spaces = unread.order_by("space_id").values("space_id").distinct()[:_SPACES_A_STEP]
        changed = list(unread.filter(space__in=spaces))
        reached: dict[UUID, int] = defaultdict(int)
        for topic in changed:
            reached[topic.space_id] = max(reached[topic.space_id], topic.seq)
        basis = profile.version(profile.basis) if profile.basis else None
        subject_type = profile.space.subject_type
        if profile.is_doctrine:
            return cls(
                True, subject_type, basis, [topic for topic in changed if _practice_in(topic)], [], reached
            )
        return cls(False, subject_type, basis, changed, list(live_topics_of(sources)), reached)

    @property
    def titles(self) -> list[str]:
        return [topic.title for topic in self.listed]

    @property
    def material(self) -> ProfileMaterial:
        behind = memories_behind([*self.changed, *self.listed])
        weights = weights_of(memory for memories in behind.values() for memory in memories)
        return ProfileMaterial(
            kind="doctrine" if self.is_doctrine else "portrait",
            subject_type=self.subject_type,
            mode="incremental" if self.basis else "first",
            current=without_navigation(self.basis.text) if self.basis else "",
            topics=[
                ChangedTopic(
                    title=t.title, text=escape_markup(_practice_in(t) if self.is_doctrine else t.text)
                )
                for t in self.changed
            ],
            most_characters=room_beside(self.titles),
            weights={escape_markup(text): weight for text, weight in weights.items()},
        )

    @property
    def inputs(self) -> list[Ref]:
        return [topic.ref for topic in self.changed] + ([self.basis.ref] if self.basis else [])

    @property
    def sources(self) -> list[Ref]:
        """A title in the navigation is a topic's words too."""
        return list(dict.fromkeys([*self.inputs, *(topic.ref for topic in self.listed)]))


def _practice_in(topic: TopicVersion) -> str:
    """Every user of the team is served its doctrine, so its writer sees nothing else of anyone's life."""
    statements = read_statements(topic.text)
    return "\n".join(s.line for s in statements if strand_by_words(s.text) is PRACTICE)
