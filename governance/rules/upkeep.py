"""Time and policy move on: evidence ages, and rules expire, go stale or come to clash."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from foundation.access.actors import SYSTEM, Actor
from foundation.audit.log import change
from governance.rules.decisions import audit_rule
from governance.rules.models import CLOSED, LIVE, Attention, Rule, readable_rules
from governance.rules.neighbours import clashes_of
from governance.rules.revisions import send_back
from governance.rules.voting import rescore, thresholds_of


def recheck_rules(*, everything: bool) -> None:
    """Without `everything`, only those that have expired or were last scored over a day ago."""
    now, due = timezone.now(), readable_rules().exclude(status__in=CLOSED)
    if not everything:
        due = due.filter(Q(scored_at__lt=now - timedelta(days=1)) | Q(status__in=LIVE, expires_at__lte=now))
    for rule_id in list(due.values_list("id", flat=True)):
        with change(system := Actor.system(), SYSTEM):  # One at a time, so that decisions get their turn.
            for rule in readable_rules().filter(id=rule_id):
                rescore(rule)
                if rule.status in LIVE:
                    _recheck_live(system, rule)


def _recheck_live(system: Actor, rule: Rule) -> None:
    """A stale rule is still served: one that works leaves people nothing to correct."""
    now = timezone.now()
    last_news = max(filter(None, [rule.created_at, rule.decided_at, rule.supported_at]))
    if rule.expires_at and rule.expires_at <= now:
        send_back(system, rule, Attention.EXPIRED)
    elif set(clashes_of(rule)) - set(rule.accepted_clashes):
        send_back(system, rule, Attention.CLASH)
    elif not rule.attention and now - last_news > timedelta(days=thresholds_of(rule).stale_days):
        rule.attention = Attention.STALE
        rule.save()
    else:
        return
    audit_rule(system, "returned", rule, why=rule.attention)
