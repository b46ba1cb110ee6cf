"""A persona or a policy as a JSON or YAML file."""

import json
from collections.abc import Hashable
from typing import Any, Literal, TypeVar

import yaml
from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError

from foundation.errors import Invalid, TooLarge

LARGEST_FILE = 256 * 1024
_DEEPEST = 10

Document = TypeVar("Document", bound=BaseModel)


def parse(schema: type[Document], content: Any) -> Document:
    """Refuses naming the first wrong field by its dotted path."""
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        path = ".".join(str(step) for step in problem["loc"]) or "document"
        detail = _("There is no such field") if problem["type"] == "extra_forbidden" else problem["msg"]
        raise Invalid(f"{path}: {detail.removeprefix('Value error, ').rstrip('.')}.", field=path) from None


def write(document: BaseModel, form: Literal["json", "yaml"]) -> str:
    content = document.model_dump(mode="json")
    if form == "json":
        return json.dumps(content, ensure_ascii=False, indent=2) + "\n"
    return yaml.safe_dump(content, allow_unicode=True, sort_keys=False, width=110)


def read(file: bytes | str, *, field: str = "file") -> dict[str, Any]:
    if len(file) > LARGEST_FILE:
        raise TooLarge(
            _("The file may be %(size)d kB at most.") % {"size": LARGEST_FILE // 1024}, field="file"
        )
    try:
        content = _json_or_yaml(file)
    except _Repeated as name:
        raise Invalid(_("%(name).60s is given twice.") % {"name": name}, field=field) from None
    except yaml.MarkedYAMLError as error:
        place = {"line": error.problem_mark.line + 1 if error.problem_mark else 1, "cause": error.problem}
        hint = _("Look there and above for tabs, no-break spaces, code fences and // comments.")
        detail = _("Line %(line)d is neither JSON nor YAML: %(cause)s.") % place
        raise Invalid(f"{detail} {hint}", field=field) from None
    except yaml.YAMLError:
        raise Invalid(_("This is not plain text. Save it as UTF-8."), field=field) from None
    if not isinstance(content, dict):
        raise Invalid(_("The file must hold names with their values, in JSON or YAML."), field=field)
    return content


def _json_or_yaml(file: bytes | str) -> Any:
    """YAML 1.1 cannot read all JSON: tabs and escaped emoji, for two."""
    try:
        return json.loads(file, object_pairs_hook=_once_each)
    except (ValueError, RecursionError):
        return yaml.load(file, _PlainLoader)


class _Repeated(Exception):
    """Either parser would silently keep the last value."""


def _once_each(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    found: dict[Any, Any] = {}
    for name, value in pairs:
        if name in found:
            raise _Repeated(name)
        found[name] = value
    return found


class _PlainLoader(yaml.BaseLoader):
    """Leaves types to the schema, so that "no" and "1.10" stay the words that they are."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        mark = self.peek_event().start_mark  # type: ignore[no-untyped-call]
        if self.check_event(yaml.AliasEvent):
            raise yaml.MarkedYAMLError(
                problem=_("put quotes around text that starts with *"), problem_mark=mark
            )
        if self.depth > _DEEPEST:
            raise yaml.MarkedYAMLError(problem=_("it is nested too deeply"), problem_mark=mark)
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_scalar(self, node: Any) -> Any:
        return None if node.style is None and node.value in ("", "~", "null") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Hashable, Any]:
        return _once_each([(str(name), value) for name, value in self.construct_pairs(node, deep)])
