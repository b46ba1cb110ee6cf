import pgtrigger
from django.apps import AppConfig, apps
from django.db.backends.signals import connection_created


class SpacesConfig(AppConfig):
    name = "foundation.spaces"

    def ready(self) -> None:
        """Gives every space's table and every version's table its trigger, so that none can forget it."""
        from foundation.encryption.keyring import refuse_stale_key
        from foundation.spaces.models import SpaceRecord
        from foundation.spaces.triggers import live_space_only
        from foundation.versions import Version, unchangeable

        connection_created.connect(refuse_stale_key)
        for model in apps.get_models():
            if model._meta.proxy:
                continue
            if issubclass(model, SpaceRecord):
                pgtrigger.register(live_space_only())(model)
            if issubclass(model, Version):
                pgtrigger.register(unchangeable(model))(model)
