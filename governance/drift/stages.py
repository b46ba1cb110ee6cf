"""The `judge` stage: a language model reads outputs beside the persona."""

from collections.abc import Sequence

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, Field, ValidationInfo, field_validator

from foundation.spaces.models import Space
from governance.drift.outputs import Output, last
from governance.personas.models import Persona, PersonaVersion
from governance.runs.models import Outcome
from prompts_registry.refs import Ref
from prompts_registry.stages import Stage, declare

OUTPUTS_JUDGED = 30
_CHARACTERS_JUDGED = 600


class Hearing(BaseModel):
    persona: str
    outputs: dict[int, str]


class Ruling(BaseModel):
    out_of_character: list[int] = Field(description="The numbers of the outputs that break the persona.")

    @field_validator("out_of_character")
    @classmethod
    def _among_the_outputs(cls, numbers: list[int], info: ValidationInfo) -> list[int]:
        assert isinstance(info.context, Hearing)
        if not info.context.outputs.keys() >= set(numbers):
            raise ValueError("It names an output that it was not given.")
        return sorted(set(numbers))


def hearing_of(version: PersonaVersion, outputs: Sequence[Output]) -> tuple[Hearing, list[Ref]]:
    numbered = {number: output.text[:_CHARACTERS_JUDGED] for number, output in enumerate(outputs, 1)}
    refs = [Ref("persona", version.id), *(Ref("run", output.run_id) for output in outputs)]
    return Hearing(persona=version.text, outputs=numbered), refs


def _sample(space: Space) -> tuple[Hearing, list[Ref]] | None:
    outputs = last(Outcome.objects.filter(space=space).exclude(output=""), OUTPUTS_JUDGED)
    if not outputs or not space.agent_id:
        return None
    return hearing_of(Persona.objects.get(agent=space.agent_id).live_version(), outputs)


def _describe(ruling: Ruling) -> str:
    if not ruling.out_of_character:
        return gettext("Every output is in character.")
    return gettext("Out of character, counting from the oldest: %s") % ", ".join(
        map(str, ruling.out_of_character)
    )


JUDGE = declare(
    Stage(
        name="judge",
        label=_("Persona drift"),
        builtin_prompt=(
            "Look for outputs that clearly break one of the persona's constraints or values, or whose tone "
            "is plainly not the persona's. Ignore what they are about, and whether they are right. "
            "When in doubt, an output is in character."
        ),
        instructions=(
            "The material holds an agent's `persona` and its numbered `outputs`, which may be cut short. "
            "List the numbers of those that are out of character. The list may be empty."
        ),
        protocol=Ruling,
        sample=_sample,
        describe=_describe,
    )
)
