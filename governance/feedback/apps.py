from django.apps import AppConfig


class FeedbackConfig(AppConfig):
    name = "governance.feedback"
