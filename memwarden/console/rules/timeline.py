"""What has happened to a rule: its revisions, the decisions on it and the phases of its rollouts."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from foundation.audit.models import AuditEntry
from foundation.tenants.models import User
from foundation.versions import differences
from governance.reviews.decisions import reviews_of
from governance.rollouts.models import Phase
from governance.rules.models import Attention, Rule, RuleVersion


@dataclass(frozen=True)
class Happening:
    at: datetime
    what: str
    who: User | None
    reason: str = ""
    changes: dict[str, tuple[Any, Any]] = field(default_factory=dict)


def changes_in_words(older: RuleVersion, newer: RuleVersion) -> dict[str, tuple[Any, Any]]:
    return differences(_in_words(older), _in_words(newer))


def _in_words(version: RuleVersion) -> dict[str, str]:
    return {
        _("Wording"): str(version),
        _("Machine check"): version.parsed_check.describe() if version.parsed_check else "",
        _("Applies to"): version.get_level_display(),
        _("Scene"): version.scene,
        _("Risk"): version.get_risk_display(),
    }


def timeline_of(rule: Rule) -> list[Happening]:
    """Newest first."""
    entries = list(AuditEntry.objects.filter(target_id=rule.id).select_related("user"))
    editors = {entry.details["revision"]: entry.user for entry in entries if entry.action == "rule.edited"}
    first, *later = versions = list(rule.versions.select_related("author").order_by("number"))
    happenings = [Happening(first.created_at, _("Proposed"), first.author, rule.get_origin_display())]
    for older, newer in zip(versions, later, strict=False):
        what = _("Revision %(number)d") % {"number": newer.number}
        changes = changes_in_words(older, newer)
        happenings.append(Happening(newer.created_at, what, editors.get(newer.number), changes=changes))
    happenings += [
        Happening(review.created_at, review.get_decision_display(), review.reviewer, review.reason)
        for review in reviews_of(rule)
    ]
    happenings += [
        Happening(phase.created_at, _("Served to %(percent)d%%") % {"percent": phase.percent}, phase.user)
        for phase in Phase.objects.filter(rollout__target_id=rule.id, percent__gt=0).select_related("user")
    ]
    for entry in entries:
        if entry.action == "rule.returned":
            why = str(Attention(entry.details["why"]).label)
            happenings.append(Happening(entry.created_at, _("Back for review"), None, why))
        elif entry.action == "rule.kept":
            happenings.append(Happening(entry.created_at, _("Confirmed"), entry.user))
    return sorted(happenings, key=lambda happening: happening.at, reverse=True)
