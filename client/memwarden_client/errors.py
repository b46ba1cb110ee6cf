import httpx2
from pydantic import BaseModel, ValidationError


class MemwardenError(Exception):
    """A write that failed may be sent again with this `idempotency_key`, and still happens once."""

    def __init__(self, message: str, request: httpx2.Request) -> None:
        super().__init__(message)
        self.idempotency_key: str | None = request.headers.get("Idempotency-Key")


class Unreachable(MemwardenError):
    """No attempt got an answer."""


class FieldError(BaseModel):
    field: str
    detail: str


class _Problem(BaseModel):
    detail: str
    errors: list[FieldError] = []


class ApiError(MemwardenError):
    """The server refused the call, or failed."""

    def __init__(self, response: httpx2.Response) -> None:
        try:
            problem = _Problem.model_validate_json(response.content)
        except ValidationError:
            problem = _Problem(
                detail="The answer is not Memwarden's: check the address and what is in front of it."
            )
        super().__init__(f"{response.status_code}: {problem.detail}", response.request)
        self.status = response.status_code
        self.detail = problem.detail
        self.errors = problem.errors
