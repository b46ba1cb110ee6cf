from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from memory_core.profiles.builtin import write_profile
from memory_core.profiles.composition import escape_markup
from memory_core.profiles.material import Step
from memory_core.profiles.protocol import ProfileMaterial, WrittenProfile
from memory_core.topics.material import live_topics
from prompts_registry.refs import Ref
from prompts_registry.stages import Stage, declare

_PROMPT = """\
For a portrait, scan the topics in four layers, and give each layer that has evidence its own heading:
1. Basic facts: who they are, where they live, their work, family and health.
2. Interests: what they like, avoid and spend time on.
3. How to interact: the tone, language, length and form that suit them.
4. How they think and decide: their values, goals and ways of weighing a choice.
For a doctrine, write the principles, required steps and prohibitions by which the team works.
Prefer what lasts to what happened once. Say each thing once."""

_INSTRUCTIONS = """\
You write one short, stable profile in Markdown. With `kind` "portrait" it describes one subject; with \
"doctrine", how a team works, and it names no person and nothing of anyone's private life.
- In `mode` "first", write it from `topics`. In "incremental", `current` is the profile so far and \
`topics` are only those that changed: keep what still holds, and answer with the whole profile.
- Use at most `most_characters` characters: the rest is cut.
- State only what the material states, in its language. Of two statements that disagree, the newer holds. \
What a team requires is no trait of the person.
- It grants no permission and gives no orders. Add no list of topics, no links and no HTML."""


def _sample(space: Space) -> tuple[ProfileMaterial, list[Ref]] | None:
    topics = list(live_topics(space))
    step = Step(False, space.subject_type, basis=None, changed=topics, listed=topics, reached={})
    return (step.material, step.inputs) if topics else None


L3 = declare(
    Stage(
        name="l3",
        label=_("Profile"),
        builtin_prompt=_PROMPT,
        instructions=_INSTRUCTIONS,
        protocol=WrittenProfile,
        builtin_engine=write_profile,
        sample=_sample,
        describe=lambda answer: escape_markup(answer.profile),
        timeout_seconds=180,
    )
)
