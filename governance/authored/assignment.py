"""Which version of a persona or a policy a unit is served."""

from dataclasses import dataclass
from typing import Self
from uuid import UUID

from governance.authored.models import Authored
from governance.rollouts.assignment import Arm
from governance.rollouts.models import Rollout
from governance.rollouts.phases import open_rollout


@dataclass(frozen=True, slots=True)
class Offer:
    live_id: UUID | None
    rollout: Rollout | None

    @classmethod
    def of(cls, head: Authored) -> Self:
        live = head.live_version()
        return cls(live and live.id, open_rollout(head))

    def version_for(self, agent_id: UUID, unit: UUID) -> tuple[UUID | None, dict[str, str]]:
        """The version's id, and the arm to record on the run."""
        if not self.rollout:
            return self.live_id, {}
        arm = self.rollout.arm_of(agent_id, unit)
        version_id = self.rollout.version_id if arm is Arm.EXPOSED else self.live_id
        return version_id, {str(self.rollout.id): arm.value}
