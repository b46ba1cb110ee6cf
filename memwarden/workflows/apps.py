from django.apps import AppConfig


class WorkflowsConfig(AppConfig):
    name = "memwarden.workflows"

    def ready(self) -> None:
        from django.db.models.signals import post_save

        from foundation.audit.models import AuditEntry
        from foundation.spaces.personal import words_withdrawn
        from governance.drift.alerts import alert_raised
        from governance.rules.voting import rule_became_ready
        from memory_core.memories.forgetting import memory_forgotten
        from memwarden.workflows import forgetting, removals
        from memwarden.workflows.notifications import listeners

        alert_raised.connect(listeners.on_alert)
        rule_became_ready.connect(listeners.on_rule_ready)
        words_withdrawn.connect(forgetting.forget_copies)
        memory_forgotten.connect(removals.record_forgetting)
        post_save.connect(removals.record_audited, sender=AuditEntry)
