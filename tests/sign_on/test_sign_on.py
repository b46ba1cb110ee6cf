import socket
from datetime import timedelta

import httpx
import pytest
from django.contrib.auth import get_user
from django.db.models import F
from django.test import Client

from foundation.access.actors import Actor
from foundation.access.keys import authenticate, issue_key
from foundation.access.members import remove_member
from foundation.audit.models import AuditEntry
from foundation.tenants.models import Membership, Tenant, User
from memwarden.sign_on.configuration import SignOn
from tests.cast import PASSWORD
from tests.sign_on.provider import ANOTHER_KEY, ROLES, running_provider

pytestmark = pytest.mark.django_db


def begin(browser, **query):
    return browser.get("/admin/sign-on/", query)["Location"]


def sign_on(provider, sub="s-1", browser=None, **claims):
    browser = browser or Client()
    provider.describe(sub, **{"preferred_username": "noor"} | claims)
    return browser, browser.get(provider.answer(begin(browser), sub=sub), follow=True)


def roles_of(browser):
    held = Membership.across_tenants.filter(user=get_user(browser))
    return dict(held.values_list("tenant__slug", "role"))


def is_refused(browser, page, sentence):
    return sentence in page.text and not get_user(browser).is_authenticated


def test_groups_give_each_tenants_strongest_role_for_a_working_day(provider, acme, rival):
    browser, page = sign_on(provider, groups=["support", "leads", "choir"])
    assert (page.status_code, page.redirect_chain[-1][0]) == (200, "/admin/")
    assert roles_of(browser) == {"acme": "admin", "acme-corp": "auditor"}
    assert not get_user(browser).has_usable_password()
    assert timedelta(hours=7) < timedelta(seconds=browser.session.get_expiry_age()) <= timedelta(hours=8)


def test_roles_follow_the_groups_at_each_sign_in_even_the_last_admins_and_are_audited(provider, acme, rival):
    first, _ = sign_on(provider, groups=["leads"])
    remove_member(Actor.system(), acme.admin.holder)
    person, before = get_user(first), AuditEntry.objects.count()
    _, token = issue_key(Actor.system(), Membership.objects.get(user=person))

    again, _ = sign_on(provider, groups="support", preferred_username="renamed")
    assert get_user(again) == person
    assert roles_of(again) == {"acme": "reviewer", "acme-corp": "auditor"}
    sign_on(provider, groups=["support"])

    assert is_refused(*sign_on(provider), "None of your groups")
    assert roles_of(first) == {}
    assert first.get("/admin/").status_code == 302
    assert authenticate(token) is None
    assert list(AuditEntry.objects.order_by("number").values_list("action", flat=True))[before + 1 :] == [
        *("member.groups_changed", "member.role_changed"),
        *("member.groups_changed", "key.revoked", "member.removed"),
    ]


def test_a_token_works_only_for_a_week_after_each_sign_on(provider, acme):
    def pass_days(days):
        User.objects.update(signed_on_at=F("signed_on_at") - timedelta(days=days))

    def ask():
        return Client().get("/api/v1/status", headers={"Authorization": f"Bearer {token}"})

    browser, _ = sign_on(provider, groups=["leads"])
    _, token = issue_key(Actor.system(), Membership.objects.get(user=get_user(browser)))
    pass_days(6)
    assert ask().status_code == 200

    pass_days(2)
    refused = ask()
    assert (refused.status_code, refused["WWW-Authenticate"]) == (401, "Bearer")
    assert "Sign in to the console again" in refused.json()["detail"]
    assert acme.admin.api.get("/status").status_code == 200

    sign_on(provider, groups=["leads"])
    assert ask().status_code == 200


def test_a_name_or_address_never_opens_someone_elses_account(provider, acme, settings):
    local = acme.admin.holder.user
    User.objects.filter(id=local.id).update(email="ada@example.com")
    same = {"preferred_username": local.username, "email": "ada@example.com", "groups": ["support"]}
    people = [get_user(sign_on(provider, sub, **same)[0]) for sub in ("s-1", "s-2")]
    with running_provider(settings) as another:
        people.append(get_user(sign_on(another, "s-1", **same)[0]))
    assert len({local.id, *(person.id for person in people)} - {None}) == 4
    assert Membership.objects.get(user=local).role == "admin"


def test_a_stranger_gets_no_account_and_a_missing_tenant_is_not_created(provider, acme):
    before = User.objects.count(), Tenant.objects.count()
    assert is_refused(*sign_on(provider, groups=["alumni", {"leads": 1}]), "None of your groups")
    assert (User.objects.count(), Tenant.objects.count()) == before


def test_an_account_that_is_turned_off_stays_out(provider, acme):
    browser, _ = sign_on(provider, groups=["leads"], preferred_username="<b>Noor\0 Ali</b>")
    assert User.objects.filter(username="b-Noor-Ali-b").update(is_active=False)
    assert is_refused(*sign_on(provider, groups=["leads"]), "turned off")
    assert browser.get("/admin/").status_code == 302


def test_an_answer_counts_once_in_the_browser_that_asked_and_with_its_nonce(provider, acme):
    provider.describe("s-1", groups=["leads"])
    browser, other = Client(), Client()
    asked = httpx.URL(begin(browser))
    assert asked.params["code_challenge_method"] == "S256"
    assert asked.params["code_challenge"]
    answer = provider.answer(asked, sub="s-1")
    assert is_refused(other, other.get(answer, follow=True), "began in another browser")
    assert browser.get(answer)["Location"] == "/admin/"
    assert "began in another browser" in browser.get(answer, follow=True).text

    answer = provider.answer(httpx.URL(begin(other)).copy_set_param("nonce", "another"), sub="s-1")
    assert is_refused(other, other.get(answer, follow=True), "could not be verified")


@pytest.mark.parametrize(
    "forged",
    [{"iss": "https://example.com"}, {"aud": "another", "azp": "memwarden"}, {"exp": 1}, {}],
    ids=str,
)
def test_a_token_of_another_issuer_audience_time_or_key_is_refused(provider, acme, forged):
    if not forged:
        provider.signs_with = ANOTHER_KEY
    assert is_refused(*sign_on(provider, groups=["leads"], **forged), "could not be verified")


def test_groups_are_asked_for_if_the_token_leaves_them_out(provider, acme):
    provider.kept_for_userinfo = ["groups"]
    assert roles_of(sign_on(provider, groups=["leads"])[0]) == {"acme": "admin"}


def test_the_groups_in_someone_elses_user_info_give_no_role(provider, acme):
    provider.describe("s-2", groups=["leads"])
    provider.userinfo_is_of = "s-2"
    assert is_refused(*sign_on(provider), "could not be verified")


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/admin/queue/", "/admin/queue/"), ("//example.com/", "/admin/"), ("nowhere", "/admin/")],
)
def test_it_leads_on_to_our_own_pages_only(provider, acme, client, wanted, reached):
    provider.describe("s-1", groups=["leads"])
    assert client.get(provider.answer(begin(client, next=wanted), sub="s-1"))["Location"] == reached


def test_each_failure_of_the_provider_gets_its_own_sentence(provider, client, settings):
    denied = client.get(provider.answer(begin(client), action="deny"), follow=True)
    assert is_refused(client, denied, "did not let you in")
    assert "Call 555" not in client.get("/admin/sign-on/callback/?error=Call+555", follow=True).text

    settings.SIGN_ON.client_secret = "stale"
    assert is_refused(*sign_on(provider), "client id, secret or scopes")
    settings.SIGN_ON.issuer += "/"
    assert "another issuer" in client.get("/admin/sign-on/", follow=True).text
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.SIGN_ON.issuer = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        assert "cannot be reached" in client.get("/admin/sign-on/", follow=True).text


def test_a_password_still_opens_a_full_session_after_a_sign_on_was_abandoned(
    provider, acme, client, settings
):
    begin(client)
    client.post("/admin/login/", {"username": acme.admin.holder.user.username, "password": PASSWORD})
    assert client.session.get_expiry_age() == settings.SESSION_COOKIE_AGE


def test_without_a_provider_there_is_no_button_and_no_route(client):
    assert "sign-on" not in client.get("/admin/login/").text
    assert client.get("/admin/sign-on/").status_code == 404


@pytest.mark.parametrize(
    "wrong", [{"issuer": "http://id.example.com"}, {"roles": '{"acme": {"all": "system"}}'}, {"roles": "a=b"}]
)
def test_plain_http_and_unknown_roles_are_refused(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        SignOn(**{"issuer": "https://id.example.com", "client_id": "memwarden", "roles": ROLES} | wrong)
