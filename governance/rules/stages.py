"""The `rule` stage: a language model words the habits that patterns cannot see."""

from collections.abc import Sequence
from typing import Annotated, Self

from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, Field, StringConstraints, ValidationInfo, model_validator

from foundation.spaces.models import Space
from governance.feedback.models import Feedback, Verdict
from prompts_registry.refs import Ref
from prompts_registry.stages import Stage, declare

MOST_EDITS = 12
_LONGEST_TEXT = 1500


class NumberedEdit(BaseModel):
    number: int
    draft: str
    final: str


class Edits(BaseModel):
    edits: list[NumberedEdit]
    known_rules: list[str]


class WordedHabit(BaseModel):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
    edits: list[int] = Field(max_length=100)


class WordedHabits(BaseModel):
    rules: list[WordedHabit] = Field(max_length=5)

    @model_validator(mode="after")
    def _cites_given_edits(self, info: ValidationInfo) -> Self:
        given = {edit.number for edit in info.context.edits} if info.context else set()
        if any(set(rule.edits) - given for rule in self.rules):
            raise ValueError("cites an edit that was not given")
        return self


def material_of(feedback: Sequence[Feedback], known_rules: list[str]) -> tuple[Edits, list[Ref]]:
    edits = [
        NumberedEdit(number=number, draft=item.draft[:_LONGEST_TEXT], final=item.final[:_LONGEST_TEXT])
        for number, item in enumerate(feedback, 1)
    ]
    return Edits(edits=edits, known_rules=known_rules), [Ref("feedback", item.id) for item in feedback]


def _sample(space: Space) -> tuple[Edits, list[Ref]] | None:
    edited = (
        Feedback.objects.filter(space=space, verdict=Verdict.EDITED).exclude(draft_key="").exclude(final="")
    )
    latest = list(edited.order_by("-created_at")[:MOST_EDITS])
    return material_of(latest, []) if latest else None


RULE = declare(
    Stage(
        name="rule",
        label=_("Rules from edits"),
        builtin_prompt=(
            "Find what the editors change again and again in tone, structure, content or point of view. "
            "Ignore corrections of single facts."
        ),
        instructions="""
The material holds numbered edits, each a draft and the text that an editor made of it, and the rules known
already. Give each habit that two or more edits show as one short instruction to the writer, in the language
of the drafts, with the numbers of those edits. For a habit that a known rule states, repeat that rule word
for word. Name no person. Give no rules if the edits share no habit.
""",
        protocol=WordedHabits,
        sample=_sample,
        describe=lambda answer: "\n".join(rule.text for rule in answer.rules),
    )
)
