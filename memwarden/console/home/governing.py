"""Home's figures on what people decided, and what they thought of the outputs."""

from datetime import timedelta
from statistics import median

from django.db.models import OuterRef, Subquery
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from foundation.audit.models import AuditEntry
from governance.feedback.models import Feedback, Verdict
from governance.reviews.models import Decision, Review
from governance.rules.models import Rule, RuleVersion
from memwarden.console.home.period import Figure, Period, Plot, share
from memwarden.console.shell.charts import Chart, Series, figure

LATEST_DECISIONS = 500


def rate(label: str, part: int, whole: int, note: str, url: str) -> Figure:
    return Figure(label, figure(share(part, whole), percent=True), note % {"part": part, "whole": whole}, url)


def decisions(period: Period) -> tuple[list[Figure], Plot]:
    steps = {
        "rule.approved": _("Approved"),
        "rule.rejected": _("Rejected"),
        "rule.retired": _("Retired"),
    }
    entries = AuditEntry.objects.filter(period.rows())
    daily = period.daily(entries.filter(action__in=steps), "action")
    approved, rejected = (sum(daily.get(action, [])) for action in ("rule.approved", "rule.rejected"))
    rules = Rule.objects.filter(period.rows())
    activated = AuditEntry.objects.filter(action="rule.activated").values("target_id")
    went_live = Rule.objects.filter(id__in=entries.filter(action="rule.activated").values("target_id"))
    log = period.link("admin:audit_log", thing="rule")
    figures = [
        rate(
            _("Candidates to active"),
            rules.filter(id__in=activated).count(),
            rules.count(),
            _("%(part)d of %(whole)d new rules"),
            period.link("admin:rules_rule_changelist", "agent"),
        ),
        rate(_("Veto rate"), rejected, approved + rejected, _("%(part)d of %(whole)d decisions"), log),
        rate(
            _("Rollback rate"),
            went_live.exclude(status="active").count(),
            went_live.count(),
            _("%(part)d of %(whole)d activated rules"),
            log,
        ),
        Figure(_("Time to review"), _time_to_review(period), _("Median, from wording to decision"), log),
    ]
    series = [Series(name, daily.get(action, [0] * period.length)) for action, name in steps.items()]
    return figures, Plot(_("Decisions on rules"), Chart(period.labels, series), log)


def _time_to_review(period: Period) -> str:
    worded = RuleVersion.objects.filter(id=OuterRef("version_id")).values("created_at")
    reviews = Review.objects.filter(
        created_at__date__gte=period.days[0],
        decision__in=[Decision.APPROVED, Decision.REJECTED],
        target_id__in=Rule.objects.filter(period.whose()).values("id"),
    )
    times = reviews.order_by("-id").values_list("created_at", Subquery(worded))[:LATEST_DECISIONS]
    waits = [(decided - written).total_seconds() for decided, written in times if written]
    if not waits:
        return "–"
    usual, now = timedelta(seconds=median(waits)), timezone.now()
    return timesince(now - usual, now, depth=1) if usual >= timedelta(minutes=1) else _("< 1 minute")


def verdicts(period: Period) -> tuple[list[Figure], Plot]:
    daily = period.daily(Feedback.objects.filter(period.rows()), "verdict")
    series = [Series(label, daily.get(verdict, [0] * period.length)) for verdict, label in Verdict.choices]
    whole, note = sum(map(sum, daily.values())), _("%(part)d of %(whole)d verdicts")

    def of(label: str, verdict: str) -> Figure:
        url = period.link("admin:feedback_feedback_changelist", "agent", verdict__exact=verdict)
        return rate(label, sum(daily.get(verdict, [])), whole, note, url)

    figures = [of(_("Approval rate"), Verdict.APPROVED), of(_("Edit rate"), Verdict.EDITED)]
    url = period.link("admin:feedback_feedback_changelist", "agent")
    return figures, Plot(_("Verdicts on outputs"), Chart(period.labels, series), url)
