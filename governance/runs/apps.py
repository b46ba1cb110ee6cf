from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "governance.runs"
