"""Earlier values of the configuration, from django-simple-history. Nothing here can revert to them."""

from typing import Any

from django.apps import apps
from django.db.models import JSONField, Model, OuterRef, Subquery
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from foundation.errors import NotFound
from foundation.versions import differences
from memwarden.console.shell.markup import page_of
from memwarden.console.shell.pages import Page
from memwarden.console.shell.paging import paged

HOW = {"+": _("Created"), "~": _("Changed"), "-": _("Deleted")}


class HistoryPage(Page):
    template_name = "console/records/history.html"
    title = _("Configuration history")

    def context(self) -> dict[str, Any]:
        self.crumbs = [(_("Audit log"), reverse("admin:audit_log"))]
        tracked = {
            str(model._meta.model_name): model
            for model in apps.get_models()
            if hasattr(model._meta, "simple_history_manager_attribute")
        }
        chosen = self.request.GET.get("of", "agent")
        if chosen not in tracked:
            raise NotFound(str(_("That has no history.")))
        model: Any = tracked[chosen]
        shown = [f for f in model.history.model.tracked_fields if f.editable and not isinstance(f, JSONField)]
        copies = model.history.select_related("history_user", *(f.name for f in shown if f.is_relation))
        earlier = model.history.filter(id=OuterRef("id"), history_id__lt=OuterRef("history_id"))
        previous_id = Subquery(earlier.order_by("-history_id").values("history_id")[:1])
        sheet = paged(self.request, copies.annotate(previous_id=previous_id).order_by("-history_id"))
        previous = copies.in_bulk([copy.previous_id for copy in sheet.rows])
        present = model.objects.select_related(*(f.name for f in shown if f.is_relation))
        rows = present.in_bulk([copy.id for copy in sheet.rows])
        return {
            "kinds": [(capfirst(m._meta.verbose_name_plural), f"?of={name}") for name, m in tracked.items()],
            "kind": f"?of={chosen}",
            "sheet": sheet,
            "records": [
                {
                    "copy": copy,
                    "how": HOW[copy.history_type],
                    "name": rows.get(copy.id) or capfirst(model._meta.verbose_name),
                    "url": page_of(model, copy.id) if copy.id in rows else "",
                    "changes": _changes(shown, previous.get(copy.previous_id), copy),
                }
                for copy in sheet.rows
            ],
        }


def _changes(fields: list[Any], previous: Any, copy: Any) -> dict[str, tuple[Any, Any]]:
    if copy.history_type == "-":
        return differences(_values(fields, copy), {})
    return differences(_values(fields, previous) if previous else {}, _values(fields, copy))


def _values(fields: list[Any], copy: Model) -> dict[str, Any]:
    values = {}
    for field in fields:
        value = getattr(copy, field.name, None)
        if value not in (None, "", []):
            values[str(field.verbose_name)] = dict(field.choices).get(value) if field.choices else value
    return values
