"""A recalled item as the console shows it: what it is, where it lives, and why it ranked."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Model
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from governance.personas.models import PersonaVersion
from governance.policies.models import PolicyVersion
from governance.rules.models import RuleVersion
from memory_core.documents.models import Chunk
from memory_core.memories.models import Memory
from memory_core.profiles.models import ProfileVersion
from memory_core.summaries.models import Summary
from memory_core.threads.models import Message
from memory_core.topics.models import TopicVersion
from memwarden.console.shell.markup import label_for, page_of

MODELS: dict[str, type[Model]] = {
    "message": Message,
    "memory": Memory,
    "summary": Summary,
    "topic": TopicVersion,
    "document": Chunk,
    "policy": PolicyVersion,
    "persona": PersonaVersion,
    "rule": RuleVersion,
    "profile": ProfileVersion,
}
KINDS = {
    "message": _("Message"),
    "memory": _("Memory"),
    "summary": _("Summary"),
    "topic": _("Topic"),
    "document": _("Document"),
    "policy": _("Policy"),
    "persona": _("Persona"),
    "rule": _("Rule"),
    "profile": _("Profile"),
    "output": _("Earlier output"),
    "edit": _("A person's edit"),
}
SIGNALS = {
    name: reason
    for reason, names in [
        (_("Close in meaning"), ["meaning"]),
        (_("Shares its words"), ["keywords", "all_terms"]),
        (_("Its neighbours match"), ["answers_match", "continues_match", "nearby_terms"]),
        (_("Its thread matches"), ["thread_keywords", "thread_best"]),
        (_("By the speaker asked about"), ["first_speaker", "named_speaker", "assistant_asked_for"]),
        (_("From the time asked about"), ["in_period", "after_period", "gives_time_in_period"]),
        (
            _("Gives the kind of answer asked for"),
            ["gives_time", "dates_event", "gives_number", "gives_name"],
        ),
        (_("States a preference"), ["states_preference"]),
        (_("Recent"), ["freshness"]),
        (_("Important"), ["importance"]),
        (_("Same scene"), ["same_scene"]),
    ]
    for name in names
}
MOST_REASONS = 3


@dataclass(frozen=True)
class Item:
    kind: str
    id: UUID
    text: str | None  # None once it is forgotten.
    said_at: datetime | None = None
    score: float | None = None
    signals: Mapping[str, float] | None = None

    @property
    def label(self) -> StrOrPromise:
        return KINDS.get(self.kind) or label_for(self.kind)

    @property
    def url(self) -> str:
        return page_of(MODELS[self.kind], self.id) if self.text and self.kind in MODELS else ""

    @property
    def reasons(self) -> list[str]:
        """The signals that raised its score most."""
        signals = self.signals or {}
        strongest = sorted(signals, key=lambda name: -signals[name])
        raising = (str(SIGNALS[name]) for name in strongest if signals[name] > 0 and name in SIGNALS)
        return list(dict.fromkeys(raising))[:MOST_REASONS]
