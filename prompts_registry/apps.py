from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class PromptsConfig(AppConfig):
    name = "prompts_registry"

    def ready(self) -> None:
        autodiscover_modules("stages")
