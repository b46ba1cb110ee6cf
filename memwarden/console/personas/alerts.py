"""Alerts, and the page of a rollout that one may point at."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.contrib.admin import SimpleListFilter, display
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from governance.authored.models import Authored
from governance.drift.alerts import close_alert
from governance.drift.findings import described, summary
from governance.drift.models import Alert
from governance.rollouts.effect import version_of
from governance.rollouts.models import Rollout
from governance.runs.models import Run
from memwarden.console.personas.heads import name_of
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.markup import badge, page_of
from memwarden.console.shell.pages import Action, Page

ALERTS: Any = reverse_lazy("admin:drift_alert_changelist")


def outputs_of(run_ids: Sequence[UUID]) -> QuerySet[Run]:
    """Newest first. Erased runs are left out."""
    runs = Run.objects.filter(id__in=run_ids, space__erased_at=None).select_related("outcome")
    return runs.defer("manifest").order_by("-created_at")


def _page_of_version(version: Any) -> str:
    return (
        (page_of(type(version), version.id) or page_of(type(version.head), version.head_id))
        if version
        else ""
    )


def _state(alert: Alert) -> str:
    return badge(_("Closed")) if alert.closed_at else badge(_("Open"), "warn")


class StateFilter(SimpleListFilter):
    title = _("state")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("open", _("Open")), ("closed", _("Closed"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Alert]) -> QuerySet[Alert]:
        return queryset.filter(closed_at__isnull=self.value() == "open") if self.value() else queryset


class AlertList(ReadOnlyList):
    intro = _("An agent's outputs have moved away from its persona, or a rollout seems to make things worse.")
    empty_text = _(
        "No alerts. Drift and regressions are found in the outcomes and feedback that agents report."
    )
    list_display = ("moved", "kind", "agent", "state", "created_at")
    list_filter = (StateFilter, "kind", "agent")
    list_select_related = ("agent",)

    @display(description=_("what moved"))
    def moved(self, alert: Alert) -> str:
        return summary(alert)

    @display(description=_("state"))
    def state(self, alert: Alert) -> str:
        return _state(alert)


class AlertPage(Page):
    template_name = "console/personas/alert.html"
    crumbs = [(_("Alerts"), ALERTS)]

    def load(self, alert_id: UUID) -> None:
        self.alert = Alert.objects.get(id=alert_id)

    def context(self) -> dict[str, Any]:
        alert = self.alert
        version = version_of(alert.rollout) if alert.rollout else alert.persona_version
        kind = alert.get_kind_display()
        return {
            "title": gettext("%(kind)s: %(agent)s") % {"kind": kind, "agent": alert.agent}
            if alert.agent
            else kind,
            "alert": alert,
            "state": _state(alert),
            "findings": described(alert),
            "without": _("Without it") if alert.rollout else _("Before"),
            "with_it": _("With it") if alert.rollout else _("After"),
            "version": version,
            "version_url": _page_of_version(version),
            "what": version and version.head._meta.verbose_name,
            "before": outputs_of(alert.before_run_ids),
            "after": outputs_of(alert.after_run_ids),
        }


class CloseAlert(Action):
    def load(self, alert_id: UUID) -> None:
        self.alert = Alert.objects.get(id=alert_id)

    def perform(self) -> HttpResponseBase:
        close_alert(self.actor, self.alert)
        return self.done(_("The alert is closed."), ALERTS)


class RolloutPage(Page):
    template_name = "console/personas/rollout.html"
    title = _("Rollout")

    def load(self, rollout_id: UUID) -> None:
        self.rollout = Rollout.objects.get(id=rollout_id)

    def context(self) -> dict[str, Any]:
        version = version_of(self.rollout)
        if url := _page_of_version(version):
            head = version.head
            self.crumbs = [(name_of(head) if isinstance(head, Authored) else str(version), url)]
        return {"rollout": self.rollout}
