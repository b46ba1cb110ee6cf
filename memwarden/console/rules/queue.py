"""Rules in the review queue."""

from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext as _

from foundation.access.actors import Actor
from foundation.audit.caching import configuration_as_of_now
from foundation.errors import NotFound
from governance.rules.decisions import approve_rule, reject_rule
from governance.rules.explanations import still_needed
from governance.rules.models import Attention, Rule, Status, readable_rules
from memwarden.console.shell.areas import Waiting


def waiting_rules(actor: Actor, limit: int) -> list[Waiting]:
    waiting = readable_rules().filter(Q(status=Status.CANDIDATE) | Q(attention=Attention.STALE))
    with configuration_as_of_now():
        return [
            _waiting(rule)
            for rule in waiting.order_by("-attention", "-ready", "current__risk", "-score")[:limit]
        ]


def _waiting(rule: Rule) -> Waiting:
    if rule.attention:
        note = rule.get_attention_display()
    elif rule.ready:
        note = _("%(support)d for, %(oppose)d against") % {"support": rule.support, "oppose": rule.oppose}
    else:
        note = _("Needs %(needs)s") % {"needs": ", ".join(still_needed(rule))}
    return Waiting(
        title=str(rule),
        url=reverse("admin:rule", args=[rule.id]),
        since=rule.current.created_at,
        agent=rule.agent,
        ready=rule.ready or rule.attention == Attention.STALE,
        risk=rule.current.risk,
        note=note,
        token=f"{rule.id}/{rule.latest}" if rule.status == Status.CANDIDATE else "",
    )


def decide_rule(actor: Actor, token: str, approves: bool, reason: str) -> None:
    """Approval in bulk starts the rule in shadow, and never overrides the threshold."""
    rule_id, _slash, revision = token.partition("/")
    if not (rule := readable_rules().filter(id=rule_id).first()):
        raise NotFound(_("This rule is gone."))
    if approves:
        approve_rule(actor, rule, int(revision), reason=reason if rule.ready else "")
    else:
        reject_rule(actor, rule, int(revision), reason=reason)
