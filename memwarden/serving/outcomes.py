"""Judging an output: before it is published, and when the agent reports it."""

from typing import Any

from django.db import transaction

from foundation.access.actors import EVERYONE, SYSTEM, WRITERS, Actor
from foundation.errors import Conflict
from foundation.spaces.scope import Scope, find_space, lock_space
from foundation.text.json_strings import map_strings
from foundation.text.redaction import redact
from governance.policies.checking import Judgement, judge
from governance.policies.serving import policy_for, policy_in_force, policy_of
from governance.rules.serving import rule_violations, rules_for
from governance.runs.models import Outcome, Run
from governance.runs.violations import Violation
from memory_core.gate.screening import screen


def check(actor: Actor, scope: Scope, *, text: str = "", action: str = "") -> Judgement:
    """By the policy and the rules that this subject is served. Stores nothing."""
    actor.require(EVERYONE)
    space = find_space(scope.agent, scope.subject)
    unit = space.id if space else scope.agent.id
    judged = judge(policy_for(scope.agent, unit).document, text=text, action=action)
    rules = rules_for(scope, space.id if space else None, unit).rules
    violations = judged.violations + rule_violations([rule.version_id for rule in rules], text)
    return Judgement(violations, judged.needs_approval)


def record_outcome(
    actor: Actor, run: Run, *, output: str, status: str = Outcome.Status.OK, **details: Any
) -> list[Violation]:
    """`details` are the error, model, params, approvals and receipts. A later report may add to them."""
    actor.require_write(WRITERS | SYSTEM)
    # A run that came in a subject's export names no policy here.
    served = policy_of(run.policy_version_ids) if run.policy_version_ids else policy_in_force(run.agent)
    policy = served.document
    violations = judge(policy, text=output).violations + rule_violations(run.rule_version_ids, output)
    screened = screen(output, "assistant", policy.privacy)
    with transaction.atomic():
        space = lock_space(run.space_id)
        outcome = Outcome.objects.filter(run=run).first() or Outcome(
            space=space, run=run, output=screened.text
        )
        if outcome.output != screened.text:
            raise Conflict("Another output was already reported for this run.", field="output")
        outcome.status = status
        for name, value in details.items():
            setattr(outcome, name, map_strings(value, redact))
        outcome.violations = [{"source": found.source, "reference": found.reference} for found in violations]
        outcome.is_episode = not run.in_thread and not screened.thread_only
        outcome.save()
    return violations
