from django.apps import AppConfig


class WorkflowsConfig(AppConfig):
    name = "memwarden.workflows"

    def ready(self) -> None:
        from governance.drift.alerts import alert_raised
        from governance.rules.voting import rule_became_ready
        from memwarden.workflows.notifications import listeners

        alert_raised.connect(listeners.on_alert)
        rule_became_ready.connect(listeners.on_rule_ready)
