from playwright.sync_api import expect

from tests.browser.keys import press
from tests.cast import Cast
from tests.governance.rules.steps import context, give, only_rule, served

WORDING = "Never promise a delivery date."
REVIEWS = [
    ("ann", WORDING, "It will arrive on Monday.", "It is on its way."),
    ("ben", "Please don't promise delivery dates", "You will have it by Friday.", "We have sent it."),
    ("ann", "Stop promising delivery dates", "Expect it tomorrow.", "Expect it soon."),
    ("ben", "Do not promise a delivery date!", "Delivery is on 3 May.", "Delivery is under way."),
]


def test_comments_become_a_rule_that_a_reviewer_activates_and_retires(page, sign_in, run_jobs):
    acme = Cast("acme")
    for actor, comment, draft, final in REVIEWS:
        give(acme.bot, actor=actor, verdict="edited", comment=comment, draft=draft, final=final)
    run_jobs()
    assert only_rule(acme)["text"] == WORDING
    assert served(acme.bot, "alice") == []

    sign_in(acme.reviewer.user.username)
    page.get_by_role("navigation").get_by_role("link", name="Review queue").click()
    page.get_by_role("link", name=WORDING).click()
    expect(page.get_by_text("0.71")).to_be_visible()
    expect(page.get_by_role("article")).to_have_count(4)
    expect(page.locator("del", has_text="tomorrow")).to_be_visible()
    address = page.url

    press(page, "s")
    expect(page.get_by_role("status")).to_contain_text("runs in shadow")
    assert served(acme.bot, "alice") == []

    page.goto(address)
    page.get_by_role("button", name="Activate").click()
    expect(page.get_by_role("status")).to_contain_text("active at 100%")
    assert WORDING in context(acme.bot, "alice")["messages"][0]["content"]

    page.get_by_label("Reason").fill("Our courier now guarantees dates.")
    page.get_by_role("button", name="Retire").click()
    expect(page.get_by_text("Our courier now guarantees dates.")).to_be_visible()
    assert served(acme.bot, "alice") == []


def test_the_queue_is_worked_by_keyboard_and_enter_in_a_field_decides_nothing(page, sign_in, run_jobs):
    acme = Cast("acme")
    for wording in ("Use metric units", "Sign off as Luna"):
        for actor, _comment, draft, _final in REVIEWS:
            give(acme.bot, actor=actor, comment=wording, draft=draft)
    run_jobs()

    sign_in(acme.reviewer.user.username).goto("/admin/queue/")
    press(page, "j")
    press(page, "Enter")
    page.get_by_label("Share served").press("Enter")
    press(page, "Escape")
    press(page, "w")
    page.keyboard.type("Wrong market")
    press(page, "Escape")
    with page.expect_navigation():
        press(page, "r")
    expect(page.locator(".lead")).to_have_text("Sign off as Luna")
    press(page, "a")

    page.wait_for_url("**/queue/")
    assert served(acme.bot, "alice") == ["Sign off as Luna"]
