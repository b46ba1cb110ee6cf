from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from memory_core.memories.batches import batch_after, learnable
from memory_core.memories.builtin_engine import select
from memory_core.memories.protocol import INSTRUCTIONS, Conversation, Findings
from prompts_registry.refs import Ref
from prompts_registry.stages import Stage, declare

_SAMPLE_MESSAGES = 30


def _latest_messages(space: Space) -> tuple[Conversation, Sequence[Ref]] | None:
    latest = learnable(space).order_by("-seq").values_list("seq", flat=True)[:_SAMPLE_MESSAGES]
    batch = batch_after(space, min(latest, default=1) - 1)
    return (batch.material, batch.refs) if batch else None


L1 = declare(
    Stage(
        name="l1",
        label=_("Memories"),
        builtin_prompt=(
            "Remember what will still matter in a later conversation: who the subject is, the people and "
            "work in their life, what they like, avoid and need, how they want to be answered, and notable "
            "events and plans."
        ),
        instructions=INSTRUCTIONS,
        protocol=Findings,
        builtin_engine=select,
        sample=_latest_messages,
        describe=lambda answer: "\n".join(f"- {finding.text}" for finding in answer.memories),
    )
)
