from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from memory_core.summaries.condensing import INSTRUCTIONS, Condensed, ThreadSoFar, Turn, condense
from memory_core.threads.models import Message
from prompts_registry.refs import Ref
from prompts_registry.stages import Stage, declare

MOST_MESSAGES = 40
_CHARACTERS_READ = 1200


def worth_summarising(messages: Sequence[Message]) -> list[Message]:
    """A summary is found from any thread, so it holds nothing that is kept to one, or out of date."""
    return [
        message
        for message in messages
        if message.role in {Message.Role.USER, Message.Role.ASSISTANT}
        and message.reach == Message.Reach.EVERYWHERE
        and message.superseded_at is None
        and message.text
    ]


def material_of(summary: str, messages: Sequence[Message]) -> ThreadSoFar:
    return ThreadSoFar(
        summary=summary,
        messages=[
            Turn(role=m.role, speaker=m.name, said=m.said_at_local.date(), text=m.text[:_CHARACTERS_READ])
            for m in messages
        ],
    )


def _latest_thread(space: Space) -> tuple[ThreadSoFar, Sequence[Ref]] | None:
    newest: QuerySet[Message] = Message.objects.filter(space=space).order_by("-seq")
    latest = newest.filter(thread__in=newest.values("thread")[:1])[:MOST_MESSAGES]
    messages = worth_summarising(list(latest)[::-1])
    return (material_of("", messages), [Ref("message", m.id) for m in messages]) if messages else None


SUMMARY = declare(
    Stage(
        name="summary",
        label=_("Thread summaries"),
        builtin_prompt="Keep what someone joining the conversation now would need to carry it on.",
        instructions=INSTRUCTIONS,
        protocol=Condensed,
        builtin_engine=condense,
        sample=_latest_thread,
        describe=lambda answer: answer.summary,
    )
)
