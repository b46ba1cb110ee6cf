from playwright.sync_api import expect

from tests.sign_on.provider import running_provider


def test_a_person_signs_on_at_another_site_and_arrives_where_they_were_going(
    live_server, transactional_db, acme, browser, settings
):
    site = live_server.url.replace("localhost", "127.0.0.1")  # So that the provider is another site.
    with running_provider(settings) as provider, browser.new_context(base_url=site) as context:
        provider.describe("s-1", preferred_username="noor", groups=["support"])
        context.route(lambda url: not url.startswith((site, provider.url)), lambda route: route.abort())
        page, violations = context.new_page(), []
        page.on("console", lambda said: "Content Security" in said.text and violations.append(said.text))

        page.goto("/admin/queue/")
        page.get_by_role("link", name="Use single sign-on").click()
        page.get_by_role("button", name="Deny").click()
        expect(page.get_by_role("alert")).to_have_text("The provider did not let you in.")

        page.goto("/admin/queue/")
        page.get_by_role("link", name="Use single sign-on").click()
        page.fill("input[name=sub]", "s-1")
        page.get_by_role("button", name="Authorize").click()
        expect(page).to_have_url(f"{site}/admin/queue/")
        expect(page.locator("#sidebar")).to_contain_text("noor")
        assert violations == []
