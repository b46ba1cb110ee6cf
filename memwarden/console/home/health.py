"""Home's figures on what may need an operator."""

from django.db.models import F, Q, Sum
from django.db.models.functions import Coalesce, Now
from django.urls import reverse
from django.utils.translation import gettext as _

from foundation.jobs.models import Job
from governance.drift.models import Alert
from memory_core.threads.models import Message
from memwarden.console.home.period import Figure, Period
from memwarden.console.prompts.generations import stage_labels
from memwarden.console.shell.charts import Chart, Series
from memwarden.workflows.models import Erasure
from prompts_registry.models import BUILTIN_ENGINE, Generation


def health(period: Period) -> list[Figure]:
    return [_alerts(period), _redactions(period), _deletion_lag(period), _failed_jobs(period), _spend(period)]


def _alerts(period: Period) -> Figure:
    raised = period.daily(Alert.objects.filter(period.rows()), "kind")
    still_open = Alert.objects.filter(period.whose(), closed_at=None).count()
    return period.total(
        _("Alerts"),
        {Alert.Kind(kind).label: counts for kind, counts in raised.items()},
        _("Drift and regressions. Open now: %d") % still_open,
        period.listing(Alert),
        tone="warn" if still_open else "",
    )


def _redactions(period: Period) -> Figure:
    # With those of a subject whose erasure is under way, so that the index answers by itself.
    redacted = Message.including_erased.filter(period.rows("space__agent"), redactions__gt=0)
    daily = {_("Messages redacted"): period.sums(*period.daily(redacted, "tenant").values())}
    return period.total(
        _("Sensitive data"), daily, _("Messages redacted"), period.listing(Message, "space__agent")
    )


def _deletion_lag(period: Period) -> Figure:
    erasures = Erasure.objects.filter(period.rows()).values_list("created_at", Coalesce("finished_at", Now()))
    seconds = [(ordered, (finished - ordered).total_seconds()) for ordered, finished in erasures]
    value = _("%.1f s") % max(lag for _when, lag in seconds) if seconds else "–"
    daily = [max(lags, default=None) for lags in period.by_day(seconds)]
    chart = Chart(period.labels, [Series(_("Seconds"), daily)])
    return Figure(_("Deletion lag"), value, _("The longest erasure"), period.listing(Erasure), chart)


def _failed_jobs(period: Period) -> Figure:
    """A job is deleted once it succeeds, so these are the ones that have not, by when they were queued."""
    failed = Job.objects.filter(period.whose("space__agent"), status=Job.Status.FAILED)
    in_period = Q(created_at__gte=period.midnights[0])
    daily = {_("Failed jobs"): period.sums(*period.daily(failed.filter(in_period), "status").values())}
    note = _("Still failed. Older ones: %d") % failed.exclude(in_period).count()
    url = reverse("admin:jobs", query={"agent": period.agent.slug} if period.agent else None)
    return period.total(_("Failed jobs"), daily, note, url, tone="bad")


def _spend(period: Period) -> Figure:
    by_model = Generation.including_erased.filter(period.rows()).exclude(model=BUILTIN_ENGINE)
    spent = period.daily(by_model, "stage", Sum(F("input_tokens") + F("output_tokens")))
    daily = {stage_labels()[stage]: tokens for stage, tokens in spent.items()}
    return period.total(_("Model spend"), daily, _("Tokens, in and out"), period.listing(Generation))
