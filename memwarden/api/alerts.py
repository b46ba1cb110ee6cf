from datetime import datetime
from uuid import UUID

from django.urls import path
from pydantic import BaseModel

from foundation.access.actors import PEOPLE, REVIEWERS, Actor
from governance.drift.alerts import close_alert
from governance.drift.findings import summary
from governance.drift.models import Alert
from governance.drift.style import Finding
from memwarden.api.endpoint import Endpoint, Page, Paged, operation
from memwarden.serving.inputs import ForAgent


class AlertsQuery(ForAgent, Paged):
    open: bool | None = None


class AlertAnswer(BaseModel):
    id: UUID
    kind: Alert.Kind
    agent: str | None
    scene: str
    summary: str
    findings: list[Finding]
    persona_version_id: UUID | None
    rollout_id: UUID | None
    proven: bool
    stopped: bool
    before_run_ids: list[UUID]
    after_run_ids: list[UUID]
    created_at: datetime
    closed_at: datetime | None


def _answer(alert: Alert) -> AlertAnswer:
    worded = {"agent": alert.agent and alert.agent.slug, "summary": summary(alert)}
    return AlertAnswer.model_validate(vars(alert) | worded)


class Alerts(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: AlertsQuery) -> Page[AlertAnswer]:
        """Drift and regressions, newest first."""
        rows = Alert.objects.select_related("agent")
        if query.agent:
            rows = rows.filter(agent=actor.agent_named(query.agent))
        if query.open is not None:
            rows = rows.filter(closed_at__isnull=query.open)
        return self.page(rows, query, _answer)


class CloseAlert(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, id: UUID) -> AlertAnswer:
        """After a drift alert is closed, the agent's next outputs become its baseline."""
        alert = Alert.objects.get(id=id)
        close_alert(actor, alert)
        return _answer(alert)


urlpatterns = [path("alerts", Alerts.as_view()), path("alerts/<uuid:id>/close", CloseAlert.as_view())]
