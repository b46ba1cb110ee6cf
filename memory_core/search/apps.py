from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class SearchConfig(AppConfig):
    name = "memory_core.search"

    def ready(self) -> None:
        """Each app that indexes something registers its loader in its `passages` module."""
        autodiscover_modules("passages")
