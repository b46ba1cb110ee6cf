"""Two tenants full of the demo, and requests to them that leave no trace."""

import re
from dataclasses import dataclass
from http.cookies import SimpleCookie
from uuid import uuid4

from bs4 import BeautifulSoup
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from foundation.jobs.models import Job
from foundation.jobs.queue import KINDS
from foundation.jobs.runner import run_tenant_jobs_now
from foundation.tenants.current import use_tenant
from foundation.tenants.models import TenantRecord
from memwarden.site.demo import build_demo
from memwarden.workflows.models import Listener
from tests.cast import Cast

ROLES = ("agent", "admin", "reviewer", "auditor")
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Sessions, sign-in attempts and the audit log record a visit; an export, for one, is logged.
WRITE = re.compile(
    r'\s*(?:INSERT INTO|UPDATE|DELETE FROM) "?+(?!django_session|console_|audit_|tenants_tenant")'
)
TABLES = {
    model._meta.db_table: model
    for model in apps.get_models()
    if issubclass(model, TenantRecord) or hasattr(model, "history_id")
}


@dataclass
class Answer:
    status: int
    text: str
    location: str
    statements: list
    wrote: bool
    # Whether a row of the watched tenant was added, changed or removed.
    touched: bool

    @property
    def is_refusal(self):
        return self.status >= 400 or self.location.startswith("/admin/login/")


class FullTenant:
    def __init__(self, slug):
        build_demo(slug)
        cast = Cast(slug)
        self.id, self.marker = cast.tenant.id, f"only{slug}"
        self.players = {role: getattr(cast, role) for role in ROLES[1:]} | {"agent": cast.agent_named("luna")}
        # The demos have the same words, so each tenant also gets some of its own.
        luna = self.players["agent"].api
        luna.say("alice", f"My word is {self.marker}.", thread=self.marker)
        luna.post("/context", subject=self.marker, query=self.marker)
        cast.agent_named(self.marker, team=self.marker)
        cast.person_named(self.marker, "reviewer")
        luna.post("/subjects/erase", subject="nobody")
        luna.post("/subjects/consolidate", subject="alice")
        file = SimpleUploadedFile("chat.json", b'[{"role": "user", "content": "I like tea."}]')
        cast.admin.browser.post(
            "/admin/imports/new/", {"file": file, "agent": "luna", "subject": "bob", "do": "import"}
        )
        with use_tenant(self.id):
            run_tenant_jobs_now()
            Listener.objects.create(address=f"{self.marker}@example.test")
            Job.objects.create(
                kind=next(iter(KINDS)), status="failed", run_at=timezone.now(), attempts=8, error="!"
            )
        self.client = Client(raise_request_exception=False)
        self._found_ids = {}
        self.keys = {role: player.api.key for role, player in self.players.items()}
        self.cookies = {
            role: self.players[role].browser.cookies.output(attrs=[], header="") for role in ROLES[1:]
        }
        self.ids = {str(id_) for table in TABLES for id_ in self.values(table, "id")}
        self.rows = self.fingerprint()

    def values(self, table, column):
        with connection.cursor() as cursor:
            cursor.execute(f'SELECT "{column}" FROM "{table}" WHERE tenant_id = %s ORDER BY id', [self.id])
            return [value for (value,) in cursor.fetchall() if value]

    def fingerprint(self):
        each = "SELECT count(*), sum(hashtext(t::text)) FROM {} t WHERE tenant_id = %(id)s"
        with connection.cursor() as cursor:
            cursor.execute(" UNION ALL ".join(map(each.format, TABLES)), {"id": self.id})
            return sorted(cursor.fetchall(), key=str)

    def shown_in(self, answer, sent):
        """What the answer gives away of this tenant, beyond what the caller had sent."""
        shown = set(UUID.findall(answer.text + answer.location)) & self.ids
        return (shown - set(UUID.findall(sent))) | ({self.marker} if self.marker in answer.text else set())

    def ask(self, role, method, url, data=None, *, watching=None):
        """A role's key and session are both sent: each must count only where it belongs."""
        headers = {"Authorization": f"Bearer {self.keys[role]}"} if role in self.keys else {}
        self.client.cookies = SimpleCookie(self.cookies.get(role, ""))
        as_json = {} if url.startswith("/admin") or method == "get" else {"content_type": "application/json"}
        with transaction.atomic():
            connection.queries_log.clear()
            with CaptureQueriesContext(connection) as queries:
                response = getattr(self.client, method)(url, data, headers=headers, **as_json)
                text = response.getvalue().decode(errors="replace")
            statements = [query["sql"] or "" for query in queries]
            # Compiled statements bypass the log, so anything but a GET is taken to have written.
            wrote = any(map(WRITE.match, statements))
            may_have = watching and (wrote or (method != "get" and response.status_code < 400))
            touched = bool(
                may_have and not connection.needs_rollback and watching.fingerprint() != watching.rows
            )
            transaction.set_rollback(True)
        return Answer(response.status_code, text, response.get("Location", ""), statements, wrote, touched)

    def ids_for(self, call):
        """Ids of this tenant's that the call accepts. The SQL for an unknown id tells what it looks up."""
        if str(call) not in self._found_ids:
            self._found_ids[str(call)] = self._find_ids(call)
        return self._found_ids[str(call)]

    def _find_ids(self, call):
        ids = {name: uuid4() for name in call.id_parts + call.id_fields}
        unknown = set(ids)
        while found := self._lookup(call, ids, unknown):
            name, table, column = found
            unknown.remove(name)
            for value in list(dict.fromkeys(self.values(table, column)))[:8]:
                ids[name] = value
                if self._as_someone(call, ids).status != 404 or self._lookup(call, ids, unknown):
                    break
        return {name: value for name, value in ids.items() if name not in unknown or name in call.id_parts}

    def _lookup(self, call, ids, unknown):
        statements = " ".join(self._as_someone(call, ids).statements) if unknown else ""
        for name in sorted(unknown):
            spelled = f"(?:{ids[name]}|{ids[name].hex})"
            if found := re.search(rf'"(\w+)"\."(\w+)" (?:= |IN \()\'{spelled}\'', statements):
                return name, *found.groups()
        return None

    def _as_someone(self, call, ids):
        answer = self.ask("admin", call.method, call.url(ids), call.payload(ids))
        if answer.status == 403:
            return self.ask("agent", call.method, call.url(ids), call.payload(ids))
        return answer

    def forms_at(self, url):
        """What an admin's browser could send to a console page: its form filled in, once for each button."""
        page = BeautifulSoup(self.ask("admin", "get", url).text, "html.parser")
        filled = []
        for form in page.select("main form[method=post]:not([action])"):
            data = {
                control["name"]: _value(control) for control in form.select("input[name], select, textarea")
            }
            buttons = [{button["name"]: button.get("value", "")} for button in form.select("button[name]")]
            filled += [data | button for button in buttons or [{}]]
        return filled or [{"revision": 1, "version": 1, "percent": 50, "reason": "A reason."}]


def _value(control):
    if control.name == "select":
        chosen = control.select_one("option[selected]") or control.select_one("option")
        return chosen["value"] if chosen else ""
    typed = control.get_text().strip() or control.get("value", "")
    if control.get("type") == "checkbox":
        return typed or "on"
    return typed or ("words" if control.has_attr("required") or control["name"] == "reason" else "")
