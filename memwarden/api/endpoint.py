"""What every REST view shares: the key, the tenant, the role, typed input and output, and paging.

    class Things(Endpoint):
        @operation(ADMINS, status=201)
        def post(self, actor: Actor, body: NewThing) -> Thing:
            '''The docstring is the route's description in OpenAPI.'''

`body` and `query` are `Input` models; other parameters come from the path. The answer is a pydantic
model, a TypedDict (from typing_extensions) or None.
"""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Generic, TypeVar, get_type_hints

import pydantic_core
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field, RootModel
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.pagination import CursorPagination
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from foundation.access.actors import Actor, Role
from foundation.access.keys import authenticate
from foundation.errors import Invalid
from foundation.tenants.current import use_tenant
from memwarden.api import idempotency
from memwarden.api.inputs import Input, read_body, read_query
from memwarden.api.problems import MEDIA_TYPE, Problem, problem_for

Item = TypeVar("Item")
Handler = Callable[..., Any]


class Paged(Input):
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    cursor: str | None = Field(None, max_length=1000, description="Comes with the `next` URL.")


class Page(BaseModel, Generic[Item]):
    results: list[Item]
    next: str | None


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Actor]:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            raise exceptions.NotAuthenticated("Send a key as `Authorization: Bearer KEY`.")
        if actor := authenticate(secret.strip()):
            return None, actor
        raise exceptions.AuthenticationFailed("The key is unknown, revoked or expired.")


class Endpoint(APIView):
    authentication_classes = [KeyAuthentication]
    permission_classes = []
    renderer_classes = [JSONRenderer]
    metadata_class = None

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return JSONRenderer(), JSONRenderer.media_type

    def handle_exception(self, exc: Exception) -> Any:
        return problem_for(exc)

    def page(
        self, rows: QuerySet[Any], query: Paged, present: Callable[[Any], Item], *, ordering: str = "-id"
    ) -> Page[Item]:
        pages = CursorPagination()
        pages.page_size, pages.ordering = query.limit, ordering
        try:
            found = pages.paginate_queryset(rows, self.request) or []
        except (exceptions.NotFound, ValidationError, ValueError):
            raise Invalid("Use the `next` URL as it was given.", field="cursor") from None
        return Page(results=[present(row) for row in found], next=pages.get_next_link())


def operation(
    roles: frozenset[Role], *, status: int = 200, writes: bool = True
) -> Callable[[Handler], Handler]:
    """`writes=False` marks a POST that only asks: read-only keys may call it, and it is never replayed."""

    def decorate(handler: Handler) -> Handler:
        hints = get_type_hints(handler)
        body_model, query_model, answer_type = hints.get("body"), hints.get("query"), hints["return"]
        is_write = writes and handler.__name__ != "get"

        @wraps(handler)
        def respond(view: Endpoint, request: Request, **arguments: Any) -> HttpResponse:
            actor: Any = request.auth
            with use_tenant(actor.tenant_id):
                (actor.require_write if is_write else actor.require)(roles)
                if query_model:
                    arguments["query"] = read_query(query_model, request.query_params)
                elif request.META.get("QUERY_STRING"):
                    read_query(Input, request.query_params)
                if body_model:
                    arguments["body"] = read_body(body_model, request._request.body)
                if is_write and "HTTP_IDEMPOTENCY_KEY" in request.META:
                    answer = idempotency.once(
                        request,
                        actor,
                        arguments.get("body"),
                        lambda: pydantic_core.to_jsonable_python(handler(view, actor, **arguments)),
                    )
                else:
                    answer = handler(view, actor, **arguments)
                content = b"" if status == 204 else pydantic_core.to_json(answer)
            response = HttpResponse(content, content_type="application/json", status=status)
            response["Cache-Control"] = "no-store"
            return response

        return extend_schema(
            request={"application/json": body_model} if body_model else None,
            parameters=_parameters(query_model, is_write),
            responses={status: _as_model(answer_type), ("4XX", MEDIA_TYPE): Problem},
            tags=[handler.__module__.rpartition(".")[2]],
            extensions={"x-roles": sorted(map(str, roles))},
        )(respond)

    return decorate


def _as_model(answer_type: Any) -> Any:
    if answer_type is type(None):
        return None
    if isinstance(answer_type, type) and issubclass(answer_type, BaseModel):
        return answer_type
    return type(answer_type.__name__ + "Answer", (RootModel[answer_type],), {"__module__": __name__})


def _parameters(query_model: type[BaseModel] | None, is_write: bool) -> list[OpenApiParameter]:
    schema = query_model.model_json_schema() if query_model else {}
    found = []
    for name, field in schema.get("properties", {}).items():
        kind = field.get("anyOf", [field])[0]  # The other choice is null, which a query cannot spell.
        kind = schema["$defs"][kind["$ref"].rpartition("/")[2]] if "$ref" in kind else kind
        required = name in schema.get("required", [])
        found.append(
            OpenApiParameter(name, kind, required=required, description=field.get("description", ""))
        )
    if is_write:
        description = "A repeat within 24 hours gets the first answer and writes nothing."
        found.append(
            OpenApiParameter(idempotency.HEADER, str, OpenApiParameter.HEADER, description=description)
        )
    return found
