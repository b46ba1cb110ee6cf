"""A policy's part in the watch over rollouts. Feedback never changes a policy, so it is never stopped."""

from collections.abc import Callable

from governance.authored.evaluation import reach
from governance.policies.checking import judge
from governance.policies.models import Policy, PolicyVersion
from governance.rollouts.owners import Owner, own_rollouts


def _yardstick(version: PolicyVersion) -> Callable[[str], bool]:
    document = version.head.in_force(version.parsed)
    return lambda output: bool(judge(document, text=output).violations)


own_rollouts(Policy, Owner(PolicyVersion, reach, _yardstick))
