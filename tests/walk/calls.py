"""A plausible call for every method of every route, made from the URL configuration alone."""

import re
from dataclasses import dataclass, field
from typing import get_type_hints

from django.urls import get_resolver

PLACEHOLDER = re.compile(r"<(?:(\w+):)?(\w+)>")
METHODS = ("get", "post", "put", "patch", "delete")
# By the name of a field or of a part of the path. These exist in the demo.
SAMPLES = {
    "agent": "luna",
    "subject": "alice",
    "thread": "moving",
    "stage": "l1",
    "kind": "memory",
    "reason": "A reason.",
    "percent": 50,
    "messages": [{"role": "user", "content": "I like tea."}],
}
# Sent although the schema does not require them, because most calls mean little without.
WANTED = {"agent", "subject", "reason"}
BY_TYPE = {"string": "words", "integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}


@dataclass
class Call:
    route: str
    method: str
    data: dict = field(default_factory=dict)
    # The names of the fields that take an id.
    id_fields: list = field(default_factory=list)

    def __str__(self):
        return f"{self.method.upper()} {self.route}"

    @property
    def is_rest(self):
        return not self.route.startswith("/admin")

    @property
    def id_parts(self):
        return [name for kind, name in PLACEHOLDER.findall(self.route) if kind == "uuid"]

    def url(self, ids):
        def fill(part):
            return str((SAMPLES | ids).get(part[2], 1 if part[1] == "int" else "words"))

        return PLACEHOLDER.sub(fill, self.route)

    def payload(self, ids):
        return self.data | {name: str(ids[name]) for name in self.id_fields if name in ids}


def every_call():
    for route, view in _routes(get_resolver().url_patterns, "/"):
        owner = getattr(view, "view_class", None)
        for method in [name for name in METHODS if hasattr(owner, name)] if owner else ["get", "post"]:
            call = Call(route, method)
            handler = getattr(getattr(owner, method, None), "__wrapped__", None)
            if call.is_rest and handler:
                _fill_from_schema(call, get_type_hints(handler))
            yield call


def _routes(patterns, prefix):
    for pattern in patterns:
        text = str(pattern.pattern)
        route = prefix + ("nowhere" if text.startswith("^") else text)
        if hasattr(pattern, "url_patterns"):
            yield from _routes(pattern.url_patterns, route)
        else:
            yield route, pattern.callback


def _fill_from_schema(call, hints):
    if model := hints.get("body") or hints.get("query"):
        schema = model.model_json_schema()
        for name, spec in schema["properties"].items():
            spec = spec.get("anyOf", [spec])[0]
            spec = schema["$defs"][spec["$ref"].rpartition("/")[2]] if "$ref" in spec else spec
            if spec.get("format") == "uuid":
                call.id_fields.append(name)
            elif name in WANTED or name in schema.get("required", []):
                usual = spec["enum"][0] if "enum" in spec else BY_TYPE.get(spec.get("type"))
                call.data[name] = SAMPLES.get(name, usual)
