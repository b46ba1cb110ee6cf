"""What stands beside a rule: rules that contradict it, rules that may say the same, and the policy."""

from contextlib import suppress

import numpy as np
from django.db.models import QuerySet

from foundation.text.embedder import EmbedderUnavailable, current_embedder
from foundation.text.terms import terms
from governance.policies.phrases import Wording
from governance.policies.serving import policy_in_force
from governance.rules.models import CLOSED, Rule, RuleVersion, Status, readable_rules

_MOST_COMPARED = 200
_MOST_OFFERS = 5
_ALIKE_BY_VECTOR = 0.55
_ALIKE_BY_TERMS = 0.5


def _beside(rule: Rule) -> QuerySet[Rule]:
    """A rule and its replacement are never served together, so they are not neighbours."""
    near = readable_rules().filter(rule.current.reach.overlapping()).exclude(status__in=CLOSED)
    return near.exclude(id__in={rule.id, rule.replaces_id or rule.id}).exclude(replaces=rule)


def contradict(one: RuleVersion, other: RuleVersion) -> bool:
    checks = one.parsed_check, other.parsed_check
    return one.meaning.contradicts(other.meaning) or bool(
        checks[0] and checks[1] and checks[0].contradicts(checks[1])
    )


def conflicts_of(rule: Rule) -> list[Rule]:
    return [other for other in _beside(rule).order_by("id") if contradict(rule.current, other.current)]


def merge_offers(rule: Rule) -> list[Rule]:
    """The rules that a candidate might be another wording of, likeliest first. A person decides."""
    if rule.status != Status.CANDIDATE or not rule.current.text:
        return []
    alike = _beside(rule).filter(current__target_id=rule.current.target_id).exclude(current__text="")
    others = [
        other
        for other in alike.order_by("-support", "-id")[:_MOST_COMPARED]
        if not contradict(rule.current, other.current) and not _checks_differ(rule.current, other.current)
    ]
    texts = [each.current.text for each in [rule, *others]]
    own, *theirs = [set(terms(text)) for text in texts]
    likeness = np.array([len(own & each) / max(1, len(own | each)) / _ALIKE_BY_TERMS for each in theirs])
    with suppress(EmbedderUnavailable):
        if others:
            vectors = current_embedder().embed(texts)
            likeness = np.maximum(likeness, vectors[1:] @ vectors[0] / _ALIKE_BY_VECTOR)
    return [others[place] for place in np.argsort(-likeness)[:_MOST_OFFERS] if likeness[place] >= 1]


def _checks_differ(one: RuleVersion, other: RuleVersion) -> bool:
    """ "No emojis" reads much like "No hashtags", but they count different things."""
    checks = one.meaning.check, other.meaning.check
    return bool(checks[0] and checks[1] and checks[0].identity[:2] != checks[1].identity[:2])


def clashes_of(rule: Rule) -> list[str]:
    """The forbidden topics and claims that the rule asks for, in the policy of any agent that it reaches."""
    version = rule.current
    if version.meaning.forbids:
        return []
    wording, found = Wording(version.text), set()
    for agent in version.reach.agents:
        conduct = policy_in_force(agent).document.conduct
        found |= set(filter(wording.mentions, conduct.forbidden_topics))
        found |= set(filter(wording.claims, conduct.forbidden_claims))
    return sorted(found)
