"""Walks every URL with every role and with another tenant's ids. A route added later is walked too."""

import re
from urllib.parse import urldefrag, urljoin

import pytest
from bs4 import BeautifulSoup
from django.db import transaction

from foundation.tenants.models import Team
from tests.walk.calls import Call, every_call
from tests.walk.tenants import ROLES, UUID, FullTenant

pytestmark = pytest.mark.django_db

# These hold nothing of any tenant's.
PUBLIC = re.compile(
    r"/(admin|admin/(login|logout|language|sign-on(/callback)?)/|readyz|api/(docs|openapi.json))?$"
)
NONSENSE = ["'\0<é%", "9" * 30]


@pytest.fixture(scope="module")
def tenants(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield FullTenant("north"), FullTenant("south")
        transaction.set_rollback(True)


def faults_of(call, owner, outsider):
    """Makes the call with `owner`'s ids: as a stranger, as each of its roles, and as each of `outsider`'s."""
    ids = owner.ids_for(call)
    url = call.url(ids)
    is_form = call.method == "post" and not call.is_rest
    payloads = owner.forms_at(url) if is_form else [call.payload(ids)]
    callers = [(owner, outsider, "anonymous"), *((owner, outsider, role) for role in ROLES)]
    outsiders = [(outsider, owner, role) for role in ROLES if UUID.search(f"{url} {payloads}")]
    was_found = not call.id_parts
    for payload in payloads:
        for home, other, role in callers + (outsiders if payload is payloads[0] else []):
            answer = home.ask(role, call.method, url, payload, watching=other)
            is_signed_out = role == "anonymous" or (role == "agent" and not call.is_rest)
            was_found |= home is owner and not is_signed_out and answer.status not in (403, 404)
            checks = {
                "a server error": answer.status >= 500 and call.route != "/readyz",
                "the other tenant is shown": other.shown_in(answer, f"{url} {payload}"),
                "the other tenant is changed": answer.touched,
                "no credential is needed": is_signed_out and not answer.is_refusal and not PUBLIC.match(url),
                "something is written": answer.wrote
                and (is_signed_out or role == "auditor" or call.method == "get"),
                "a foreign id is not refused": home is outsider
                and call.id_parts
                and not is_signed_out
                and answer.status not in (403, 404),
            }
            who = f"{'an outside' if home is outsider else 'its own'} {role}"
            yield from (
                f"{call} by {who}: {fault} ({answer.status})" for fault, found in checks.items() if found
            )
    if not was_found:
        yield f"{call}: no row was found for it, so it went untested; give it one in the demo"


def test_no_url_fails_leaks_or_lets_the_wrong_caller_write(tenants):
    calls = list(every_call())
    assert {"GET /api/v1/rules", "POST /admin/keys/<uuid:key_id>/revoke/"} <= set(map(str, calls))
    faults = [fault for call in calls for fault in faults_of(call, *tenants)]
    assert not faults, "\n".join(faults)


def test_the_walk_notices_a_page_that_forgets_its_tenant(tenants, monkeypatch):
    monkeypatch.setattr(Team, "objects", Team.across_tenants)
    faults = " ".join(faults_of(Call("/admin/teams/<uuid:team_id>/", "get"), *tenants))
    faults += " ".join(faults_of(Call("/admin/tenants/team/", "get"), *tenants))
    assert "an outside auditor: a foreign id is not refused" in faults
    assert "its own admin: the other tenant is shown" in faults


@pytest.mark.parametrize("role", ["admin", "reviewer", "auditor"])
def test_every_kind_of_link_that_a_role_is_shown_opens(tenants, role):
    home, other = tenants
    waiting, seen, faults = [("/admin/", "")], set(), []
    while waiting:
        url, linked_from = waiting.pop()
        kind = re.sub(r"=[^&]*", "", UUID.sub("ID", url))
        path, _, query = kind.partition("?")
        if kind in seen or not url.startswith("/admin/") or "&" in query:
            continue
        seen.add(kind)
        answer = home.ask(role, "get", url)
        if answer.is_refusal or other.shown_in(answer, url):
            faults.append(f"{url}, linked from {linked_from}: {answer.status}")
        links = [link["href"] for link in BeautifulSoup(answer.text, "html.parser").select("a[href]")]
        faults += [f"{path} has a link to nowhere" for link in set(links) if not link]
        waiting += [(urldefrag(urljoin(url, link)).url, url) for link in [*links, answer.location]]
    assert "/admin/runs/ID/" in seen
    assert not faults, "\n".join(faults)


def test_nonsense_in_any_field_of_the_console_is_no_server_error(tenants):
    home, faults = tenants[0], []
    for call in every_call():
        if call.is_rest or PUBLIC.match(call.route):
            continue
        url = call.url(home.ids_for(call))
        if call.method == "get":
            page = home.ask("admin", "get", url).text
            names = re.findall(r'(?:href="\?|&amp;)(\w+)=', page)
            names += [
                field["name"]
                for field in BeautifulSoup(page, "html.parser").select("form:not([method]) [name]")
            ]
            sent = [{name: nonsense} for name in set(names) for nonsense in NONSENSE]
        else:
            form = home.forms_at(url)[0]
            sent = [form | dict.fromkeys(form.keys() - {"do"}, nonsense) for nonsense in NONSENSE]
        faults += [
            f"{call} {data}" for data in sent if home.ask("admin", call.method, url, data).status >= 500
        ]
    assert not faults, "\n".join(faults)
