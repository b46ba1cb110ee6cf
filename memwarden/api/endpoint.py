"""What every REST view shares: the key, the tenant, the role, typed input and output, and paging.

    class Things(Endpoint):
        @operation(ADMINS, status=201)
        def post(self, actor: Actor, body: NewThing) -> Thing:
            '''The docstring is the route's description in OpenAPI.'''

`body` and `query` are `Input` models; other parameters come from the path. The answer is a pydantic
model, or None.
"""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Annotated, Any, Generic, TypeVar, get_type_hints

import pydantic_core
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpResponse
from pydantic import BaseModel, Field
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.pagination import CursorPagination
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from foundation.access.actors import Actor, Role
from foundation.access.denials import log_denial
from foundation.access.keys import authenticate
from foundation.audit.caching import configuration_as_of_now
from foundation.errors import Forbidden, Invalid
from foundation.tenants.current import use_tenant
from memwarden.api import idempotency
from memwarden.api.openapi import described
from memwarden.api.problems import problem_for
from memwarden.serving.inputs import Input, read_body, read_query

Item = TypeVar("Item")
Handler = Callable[..., Any]


class Paged(Input):
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    cursor: str | None = Field(None, max_length=1000, description="Comes with the `next` URL.")


class Page(BaseModel, Generic[Item]):
    results: list[Item]
    next: str | None

    @classmethod
    def model_parametrized_name(cls, params: tuple[Any, ...]) -> str:
        return f"{params[0].__name__}Page"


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
        if isinstance(exc, Forbidden):
            actor: Any = self.request.auth
            route = self.request.resolver_match.route if self.request.resolver_match else None
            ids = {"tenant": actor.tenant_id, "key": actor.key_id, "user": actor.user_id}
            log_denial("not allowed", method=self.request.method, route=route, **ids)
        return problem_for(exc)

    def page(
        self,
        rows: QuerySet[Any],
        query: Paged,
        present: Callable[[Any], Item],
        *,
        ordering: str | tuple[str, ...] = "-id",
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
        body_model, query_model = hints.get("body"), hints.get("query")
        is_write = writes and handler.__name__ != "get"

        @wraps(handler)
        def respond(view: Endpoint, request: Request, **arguments: Any) -> HttpResponse:
            actor: Any = request.auth
            with (
                use_tenant(actor.tenant_id),
                nullcontext() if writes else configuration_as_of_now(actor.audit_head),
            ):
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
                        arguments.get("body") if body_model and request._request.body else None,
                        lambda: pydantic_core.to_jsonable_python(handler(view, actor, **arguments)),
                    )
                else:
                    answer = handler(view, actor, **arguments)
                content = b"" if status == 204 else pydantic_core.to_json(answer)
            response = HttpResponse(content, content_type="application/json", status=status)
            response["Cache-Control"] = "no-store"
            return response

        return described(hints, roles=roles, status=status, is_write=is_write)(respond)  # type: ignore[no-any-return]

    return decorate
