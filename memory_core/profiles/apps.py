from django.apps import AppConfig


class ProfilesConfig(AppConfig):
    name = "memory_core.profiles"

    def ready(self) -> None:
        from foundation.tenants.teams import sharing_changed
        from memory_core.profiles import withdrawal

        sharing_changed.connect(withdrawal.on_sharing_changed)
