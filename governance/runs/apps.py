from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "governance.runs"

    def ready(self) -> None:
        from foundation.spaces.personal import words_withdrawn
        from governance.runs.forgetting import forget_sentences

        words_withdrawn.connect(forget_sentences)
