from django.apps import AppConfig


class FeedbackConfig(AppConfig):
    name = "governance.feedback"

    def ready(self) -> None:
        from foundation.spaces.personal import words_withdrawn
        from governance.feedback.forgetting import forget_sentences

        words_withdrawn.connect(forget_sentences)
