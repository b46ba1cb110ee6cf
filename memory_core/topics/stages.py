from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from memory_core.topics.builtin import file_memories
from memory_core.topics.material import Step, durable_memories
from memory_core.topics.protocol import (
    LONGEST_TITLE,
    LONGEST_TOPIC,
    MOST_TOPICS,
    TopicChanges,
    TopicMaterial,
)
from prompts_registry.refs import Ref
from prompts_registry.stages import Stage, declare

_PROMPT = """\
Keep a few lasting notes on the strands of this subject's life and work. Group memories by what they are \
about, not by when they were said. Keep names, numbers, dates and reasons, and drop what repeats."""

_INSTRUCTIONS = f"""\
You keep the topics of one subject. `topics` are the notes so far and `memories` are new statements, each \
with the day it was said.
- Answer with only the topics that you add or rewrite, each with its whole `text`. The others stay.
- `replaces` lists the ids of the topics that it takes the place of: none for a new topic, one for a \
rewrite, several for a merger. Keep what they said unless a newer memory overrules it.
- `memories` lists the id of every new memory that the topic uses.
- There are at most {MOST_TOPICS} topics in all: when they are full, merge related ones. A text has at most \
{LONGEST_TOPIC} characters and a title {LONGEST_TITLE}.
- State only what the material states, in its language. What a team requires is no trait of the person.
- Give a `profile_update_reason` if the subject's short profile should change now, and "" if it can wait."""


def _sample(space: Space) -> tuple[TopicMaterial, list[Ref]] | None:
    step = Step.of([], durable_memories(space))
    return (step.material, step.inputs) if step.memories else None


def _describe(answer: TopicChanges) -> str:
    return "\n\n".join(f"## {topic.title}\n{topic.text}" for topic in answer.topics)


L2 = declare(
    Stage(
        name="l2",
        label=_("Topics"),
        builtin_prompt=_PROMPT,
        instructions=_INSTRUCTIONS,
        protocol=TopicChanges,
        builtin_engine=file_memories,
        sample=_sample,
        describe=_describe,
    )
)
