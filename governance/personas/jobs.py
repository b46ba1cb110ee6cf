"""A persona's part in the watch over rollouts. Feedback never changes a persona, so it is never stopped."""

from collections.abc import Callable

from governance.authored.evaluation import reach
from governance.personas.limits import broken_limits
from governance.personas.models import Persona, PersonaVersion
from governance.policies.checking import judge
from governance.policies.serving import policy_in_force
from governance.rollouts.owners import Owner, own_rollouts


def _yardstick(version: PersonaVersion) -> Callable[[str], bool]:
    limits, policy = version.parsed.limits, policy_in_force(version.head.agent).document
    return lambda output: bool(broken_limits(limits, output) or judge(policy, text=output).violations)


own_rollouts(Persona, Owner(PersonaVersion, reach, _yardstick))
