"""The base of the console's forms, and the fields that many share."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.errors import Invalid
from foundation.tenants.models import Agent


class Form(forms.Form):
    """Dates get the browser's own picker, and a text area starts at a height that fits a sentence or two."""

    def __init__(self, *args: Any, fixed: Sequence[str] = (), **kwargs: Any) -> None:
        """The `fixed` fields are shown, and keep their initial value whatever is sent."""
        super().__init__(*args, **kwargs)
        for name in fixed:
            self.fields[name].disabled = True
        for field in self.fields.values():
            widget = field.widget
            if isinstance(widget, forms.DateTimeInput):
                widget.input_type, widget.format = "datetime-local", "%Y-%m-%dT%H:%M"
            elif isinstance(widget, forms.DateInput):
                widget.input_type, widget.format = "date", "%Y-%m-%d"
            elif isinstance(widget, forms.Textarea) and widget.attrs["rows"] == "10":
                widget.attrs["rows"] = 3


class Narrowing(Form):
    """Filters read from the query string. `console/components/narrowing.html` shows them."""

    def chosen(self, name: str) -> Any:
        """A value that is not valid is refused, since ignoring it would show rows that were not asked for."""
        if not self.is_valid():
            field, errors = next(iter(self.errors.items()))
            raise Invalid(f"{self[field].label}: {errors[0]}")
        return self.cleaned_data[name]

    def chosen_days(self) -> Q:
        """For a form with the fields `since` and `until`. Both days are included."""
        since, until = self.chosen("since"), self.chosen("until")
        days = Q(created_at__gte=since) if since else Q()
        has_end = until and until.year < until.max.year
        return days & Q(created_at__lt=until + timedelta(days=1)) if has_end else days


def agent_field(**options: Any) -> "forms.ModelChoiceField[Agent]":
    """Chooses one of the tenant's agents, by its slug."""
    defaults: dict[str, Any] = {
        "label": _("Agent"),
        "empty_label": None if options.get("required", True) else _("All agents"),
    }
    return forms.ModelChoiceField(Agent.objects.order_by("slug"), to_field_name="slug", **defaults | options)
