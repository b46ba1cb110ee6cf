import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile

from governance.authored.lifecycle import approve, draft
from governance.personas.setup import ensure_persona
from governance.policies.serving import policy_in_force
from governance.policies.setup import team_policy


@pytest.fixture
def persona(acme):
    return ensure_persona(acme.admin.actor, acme.bot.agent)


def words(response):
    assert response.status_code == 200
    return " ".join(BeautifulSoup(response.content, "html.parser").main.get_text(" ").split())


def as_shown(response):
    """What the browser would send if the form were left untouched."""
    form, values = BeautifulSoup(response.content, "html.parser").main.form, {}
    for control in form.select("input, textarea, select"):
        if control.name == "select":
            values[control["name"]] = control.select_one("[selected]")["value"]
        elif control.get("type") != "checkbox" or control.has_attr("checked"):
            values[control["name"]] = (
                control.text
                if control.name == "textarea"
                else control.get("value", "on" if control.has_attr("checked") else "")
            )
    return values


@pytest.mark.parametrize("folder", ["personas", "policies"])
def test_the_untouched_form_holds_exactly_the_live_version(acme, folder):
    url = f"/admin/{folder}/{acme.bot.agent.id}/edit/"
    saved = acme.admin.browser.post(url, as_shown(acme.admin.browser.get(url)))
    assert "This is the same as version 1." in words(saved)


def test_an_admin_previews_and_drafts_and_a_reviewer_approves_from_the_queue(acme, persona):
    admin, reviewer, url = acme.admin.browser, acme.reviewer.browser, f"/admin/personas/{persona.id}/edit/"
    typed = as_shown(admin.get(url)) | {"name": "<b>Luna</b>", "core_traits": "warm\r\n\r\ncurious"}
    assert "You are <b>Luna</b>. A helpful, honest assistant. Traits: warm; curious" in words(
        admin.post(url, typed | {"do": "preview"})
    )
    assert persona.versions.count() == 1

    page = admin.post(url, typed).url
    assert "You wrote this, so someone else must approve it." in words(admin.get(page))
    assert "Persona of bot, version 2" in words(reviewer.get("/admin/queue/"))
    assert "Give a reason." in words(reviewer.post(page, {"do": "reject"}))
    reviewer.post(page, {"do": "approve", "percent": 100})
    assert acme.bot.api.get("/persona").json()["document"]["core_traits"] == ["warm", "curious"]
    assert "You are <b>Luna</b>." in words(acme.auditor.browser.get("/admin/personas/"))

    admin.post(f"/admin/personas/versions/{persona.version(1).id}/", {"do": "roll_back"})
    assert "Rolled back to version 1." in words(admin.get(f"/admin/personas/{persona.id}/"))


def test_a_stale_form_keeps_what_was_typed_and_saves_only_when_sent_again(acme, persona):
    admin, url = acme.admin.browser, f"/admin/personas/{persona.id}/edit/"
    typed = as_shown(admin.get(url)) | {"name": "Luna"}
    draft(acme.admin.actor, persona, {"name": "Sol"})
    refused = admin.post(url, typed)
    assert "Someone saved version 2 meanwhile." in words(refused)
    admin.post(url, as_shown(refused))
    assert persona.version(3).parsed.name == "Luna"


def test_a_wrong_value_is_marked_at_its_field(acme):
    url = f"/admin/policies/{acme.bot.agent.id}/edit/"
    typed = as_shown(acme.admin.browser.get(url)) | {
        "rules.min_score": "3",
        "conduct.instructions": "x" * 501,
    }
    errors = acme.admin.browser.post(url, typed).context["form"].errors
    assert {"rules.min_score", "conduct.instructions"} < set(errors)


def test_a_teams_first_floor_is_written_in_the_form_and_shows_on_its_agents(acme):
    agent, admin = acme.bot.agent, acme.admin.browser
    assert "No floor is set." in words(admin.get(f"/admin/policies/{agent.team_id}/"))
    url = f"/admin/policies/{agent.team_id}/edit/"
    page = admin.post(url, as_shown(admin.get(url)) | {"conduct.forbidden_topics": "politics"}).url
    assert "an admin must approve it" in words(acme.reviewer.browser.get(page))
    admin.post(page, {"do": "approve", "percent": 100})
    assert policy_in_force(agent).document.conduct.forbidden_topics == ["politics"]
    assert "politics Set by the team" in words(admin.get(f"/admin/policies/{agent.id}/"))
    assert "Team floor" in words(admin.get("/admin/policies/"))


def test_a_downloaded_file_imports_as_a_draft_for_another_agent(acme, persona):
    version = draft(acme.admin.actor, persona, {"name": "露娜"})
    file = acme.auditor.browser.get(f"/admin/personas/versions/{version.id}/download/")
    assert file["Content-Disposition"] == 'attachment; filename="bot-persona-2.yaml"'
    upload = {"version": 1, "file": SimpleUploadedFile("luna.yaml", file.content)}
    page = words(
        acme.admin.browser.post(f"/admin/personas/{acme.teammate.agent.id}/import/", upload, follow=True)
    )
    assert "Waiting for approval" in page
    assert "You are 露娜." in page


def test_a_split_of_a_floor_shows_its_agents_and_that_there_is_too_little_to_say(acme):
    floor = team_policy(acme.teammate.agent.team)
    version = draft(acme.admin.actor, floor, {"rules": {"min_people": 3}})
    approve(acme.admin.actor, floor, 1, percent=25, agents=[acme.bot.agent])
    page = words(acme.admin.browser.get(f"/admin/policies/versions/{version.id}/"))
    assert "Served to 25% (bot)" in page
    assert "Too few to say" in page


def test_a_decision_on_an_overtaken_draft_shows_what_changed_and_keeps_the_reason(acme):
    persona = ensure_persona(acme.admin.actor, acme.bot.agent)
    seen, newer = (draft(acme.admin.actor, persona, {"name": name}) for name in ("Luna", "Stella"))
    form = {"percent": 100, "reason": "Sounds right."}
    page = acme.reviewer.browser.post(f"/admin/personas/versions/{seen.id}/", form | {"do": "approve"}).text
    assert all(part in page for part in ("<ins>Stella</ins>", "Sounds right.", str(newer.id)))
    page = acme.reviewer.browser.post(f"/admin/personas/versions/{newer.id}/", form | {"do": "look"}).text
    assert "Sounds right." in page
    persona.refresh_from_db()
    assert persona.live == 1
