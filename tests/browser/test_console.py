from playwright.sync_api import expect

from foundation.access.members import add_member
from foundation.tenants.current import use_tenant
from foundation.tenants.models import Team
from memory_core.memories.models import Memory
from prompts_registry.prompts import bind, create_prompt
from tests.browser.keys import press
from tests.console.test_queue import held


def test_an_admin_connects_a_first_agent(acme, sign_in):
    page = sign_in(acme.admin.user.username)
    page.get_by_role("link", name="Add a team").click()
    page.get_by_label("Name").fill("support")
    press(page, "Enter")
    expect(page.get_by_role("status")).to_have_text("The team is added.")
    page.goto("/admin/")
    page.get_by_role("link", name="Add an agent").click()
    page.get_by_label("Name").fill("luna")
    press(page, "Enter")
    page.get_by_role("button", name="Create a key").click()
    headers = {"Authorization": f"Bearer {page.locator('#secret').inner_text()}"}
    assert page.request.get("/api/v1/status", headers=headers).ok


def test_the_queue_is_worked_by_keyboard(acme, sign_in):
    for text in ("Likes tea.", "Owns a cat."):
        held(acme, text)
    page = sign_in(acme.reviewer.user.username)
    page.goto("/admin/queue/")
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Start reviewing")
    for key in ("Escape", "j", "j", "x"):
        press(page, key)
    page.get_by_label("Reason").press("Enter")
    page.get_by_role("button", name="Approve").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Owns a cat.")
    assert Memory.objects.get(status="active").text == "Owns a cat."


def test_a_form_left_open_is_not_saved_into_the_tenant_switched_to(acme, rival, sign_in, browser_faults):
    with use_tenant(rival.tenant.id):
        add_member(rival.admin.actor, username=acme.admin.user.username, role="admin")
    page = sign_in(acme.admin.user.username)
    page.goto("/admin/teams/new/")
    other_tab = page.context.new_page()
    other_tab.goto("/admin/")
    other_tab.get_by_title("Switch tenant").click()
    other_tab.get_by_role("button", name="acme-corp").click()
    expect(other_tab.get_by_title("Switch tenant")).to_contain_text("acme-corp")
    page.get_by_label("Name").fill("sales")
    page.get_by_role("button", name="Add a team").click()
    expect(page.get_by_role("heading")).to_have_text("Nothing was saved")
    assert not Team.across_tenants.exists()
    assert all("403" in fault for fault in browser_faults)
    browser_faults.clear()


def test_the_menu_opens_at_phone_width_and_dark_is_remembered(acme, sign_in):
    page = sign_in(acme.auditor.user.username)
    page.set_viewport_size({"width": 375, "height": 740})
    page.get_by_role("button", name="Menu").click()
    page.get_by_text("acme-auditor").click()
    page.get_by_role("button", name="Light or dark").click()
    page.get_by_role("link", name="Audit log").click()
    expect(page.get_by_role("heading", name="Audit log")).to_be_visible()
    expect(page.locator("html")).to_have_class("dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_change_is_rolled_back_from_the_timeline_by_keyboard(acme, sign_in):
    prompt = create_prompt(acme.admin.actor, name="Food", stage="l3", text="Focus on food.")
    bind(acme.admin.actor, prompt, acme.bot.agent)
    page = sign_in(acme.admin.user.username)
    page.on("dialog", lambda question: question.accept())
    page.goto(f"/admin/agents/{acme.bot.agent.id}/timeline/")
    for key in ("j", "Tab", "Enter"):
        press(page, key)
    expect(page.get_by_role("status")).to_have_text("Done: Remove the binding.")
    assert not prompt.bindings.exists()


def test_times_follow_the_browsers_clock(acme, page, sign_in):
    held(acme, "Likes tea.")
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    sign_in(acme.auditor.user.username)
    assert page.locator("time").first.get_attribute("title").endswith(" JST")
