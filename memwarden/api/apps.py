from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "memwarden.api"

    def ready(self) -> None:
        from foundation.spaces.personal import words_withdrawn
        from memwarden.api.idempotency import blank_answers

        words_withdrawn.connect(blank_answers)
