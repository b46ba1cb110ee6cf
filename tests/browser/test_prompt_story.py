"""An admin edits a prompt, binds it at each level, and sees which is in force for each agent and why."""

from playwright.sync_api import expect

from tests.memory_core.profiles.steps import ok, profile


def open_prompts(page):
    page.get_by_role("link", name="Prompts").first.click()


def start_prompt(page, name, text):
    open_prompts(page)
    page.get_by_role("link", name="New prompt").click()
    page.get_by_label("Name").fill(name)
    page.get_by_label("Focus").fill(text)


def save_and_bind(page, target):
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Bind").click()
    page.get_by_label("Apply it to").select_option(label=target)
    page.get_by_role("button", name="Bind").click()
    expect(page.get_by_role("status")).to_contain_text("The prompt is bound")


def cell(page, agent, stage="l3"):
    return page.locator(f'[data-cell="{agent}:{stage}"]')


def test_an_admin_edits_and_binds_prompts_and_sees_which_is_in_force_and_why(acme, sign_in, run_jobs):
    assert acme.teammate
    assert acme.agent_named("stranger", team="sales")
    acme.bot.api.say("alice", "I am vegan.", "I love playing chess.")
    run_jobs()
    page = sign_in(acme.admin.user.username)

    start_prompt(page, "House style", "Focus on work.")
    page.get_by_text("The exact text").click()
    expect(page.get_by_text("Answer with one JSON object")).to_be_visible()
    save_and_bind(page, "The whole instance")
    start_prompt(page, "Team style", "Focus on travel.")
    save_and_bind(page, "default")
    start_prompt(page, "Dietitian", "Focus on sport.")
    save_and_bind(page, "bot")
    expect(page.locator("#affected")).to_have_text("A save affects: bot")

    page.get_by_label("Focus").fill("Focus on diet and health.")
    page.get_by_label("Subject").press("Enter")
    expect(page.locator("#trial .quote")).to_have_count(2)
    today, draft = page.locator("#trial .quote").all_inner_texts()
    assert "chess" in today
    assert "vegan" in draft
    assert "chess" not in draft
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Version 2").click()
    expect(page.locator("del")).to_have_text("sport")
    expect(page.locator("ins")).to_have_text("diet and health")

    open_prompts(page)
    expect(cell(page, "bot")).to_have_text("Dietitian v2 Agent")
    expect(cell(page, "teammate")).to_have_text("Team style v1 Team")
    expect(cell(page, "stranger")).to_have_text("House style v1 Instance")
    expect(cell(page, "bot", "l2")).to_have_text("Built-in")
    resolved = ok(acme.admin.api.get("/prompts/resolve", agent="bot", stage="l3"))
    assert (resolved["source"], resolved["version"]) == ("agent", 2)

    page.get_by_role("link", name="See what a rebuild takes").click()
    page.get_by_role("button", name="Rebuild from scratch").click()
    expect(page.get_by_text("Subjects done: 0 of 1")).to_be_visible()
    run_jobs()
    page.reload()
    expect(page.get_by_text("Subjects done: 1 of 1")).to_be_visible()
    assert "chess" not in profile(acme.bot)["text"]

    open_prompts(page)
    cell(page, "bot").get_by_role("link", name="Agent").click()
    expect(page.locator("#l3 dd")).to_have_text(
        ["Dietitian v2 In force", "Team style v1 Overridden", "House style v1 Overridden", "Overridden"]
    )

    page.get_by_role("link", name="Dietitian").click()
    page.get_by_role("button", name="Remove").click()
    open_prompts(page)
    expect(cell(page, "bot")).to_have_text("Team style v1 Team")
