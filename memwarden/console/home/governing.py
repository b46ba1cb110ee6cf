"""Home's figures on what people decided, and what they thought of the outputs."""

from datetime import timedelta
from statistics import median

from django.db.models import Exists, OuterRef, Q, Subquery
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from foundation.audit.models import AuditEntry
from governance.feedback.models import Feedback, Verdict
from governance.reviews.models import Decision, Review
from governance.rules.models import Rule, RuleVersion, Status
from memwarden.console.home.period import Figure, Period
from memwarden.console.shell.charts import Chart, Series


def decisions(period: Period) -> list[Figure]:
    activated = AuditEntry.objects.filter(action="rule.activated", target_id=OuterRef("id"))
    new = period.daily(Rule.objects.filter(period.rows()), Exists(activated))
    entries = AuditEntry.objects.filter(period.rows(), target_kind=Rule._meta.label_lower)
    decided = period.daily(entries.filter(action__in=["rule.approved", "rule.rejected"]), "action")
    is_active = Exists(Rule.objects.filter(id=OuterRef("target_id"), status=Status.ACTIVE))
    went_live = period.daily(entries.filter(action="rule.activated"), is_active)
    log = period.page("admin:audit_log", only="decided")
    return [
        period.rate(
            _("Candidates to active"),
            period.sums(new.get(True, [])),
            period.sums(*new.values()),
            _("%(part)d of %(whole)d new rules"),
            period.listing(Rule),
        ),
        period.rate(
            _("Veto rate"),
            period.sums(decided.get("rule.rejected", [])),
            period.sums(*decided.values()),
            _("%(part)d of %(whole)d decisions"),
            log,
        ),
        period.rate(
            _("Rollback rate"),
            period.sums(went_live.get(False, [])),
            period.sums(*went_live.values()),
            _("%(part)d of %(whole)d activated rules"),
            period.page("admin:audit_log", only="served"),
        ),
        _time_to_review(period, log),
    ]


def _time_to_review(period: Period, url: str) -> Figure:
    worded = RuleVersion.objects.filter(id=OuterRef("version_id")).values("created_at")
    reviews = Review.objects.filter(
        Q(created_at__gte=period.midnights[0], decision__in=[Decision.APPROVED, Decision.REJECTED]),
        target_id__in=Rule.objects.filter(period.whose()).values("id"),
    )
    times = reviews.values_list("created_at", Subquery(worded))
    hours = [(decided, (decided - written) / timedelta(hours=1)) for decided, written in times if written]
    daily = [median(waits) if waits else None for waits in period.by_day(hours)]
    value = _lasting(timedelta(hours=median(wait for _when, wait in hours))) if hours else "–"
    chart = Chart(period.labels, [Series(_("Hours"), daily)])
    return Figure(
        _("Time to review"), value, _("Median, from wording to decision; charted in hours"), url, chart
    )


def _lasting(wait: timedelta) -> str:
    now = timezone.now()
    return timesince(now - wait, now, depth=1) if wait >= timedelta(minutes=1) else _("< 1 minute")


def verdicts(period: Period) -> list[Figure]:
    daily = period.daily(Feedback.objects.filter(period.rows()), "verdict")
    return [
        period.rate(
            label,
            period.sums(daily.get(verdict, [])),
            period.sums(*daily.values()),
            _("%(part)d of %(whole)d verdicts"),
            period.listing(Feedback, verdict__exact=verdict.value),
        )
        for label, verdict in [(_("Approval rate"), Verdict.APPROVED), (_("Edit rate"), Verdict.EDITED)]
    ]
