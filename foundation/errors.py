"""Why a request is refused. Each way in words these for its own callers."""


class Refusal(Exception):
    """`detail` is one sentence for the caller; it never quotes personal text, so it may be logged."""

    status = 400

    def __init__(self, detail: str, *, field: str = "") -> None:
        super().__init__(detail)
        self.detail = str(detail)
        self.field = field


class Invalid(Refusal):
    status = 400


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413
