"""The audit log: reading it, checking its chain, and exporting it."""

import csv
from collections.abc import Iterator
from typing import Any

import orjson
from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.translation import gettext_lazy as _

from foundation.audit.log import first_broken_entry
from foundation.audit.models import AuditEntry
from foundation.tenants.models import Membership
from governance.rules.models import Rule
from memwarden.console.records.events import THINGS, events
from memwarden.console.shell.forms import Narrowing, agent_field
from memwarden.console.shell.pages import ConsoleView, Page
from memwarden.console.shell.paging import paged

COLUMNS = ["number", "created_at", "action", "user__username", "role", "key_id", "agent__slug"]
COLUMNS += ["target_kind", "target_id", "details", "hash"]
ONLY = {
    "decided": (_("Rules approved or rejected"), ["rule.approved", "rule.rejected"]),
    "served": (_("Rules activated or retired"), ["rule.activated", "rule.retired"]),
}


class AuditFilter(Narrowing):
    thing = forms.ChoiceField(
        label=_("Kind"), required=False, choices=[("", _("All kinds")), *THINGS.items()]
    )
    agent = agent_field(required=False)
    member = forms.ModelChoiceField(
        Membership.objects.select_related("user").order_by("user__username"),
        label=_("Person"),
        required=False,
        empty_label=_("Anyone"),
    )
    only = forms.ChoiceField(
        label=_("Show"),
        required=False,
        choices=[("", _("All steps")), *((name, label) for name, (label, _actions) in ONLY.items())],
    )
    since = forms.DateTimeField(label=_("From"), required=False, widget=forms.DateInput)
    until = forms.DateTimeField(label=_("Until"), required=False, widget=forms.DateInput)

    def narrow(self, entries: QuerySet[AuditEntry]) -> QuerySet[AuditEntry]:
        if only := self.chosen("only"):
            entries = entries.filter(action__in=ONLY[only][1], target_kind=Rule._meta.label_lower)
        if thing := self.chosen("thing"):
            entries = entries.filter(action__startswith=f"{thing}.")
        if agent := self.chosen("agent"):
            entries = entries.filter(agent=agent)
        if member := self.chosen("member"):
            entries = entries.filter(user=member.user_id)
        return entries.filter(self.chosen_days())


class AuditLog(Page):
    template_name = "console/records/audit.html"
    title = _("Audit log")

    def context(self) -> dict[str, Any]:
        narrowing = AuditFilter(self.request.GET)
        entries = narrowing.narrow(AuditEntry.objects.select_related("user", "agent"))
        sheet = paged(self.request, entries.order_by("-number"))
        verified = "verify" in self.request.GET
        return {
            "narrowing": narrowing,
            "sheet": sheet,
            "events": events(sheet.rows),
            "verified": verified,
            "broken_at": first_broken_entry() if verified else None,
        }


class AuditExport(ConsoleView):
    def get(self, request: HttpRequest) -> HttpResponseBase:
        # The rows are sent after the view has closed its tenant, so the query names it.
        entries = AuditFilter(request.GET).narrow(
            AuditEntry.across_tenants.filter(tenant=self.actor.tenant_id)
        )
        return StreamingHttpResponse(
            _lines(entries.order_by("number").values_list(*COLUMNS).iterator()),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": 'attachment; filename="audit-log.csv"'},
        )


class _Echo:
    def write(self, line: str) -> str:
        return line


def _lines(rows: Iterator[Any]) -> Iterator[str]:
    writer = csv.writer(_Echo())
    # Excel reads UTF-8 only after a byte order mark.
    yield "\ufeff" + writer.writerow(column.partition("__")[0] for column in COLUMNS)
    for row in rows:
        yield writer.writerow(map(_cell, row))


def _cell(value: Any) -> Any:
    if isinstance(value, dict):
        return orjson.dumps(value).decode()
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
