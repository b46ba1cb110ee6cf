"""The forms of personas and policies. A document's form is made from its pydantic model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel
from pydantic import ValidationError as SchemaError

from foundation.tenants.models import Agent
from governance.authored.lifecycle import LONGEST_NOTE
from memwarden.console.shell.forms import Form
from memwarden.console.shell.markup import in_words, label_for


@dataclass(frozen=True)
class Setting:
    path: str
    label: str
    schema: dict[str, Any]
    may_be_empty: bool

    @property
    def choices(self) -> dict[str, str]:
        names = [self.schema["const"]] if "const" in self.schema else self.schema.get("enum", [])
        return {name: gettext(label_for(name)) for name in names}

    def words_in(self, document: dict[str, Any]) -> str:
        value = self.value_in(document)
        return self.choices[value] if self.choices else in_words(value)

    def value_in(self, document: dict[str, Any]) -> Any:
        return reduce(dict.__getitem__, self.path.split("."), document)


@dataclass(frozen=True)
class Part:
    title: str
    note: str
    settings: list[Setting]


def parts_of(model: type[BaseModel]) -> list[Part]:
    """The document's own fields, then each of its sections."""
    schema = _schema_of(model)
    return [part for part in _parts(schema, schema["$defs"], "", "") if part.settings]


def labels_of(model: type[BaseModel]) -> dict[str, str]:
    return {
        setting.path: " › ".join(filter(None, [part.title, setting.label]))
        for part in parts_of(model)
        for setting in part.settings
    }


@cache
def _schema_of(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


def _parts(schema: dict[str, Any], shared: dict[str, Any], prefix: str, title: str) -> Iterator[Part]:
    settings, sections = [], []
    for name, declared in schema["properties"].items():
        choices = declared.get("anyOf", [declared])
        field = shared.get(choices[0].get("$ref", "").rpartition("/")[2], {}) | choices[0] | declared
        label = gettext(declared.get("title") or label_for(name))
        if "properties" in field:
            sections.append(_parts(field, shared, f"{prefix}{name}.", label))
        else:
            settings.append(Setting(prefix + name, label, field, len(choices) > 1))
    yield Part(title, gettext(schema["description"]) if title and "description" in schema else "", settings)
    for section in sections:
        yield from section


def _field(setting: Setting) -> forms.Field:
    schema = setting.schema
    hint = gettext(schema["description"]) if "description" in schema else ""
    options: dict[str, Any] = {"label": setting.label, "help_text": hint, "required": False}
    if setting.choices:
        return forms.ChoiceField(choices=setting.choices, **options)
    if schema["type"] == "boolean":
        return forms.BooleanField(**options)
    if schema["type"] in ("integer", "number"):
        number = forms.IntegerField if schema["type"] == "integer" else forms.FloatField
        options["required"] = not setting.may_be_empty
        return number(min_value=schema.get("minimum"), max_value=schema.get("maximum"), **options)
    if schema["type"] == "array":
        options["help_text"] = " ".join([hint, gettext("One on each line.")]).strip()
        return LinesField(**options)
    return forms.CharField(widget=forms.Textarea if schema.get("multiline") else None, **options)


class LinesField(forms.CharField):
    widget = forms.Textarea

    def prepare_value(self, value: Any) -> str:
        return in_words(value)

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class RevisionForm(Form):
    version = forms.IntegerField(widget=forms.HiddenInput)
    note = forms.CharField(label=_("What changed, and why"), required=False, max_length=LONGEST_NOTE)


class ImportForm(RevisionForm):
    file = forms.FileField(
        label=_("JSON or YAML file"), help_text=_("What the file leaves out takes its default.")
    )
    field_order = ["file"]


class DocumentForm(RevisionForm):
    """Its cleaned data has the whole `document`."""

    def __init__(self, *, start: BaseModel, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.model, self.parts = type(start), parts_of(type(start))
        self.settings = [setting for part in self.parts for setting in part.settings]
        content = start.model_dump(mode="json")
        for setting in self.settings:
            field = self.fields[setting.path] = _field(setting)
            field.initial = setting.value_in(content)
            if isinstance(field.widget, forms.Textarea):
                field.widget.attrs["rows"] = min(max(in_words(field.initial).count("\n") + 2, 2), 12)

    def sections(self) -> list[tuple[Part, list[forms.BoundField]]]:
        return [(part, [self[setting.path] for setting in part.settings]) for part in self.parts]

    def clean(self) -> dict[str, Any]:
        content: dict[str, Any] = {}
        for setting in self.settings:
            if setting.path in self.cleaned_data:
                *sections, name = setting.path.split(".")
                section = reduce(lambda outer, step: outer.setdefault(step, {}), sections, content)
                section[name] = self.cleaned_data[setting.path]
        try:
            self.cleaned_data["document"] = self.model.model_validate(content)
        except SchemaError as error:
            for problem in error.errors():
                path = ".".join(step for step in problem["loc"] if isinstance(step, str))
                self.add_error(
                    path if path in self.fields else None, problem["msg"].removeprefix("Value error, ")
                )
        if self.errors:
            raise ValidationError(_("Nothing is saved yet. Correct what is marked below."))
        return self.cleaned_data


class DecisionForm(Form):
    percent = forms.IntegerField(
        label=_("Share served (%)"),
        min_value=0,
        max_value=100,
        required=False,
        help_text=_("100 makes it live. 0 keeps it in shadow. Anything between is a split, and is measured."),
    )
    agents = forms.ModelMultipleChoiceField(
        Agent.objects.none(),
        label=_("Only these agents"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Tick none for the whole team."),
    )
    reason = forms.CharField(label=_("Reason"), required=False, widget=forms.Textarea)

    def __init__(self, *, agents: QuerySet[Agent], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if len(agents) > 1:
            self.fields["agents"].queryset = agents  # type: ignore[attr-defined]
        else:
            del self.fields["agents"]
