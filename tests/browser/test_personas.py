from playwright.sync_api import expect

from tests.browser.keys import press


def test_a_persona_is_drafted_by_an_admin_and_approved_by_a_reviewer_at_the_keyboard(sign_in, acme):
    assert acme.bot
    reviewer = acme.reviewer.user.username
    page = sign_in(acme.admin.user.username)
    page.get_by_role("link", name="Personas").click()
    page.get_by_role("link", name="bot", exact=True).click()
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Name", exact=True).fill("Luna")
    page.get_by_role("button", name="Update the preview").click()
    expect(page.locator(".quote")).to_contain_text("You are Luna.")
    page.get_by_role("button", name="Save as a draft").click()
    expect(page.get_by_text("You wrote this")).to_be_visible()

    page = sign_in(reviewer)
    page.goto("/admin/queue/")
    page.get_by_role("link", name="Persona of bot, version 2").click()
    page.wait_for_load_state()
    press(page, "a")
    expect(page.get_by_role("status")).to_contain_text("approved")
    assert "You are Luna." in acme.bot.api.post("/context", query="Hello").json()["messages"][0]["content"]
