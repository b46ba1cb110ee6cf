"""Rules in the review queue."""

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from foundation.access.actors import Actor
from foundation.errors import NotFound
from governance.rules.decisions import approve_rule, reject_rule
from governance.rules.explanations import still_needed
from governance.rules.models import Attention, Rule, Status, readable_rules
from memwarden.console.shell.areas import Waiting
from memwarden.console.shell.queue import lined_up


def waiting_rules() -> QuerySet[Rule]:
    is_stale = Q(attention=Attention.STALE)
    return lined_up(
        readable_rules().filter(Q(status=Status.CANDIDATE) | is_stale),
        agent="agent",
        risk=F("current__risk"),
        ready=Q(ready=True) | is_stale,
        since="current__created_at",
    )


def describe_rule(rule: Rule) -> Waiting:
    if rule.attention:
        note = rule.get_attention_display()
    elif rule.ready:
        note = _("%(support)d for, %(oppose)d against") % {"support": rule.support, "oppose": rule.oppose}
    else:
        note = _("Needs %(needs)s") % {"needs": _(", ").join(still_needed(rule))}
    return Waiting(str(rule), note, f"{rule.id}/{rule.latest}" if rule.status == Status.CANDIDATE else "")


def decide_rule(actor: Actor, token: str, approves: bool, reason: str) -> None:
    """Approval in bulk starts the rule in shadow, and never overrides the threshold."""
    rule_id, _slash, revision = token.partition("/")
    if not (rule := readable_rules().filter(id=rule_id).first()):
        raise NotFound(_("This rule is gone."))
    if approves:
        approve_rule(actor, rule, int(revision), reason=reason if rule.ready else "")
    else:
        reject_rule(actor, rule, int(revision), reason=reason)
