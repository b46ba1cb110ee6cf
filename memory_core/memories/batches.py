"""The messages that one generation reads, and the known memories that it reads them beside."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q, QuerySet

from foundation.spaces.models import Space
from foundation.text.terms import terms
from memory_core.memories.models import Memory
from memory_core.memories.protocol import Conversation, Known, Turn
from memory_core.profiles.sources import follows_doctrine
from memory_core.threads.models import Message
from prompts_registry.endpoint import model_is_set
from prompts_registry.refs import Ref

_BUILTIN_MESSAGES, _BUILTIN_CHARACTERS = 1000, 400_000
_MODEL_MESSAGES, _MODEL_CHARACTERS = 40, 12_000
# What a model is shown of one message, by role.
_SHOWN = {"user": 8000, "assistant": 600}
_KNOWN_SHOWN, _KNOWN_CONSIDERED, _KNOWN_CHARACTERS = 40, 2000, 1000


@dataclass(frozen=True)
class Batch:
    space: Space
    messages: list[Message]
    known: list[Memory]
    for_model: bool

    @cached_property
    def material(self) -> Conversation:
        return Conversation(
            subject_type=self.space.subject_type,
            team_practice=_learns_team_practice(self.space),
            known=[
                Known(
                    number=number,
                    text=memory.text[:_KNOWN_CHARACTERS],
                    key=memory.key,
                    said=memory.said_at_local.date(),
                )
                for number, memory in enumerate(self.known, 1)
            ],
            messages=[
                Turn(
                    number=number,
                    role=message.role,
                    speaker=message.name,
                    said=message.said_at_local,
                    text=_shown(message, self.for_model),
                )
                for number, message in enumerate(self.messages, 1)
            ],
        )

    @property
    def refs(self) -> list[Ref]:
        messages = [Ref("message", message.id) for message in self.messages]
        return messages + [Ref("memory", memory.id) for memory in self.known]


def learnable(space: Space) -> QuerySet[Message]:
    """A message that is kept to its thread for one sentence's sake may still teach with another."""
    return Message.objects.filter(
        space=space, role=Message.Role.USER, reach__in=[Message.Reach.EVERYWHERE, Message.Reach.THREAD]
    )


def batch_after(space: Space, checkpoint: int, epoch: int = 0) -> Batch | None:
    """None when the subject has said nothing since the checkpoint."""
    for_model = model_is_set()
    unread = learnable(space).filter(seq__gt=checkpoint).order_by("seq")
    said = _within_limit(list(unread[: _MODEL_MESSAGES if for_model else _BUILTIN_MESSAGES]), for_model)
    if not said:
        return None
    if not for_model:
        return Batch(space, said, [], for_model)
    messages = sorted([*said, *_asked_before(said)], key=lambda message: message.seq)
    return Batch(space, messages, _related_memories(space, said, epoch), for_model)


def _learns_team_practice(space: Space) -> bool:
    """Where the subject is a group, or the agent writes its team's doctrine."""
    return space.subject_type != "user" or (space.agent is not None and follows_doctrine(space.agent))


def _shown(message: Message, for_model: bool) -> str:
    """People say what matters before or after what they paste, so a long message loses its middle."""
    half = _SHOWN[message.role] // 2
    if for_model and len(message.text) > 2 * half:
        return f"{message.text[:half]}\n…\n{message.text[-half:]}"
    return message.text


def _within_limit(messages: list[Message], for_model: bool) -> list[Message]:
    room = _MODEL_CHARACTERS if for_model else _BUILTIN_CHARACTERS
    for count, message in enumerate(messages):
        room -= len(_shown(message, for_model))
        if room < 0 and count:
            return messages[:count]
    return messages


def _asked_before(said: list[Message]) -> QuerySet[Message]:
    """The assistant's turn before each message, without which "Vegan, mostly" means nothing."""
    before = Q()
    for message in said:
        before |= Q(thread=message.thread_id, position=message.position - 1)
    return Message.objects.filter(before, role=Message.Role.ASSISTANT, reach=Message.Reach.EVERYWHERE)


def _related_memories(space: Space, said: list[Message], epoch: int) -> list[Memory]:
    """Keyed ones first, then by shared terms. A rebuild is not shown what it is replacing."""
    spoken = {term for message in said for term in terms(message.text)}
    active = Memory.objects.filter(space=space, status=Memory.Status.ACTIVE, scene="").exclude(
        origin=Memory.Origin.EXTRACTED, epoch__lt=epoch, reviewer=None
    )
    latest = active.order_by("-seq")[:_KNOWN_CONSIDERED]
    ranked = sorted(
        latest, key=lambda memory: -len(spoken.intersection(terms(memory.text))) - 2 * bool(memory.key)
    )
    return ranked[:_KNOWN_SHOWN]
