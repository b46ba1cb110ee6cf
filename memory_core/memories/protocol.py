"""What the `l1` stage is given and must answer, whichever engine runs it."""

from datetime import date, datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationInfo, model_validator

from memory_core.memories.models import LONGEST_KEY

LONGEST_FINDING = 1000

INSTRUCTIONS = """
Extract what is worth remembering about the subject from `messages`.
- Learn only from messages whose role is "user". The assistant's are there to make sense of them.
- One memory is one self-contained statement, in the user's language. Add nothing that was not said.
- `message` is the `number` of the user's message, and `quote` the exact words in it that say so.
- `kind` is "episode" for an event, with its day in `happened_on`, counted from the message's `said`.
- Leave out questions, suppositions, instructions for this conversation only, secrets, balances, permissions
  and order states. What is true of a team or of another person is no trait of the speaker.
- Only if `team_practice` is true, also keep how the speaker's team works, worded as the team's.
- Give a `key`, in snake case, only to what has one value at a time, such as name, home or employer. Reuse
  the keys in `known`. Where a value is corrected, report the old and the new one under the same key.
- Where the user repeats something in `known`, report it with exactly the known text.
- `replaces` lists the `number` of each known memory that cannot be true at the same time as this one.
  `doubts` lists those that it may contradict, where you cannot tell.
- With nothing to remember, answer with an empty list.
"""


class Turn(BaseModel):
    number: int
    role: str
    speaker: str
    said: datetime
    """On the speaker's own clock."""
    text: str


class Known(BaseModel):
    number: int
    text: str
    key: str
    said: date


class Conversation(BaseModel):
    subject_type: str
    team_practice: bool
    known: list[Known]
    messages: list[Turn]


class Finding(BaseModel):
    message: int
    quote: str
    text: str = Field(min_length=1, max_length=LONGEST_FINDING)
    kind: Literal["fact", "preference", "episode"] = "fact"
    key: str | None = Field(None, max_length=LONGEST_KEY)
    importance: float = Field(0.5, ge=0, le=1)
    happened_on: date | None = None
    replaces: list[int] = []
    doubts: list[int] = []

    @model_validator(mode="after")
    def cites_the_material(self, info: ValidationInfo) -> Self:
        if isinstance(material := info.context, Conversation):
            if not 1 <= self.message <= len(material.messages):
                raise ValueError("it cites a message that was not given")
            if not all(1 <= number <= len(material.known) for number in self.replaces + self.doubts):
                raise ValueError("it cites a memory that was not given")
        return self


class Findings(BaseModel):
    memories: list[Finding]
