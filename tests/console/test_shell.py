from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from foundation.access.actors import Role
from foundation.access.members import add_member, remove_member
from foundation.tenants.models import Team
from memwarden.console.models import SignInAttempt
from memwarden.console.shell.markup import diff, outlined, user_text
from memwarden.workflows.provisioning import operating
from tests.cast import PASSWORD


def sign_in(username, password=PASSWORD):
    return Client().post("/admin/login/", {"username": username, "password": password}, follow=True)


@pytest.mark.parametrize("role", ["admin", "reviewer", "auditor"])
def test_every_member_can_sign_in(acme, role):
    assert sign_in(getattr(acme, role).user.username).redirect_chain == [("/admin/", 302)]


def test_guessing_is_stopped_for_five_minutes(acme):
    name = acme.admin.user.username
    for _ in range(10):
        assert "correct username and password" in sign_in(name, "a guess").text
    assert "too many attempts" in sign_in(name).text
    assert sign_in(acme.reviewer.user.username).redirect_chain == [("/admin/", 302)]
    SignInAttempt.objects.update(created_at=F("created_at") - timedelta(minutes=5))
    assert sign_in(name).redirect_chain == [("/admin/", 302)]


def test_a_removed_member_is_out_at_once_and_cannot_sign_in(acme):
    browser = acme.reviewer.browser
    remove_member(acme.admin.actor, acme.reviewer.holder)
    assert browser.get("/admin/queue/").url == "/admin/login/?next=/admin/queue/"
    assert "not a member of any tenant" in sign_in("acme-reviewer").text


def test_switching_tenant_changes_the_rows_and_the_role(acme, rival):
    browser = acme.admin.browser
    rival.agent_named("spy", team="their-team")
    with operating("acme-corp") as operator:
        add_member(operator, username="acme-admin", role=Role.AUDITOR)
    assert "their-team" not in browser.get("/admin/tenants/team/").text
    browser.post("/admin/tenant/", {"tenant": rival.tenant.id})
    assert "their-team" in browser.get("/admin/tenants/team/").text
    assert browser.post("/admin/teams/new/", {"slug": "mine"}).status_code == 403


def test_nobody_switches_to_a_tenant_that_is_not_theirs(acme, rival):
    assert acme.admin.browser.post("/admin/tenant/", {"tenant": rival.tenant.id}).status_code == 404


def test_a_refusal_brings_the_form_back_as_typed(acme):
    response = acme.admin.browser.post("/admin/teams/new/", {"slug": "two words"})
    assert 'value="two words"' in response.text
    assert "with no spaces" in response.text
    assert not Team.objects.exists()


def test_a_nul_is_dropped_from_what_is_typed(acme):
    acme.admin.browser.post("/admin/teams/new/", {"slug": "sa\0les"})
    assert Team.objects.get().slug == "sales"
    assert acme.admin.browser.get("/admin/spaces/space/", {"q": "a\0"}).status_code == 200


def test_the_admins_own_editing_routes_do_not_exist(acme):
    team = acme.bot.agent.team
    for route in ("add", f"{team.id}/change", f"{team.id}/delete", f"{team.id}/history"):
        assert acme.admin.browser.post(f"/admin/tenants/team/{route}/").status_code == 404


def test_pages_allow_no_inline_or_evaluated_script(acme):
    policy = acme.auditor.browser.get("/admin/queue/")["Content-Security-Policy"]
    assert "script-src 'self'" in policy
    assert "unsafe" not in policy


def test_user_text_is_escaped_and_hides_nothing():
    shown = user_text("<b>pay\u202e\u200b</b> 👩‍👩‍👧 ❤️")
    assert "<b>" not in shown
    assert [">U+202E<" in shown, ">U+200B<" in shown, "\u202e" in shown] == [True, True, False]
    assert "👩‍👩‍👧 ❤️" in shown


def test_a_diff_marks_the_changed_words_and_escapes_them():
    assert "say <del>hi</del><ins>&lt;hello&gt;</ins>" in diff("say hi", "say <hello>")


def test_an_outline_honours_headings_and_bullets_and_nothing_else():
    assert "<strong>&lt;i&gt;Diet</strong>\n• [tea](x)" in outlined("## <i>Diet\n- [tea](x)")
