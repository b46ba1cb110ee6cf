"""Which side of a rollout a unit is on."""

from enum import StrEnum
from hashlib import blake2b
from uuid import UUID


class Arm(StrEnum):
    EXPOSED = "exposed"
    CONTROL = "control"
    SHADOW = "shadow"


def arm(rollout_id: UUID, unit: UUID, percent: int) -> Arm:
    """A unit draws one number per rollout and keeps it, so raising the percentage only adds units."""
    if percent == 0:
        return Arm.SHADOW
    if percent == 100:
        return Arm.EXPOSED
    draw = int.from_bytes(blake2b(unit.bytes, key=rollout_id.bytes, digest_size=8).digest()) % 100
    return Arm.EXPOSED if draw < percent else Arm.CONTROL
