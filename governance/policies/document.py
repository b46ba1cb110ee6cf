from pydantic import Field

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
