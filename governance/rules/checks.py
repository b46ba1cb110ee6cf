"""A rule's machine check: bounds on how often one feature occurs. Judging takes linear time."""

from functools import cached_property
from typing import Any, Literal, Self

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from foundation.errors import Invalid
from governance.rules.features import Features

Feature = Literal[
    "phrase", "emoji", "hashtag", "link", "exclamation", "greeting", "sign_off", "characters", "words"
]
FEATURE_NAMES = {
    "phrase": gettext_lazy("A phrase"),
    "emoji": gettext_lazy("Emoji"),
    "hashtag": gettext_lazy("Hashtags"),
    "link": gettext_lazy("Links"),
    "exclamation": gettext_lazy("Exclamation marks"),
    "greeting": gettext_lazy("Greeting"),
    "sign_off": gettext_lazy("Sign-off"),
    "characters": gettext_lazy("Characters"),
    "words": gettext_lazy("Words"),
}
LONGEST_PHRASE = 200
HIGHEST_BOUND = 1_000_000


class Check(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    feature: Feature
    phrase: str = Field("", max_length=LONGEST_PHRASE)
    at_least: int = Field(0, ge=0, le=HIGHEST_BOUND)
    at_most: int | None = Field(None, ge=0, le=HIGHEST_BOUND)

    @model_validator(mode="after")
    def _can_be_met_and_broken(self) -> Self:
        if self.feature == "phrase" and not self.wording:
            raise ValueError(_("Give the phrase to look for."))
        if self.feature != "phrase" and self.phrase:
            raise ValueError(_("Only a check on a phrase takes a phrase."))
        if not self.at_least and self.at_most is None:
            raise ValueError(_("Give a lowest count, a highest count or both."))
        once_only = self.feature in ("greeting", "sign_off")
        if (self.at_most is not None and self.at_least > self.at_most) or (once_only and self.at_least > 1):
            raise ValueError(_("No text could meet this check."))
        return self

    @classmethod
    def parse(cls, given: Any) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(["check", *map(str, first["loc"])])
            raise Invalid(first["msg"].removeprefix("Value error, "), field=field) from None

    @cached_property
    def wording(self) -> str:
        return Features(self.phrase).wording

    @cached_property
    def _longest_word(self) -> str:
        return max(self.wording.split(), key=len)

    @property
    def identity(self) -> tuple[str, str, int, int | None]:
        """Equal for checks that judge every text alike."""
        return self.feature, self.wording, self.at_least, self.at_most

    def count_in(self, text: Features) -> int:
        if self.feature == "phrase":
            return text.wording.count(self.wording) if self._longest_word in text.folded else 0
        if self.feature == "characters":
            return len(text.text.strip())
        if self.feature == "words":
            return sum(word.text[0].isalnum() for word in text.words)
        return len(text.spans_of(self.feature))

    def is_broken_by(self, text: Features) -> bool:
        count = self.count_in(text)
        return count < self.at_least or (self.at_most is not None and count > self.at_most)

    def contradicts(self, other: "Check") -> bool:
        """Whether no text could meet both."""
        return self._rules_out(other) or other._rules_out(self)

    def _rules_out(self, other: "Check") -> bool:
        if self.at_most is None or self.at_most >= other.at_least:
            return False
        if other.feature == "phrase" and self.feature != "phrase":
            return self.count_in(Features(other.phrase)) > self.at_most
        return self.feature == other.feature and self.wording in other.wording

    def describe(self) -> str:
        values = {
            "what": f"“{self.phrase}”" if self.phrase else FEATURE_NAMES[self.feature],
            "least": self.at_least,
            "most": self.at_most,
        }
        if self.at_most == 0:
            return _("%(what)s: never") % values
        if self.at_most is None:
            return (
                _("%(what)s: always") if self.at_least == 1 else _("%(what)s: at least %(least)d")
            ) % values
        if self.at_least:
            return _("%(what)s: from %(least)d to %(most)d") % values
        return _("%(what)s: at most %(most)d") % values
