from django.apps import AppConfig


class WorkflowsConfig(AppConfig):
    name = "memwarden.workflows"

    def ready(self) -> None:
        from governance.drift.alerts import alert_raised
        from memwarden.workflows.notifications import listeners

        alert_raised.connect(listeners.on_alert)
