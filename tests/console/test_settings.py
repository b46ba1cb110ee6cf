import csv
import re

from django.db import connection
from django.urls import reverse
from django.utils import timezone

from foundation.access.keys import authenticate
from foundation.access.members import add_member
from foundation.audit.models import AuditEntry
from foundation.jobs.models import Job
from foundation.jobs.queue import KINDS, job_counts
from foundation.tenants.models import Agent, Key, Membership
from tests.cast import PASSWORD
from tests.console.test_shell import sign_in


def test_a_new_member_signs_in_with_their_initial_password(acme):
    form = {"username": "nina", "password": PASSWORD, "role": "reviewer"}
    acme.admin.browser.post("/admin/members/new/", form)
    assert Membership.objects.get(user__username="nina").role == "reviewer"
    assert sign_in("nina").redirect_chain == [("/admin/", 302)]


def test_a_new_person_is_not_added_without_a_password(acme):
    response = acme.admin.browser.post("/admin/members/new/", {"username": "nina", "role": "reviewer"})
    assert "needs a password" in response.text
    assert not Membership.objects.filter(user__username="nina").exists()


def test_the_last_admin_can_neither_step_down_nor_leave(acme):
    url = f"/admin/members/{acme.admin.holder.id}/"
    assert "last admin" in acme.admin.browser.post(url, {"role": "auditor"}).text
    assert "last admin" in acme.admin.browser.post(f"{url}remove/", follow=True).text
    assert Membership.objects.get().role == "admin"


def test_a_reviewer_cannot_make_themselves_an_admin(acme):
    response = acme.reviewer.browser.post(f"/admin/members/{acme.reviewer.holder.id}/", {"role": "admin"})
    assert response.status_code == 403
    assert Membership.objects.get().role == "reviewer"


def test_a_key_is_shown_once_and_stops_working_when_revoked(acme):
    browser, agent = acme.admin.browser, acme.bot.agent
    [secret] = set(re.findall(r"mw_[\w-]{43}", browser.post("/admin/keys/new/", {"holder": "bot"}).text))
    assert authenticate(secret).agent == agent
    key = Key.objects.get()
    for url in (f"/admin/keys/{key.id}/", "/admin/tenants/key/", "/admin/audit/history/?of=key"):
        assert secret not in browser.get(url).text
    browser.post(f"/admin/keys/{key.id}/revoke/")
    assert authenticate(secret) is None


def test_an_agent_cannot_be_put_in_another_tenants_team(acme, rival):
    form = {"slug": "spy", "team": rival.bot.agent.team_id}
    assert "Select a valid choice" in acme.admin.browser.post("/admin/agents/new/", form).text
    assert not Agent.objects.exists()


def test_a_filter_by_person_offers_this_tenants_members_only(acme, rival):
    outsider, insider = rival.admin.user.username, acme.reviewer.user.username
    for url in ("/admin/tenants/key/", "/admin/audit/"):
        page = acme.admin.browser.get(url).text
        assert (insider in page, outsider in page) == (True, False)


def test_history_shows_who_changed_what(acme):
    agent = acme.bot.agent
    for description in ("Answers mail", "Answers calls"):
        acme.admin.browser.post(
            f"/admin/agents/{agent.id}/", {"team": agent.team_id, "description": description}
        )
    page = acme.auditor.browser.get("/admin/audit/history/?of=agent").text
    assert "Answers <del>mail</del><ins>calls</ins>" in page
    assert "acme-admin" in page


def test_the_audit_log_reads_as_words_and_notices_tampering(acme):
    browser = acme.auditor.browser
    page = browser.get("/admin/audit/?verify=1").text
    assert "Member added" in page
    assert "chain of hashes is whole" in page
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")
        cursor.execute("UPDATE audit_auditentry SET role = 'admin'")
    assert "breaks at entry 1" in browser.get("/admin/audit/?verify=1").text


def test_the_exported_audit_log_holds_no_formula(acme):
    member = add_member(acme.admin.actor, username="-2+3", role="admin", password=PASSWORD)
    browser = sign_in(member.user.username).client
    browser.post("/admin/teams/new/", {"slug": "sales"})
    lines = b"".join(browser.get("/admin/audit/export/?thing=team")).decode("utf-8-sig").splitlines()
    assert [(row["action"], row["user"]) for row in csv.DictReader(lines)] == [("team.created", "'-2+3")]


def test_an_admin_retries_a_failed_job(acme):
    kind = next(iter(KINDS))
    job = Job.objects.create(kind=kind, status="failed", run_at=timezone.now(), attempts=8, error="It broke.")
    assert "It broke." in acme.reviewer.browser.get("/admin/jobs/").text
    assert acme.reviewer.browser.post(f"/admin/jobs/{job.id}/retry/").status_code == 403
    acme.admin.browser.post(f"/admin/jobs/{job.id}/retry/")
    assert job_counts() == {"pending_jobs": 1, "failed_jobs": 0}


def test_the_audit_log_and_its_export_end_with_the_day_asked_for(acme):
    browser, today = acme.auditor.browser, AuditEntry.objects.latest("number").created_at.date()
    for until, is_shown in [(today, True), ("2001-01-01", False)]:
        assert bool(browser.get("/admin/audit/", {"until": until}).context["events"]) == is_shown
        exported = b"".join(browser.get(reverse("admin:audit_export"), {"until": until}).streaming_content)
        assert (b"member.added" in exported) == is_shown
