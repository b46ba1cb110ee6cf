"""Home's figures on what may need an operator."""

from django.db.models import F, Max, Sum
from django.db.models.functions import Coalesce, Now
from django.urls import reverse
from django.utils.translation import gettext as _

from foundation.jobs.queue import job_counts
from governance.drift.models import Alert
from memory_core.threads.models import Message
from memwarden.console.home.period import Figure, Period, Plot
from memwarden.console.shell.charts import Chart, Series, figure
from memwarden.console.shell.markup import label_for
from memwarden.workflows.models import Erasure
from prompts_registry.models import BUILTIN_ENGINE, Generation


def health(period: Period) -> tuple[list[Figure], Plot]:
    alerts = Alert.objects.filter(period.whose(), closed_at=None).count()
    redacted = Message.objects.filter(period.rows("space__agent"), redactions__gt=0).count()
    erasures = Erasure.objects.filter(period.rows())
    lag = erasures.aggregate(longest=Max(Coalesce("finished_at", Now()) - F("created_at")))["longest"]
    jobs = job_counts()
    by_model = Generation.including_erased.filter(period.rows()).exclude(model=BUILTIN_ENGINE)
    spent = period.daily(by_model, "stage", Sum(F("input_tokens") + F("output_tokens")))
    generations = period.link("admin:prompts_registry_generation_changelist", "agent")
    figures = [
        Figure(
            _("Open alerts"),
            figure(alerts),
            _("Drift and regressions"),
            period.link("admin:drift_alert_changelist", "agent", state="open"),
            "warn" if alerts else "",
        ),
        Figure(
            _("Sensitive data"),
            figure(redacted),
            _("Messages redacted"),
            period.link("admin:threads_message_changelist", "space__agent"),
        ),
        Figure(
            _("Deletion lag"),
            "–" if lag is None else _("%.1f s") % lag.total_seconds(),
            _("The longest erasure"),
            period.link("admin:workflows_erasure_changelist", "agent"),
        ),
        Figure(
            _("Failed jobs"),
            figure(jobs["failed_jobs"]),
            _("Pending, for all agents: %d") % jobs["pending_jobs"],
            reverse("admin:jobs"),
            "bad" if jobs["failed_jobs"] else "",
        ),
        Figure(_("Model spend"), figure(sum(map(sum, spent.values()))), _("Tokens, in and out"), generations),
    ]
    chart = Chart(period.labels, [Series(label_for(stage), tokens) for stage, tokens in spent.items()])
    return figures, Plot(_("Model tokens by stage"), chart, generations)
