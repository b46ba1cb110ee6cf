"""How the routes are described in OpenAPI."""

import re
from dataclasses import is_dataclass
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, RootModel, create_model

from foundation.access.actors import Role
from memwarden.api import idempotency
from memwarden.api.problems import MEDIA_TYPE, Problem


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "memwarden.api.endpoint.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Schema(AutoSchema):
    def get_operation_id(self) -> str:
        return "_".join([self.method.lower(), *re.findall(r"\w+", self.path.removeprefix("/api/v1"))])

    def get_tags(self) -> list[str]:
        return [self.path.split("/")[3]]


def described(hints: dict[str, Any], *, roles: frozenset[Role], status: int, is_write: bool) -> Any:
    answer = None if status == 204 else hints["return"]
    if is_dataclass(answer):
        answer = create_model(f"{answer.__name__}Answer", __base__=RootModel[answer])  # type: ignore
    return extend_schema(
        request={"application/json": hints["body"]} if "body" in hints else None,
        parameters=_parameters(hints.get("query"), is_write),
        responses={status: answer, ("4XX", MEDIA_TYPE): Problem},
        extensions={"x-roles": sorted(map(str, roles))},
    )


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
