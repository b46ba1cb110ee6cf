"""What the statistics need from the app whose version is being rolled out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Model, Q


@dataclass(frozen=True)
class Owner:
    versions: type[Model]
    reach: Callable[[Any], Q]
    """Given the version, filters `Run` down to those that it could be served to."""
    yardstick: Callable[[Any], Callable[[str], bool]]
    """Given the version, says whether an output violates it. Both arms are held to this."""
    stop: Callable[[Any, str], None] | None = None
    """Takes a version that made things worse out of service, given the figures as a sentence.

    It is called inside a change by the system. Without it, people are alerted and decide.
    """


OWNERS: dict[str, Owner] = {}


def own_rollouts(head: type[Model], owner: Owner) -> None:
    """Call from the app's `jobs` module, which every process imports."""
    OWNERS[head._meta.label_lower] = owner
