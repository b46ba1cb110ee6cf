from typing import Self

from pydantic import Field, model_validator

from foundation.text.tokens import count_tokens
from governance.policies.sections.base import Section
from governance.policies.sections.budgets import Budgets
from governance.policies.sections.conduct import Conduct
from governance.policies.sections.memory import MemorySettings
from governance.policies.sections.privacy import Privacy
from governance.policies.sections.profile import ProfileSettings
from governance.policies.sections.retention import Retention
from governance.policies.sections.retrieval import Retrieval
from governance.policies.sections.rules import RuleThresholds


class PolicyDocument(Section):
    conduct: Conduct = Field(default_factory=Conduct)
    retention: Retention = Field(default_factory=Retention)
    rules: RuleThresholds = Field(default_factory=RuleThresholds)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    privacy: Privacy = Field(default_factory=Privacy)
    profile: ProfileSettings = Field(default_factory=ProfileSettings)
    budgets: Budgets = Field(default_factory=Budgets)
    retrieval: Retrieval = Field(default_factory=Retrieval)

    def render(self) -> str:
        return self.conduct.render()

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        """The policy is never cut, so one that filled the budget would have every context refused."""
        text, room = self.render(), self.budgets.total // 2
        if len(text.encode()) > room and (tokens := count_tokens(text)) > room:
            raise ValueError(
                f"Its text takes {tokens} tokens, over half the budget. Shorten it or raise that."
            )
        return self
