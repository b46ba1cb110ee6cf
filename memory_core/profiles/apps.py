from django.apps import AppConfig
from django.db.models.signals import post_save


class ProfilesConfig(AppConfig):
    name = "memory_core.profiles"

    def ready(self) -> None:
        from foundation.tenants.teams import sharing_changed
        from memory_core.profiles import withdrawal

        post_save.connect(withdrawal.on_erasure_saved, sender="workflows.Erasure")
        sharing_changed.connect(withdrawal.on_sharing_changed)
