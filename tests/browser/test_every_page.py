"""Every page of the demo, in a real browser. The fixtures fail on any console error or blocked resource."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from benchmarks.console_pages import one_page_of_each_kind

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
# The sidebar is the same on every page, so it is read on Home alone.
SERIOUS = """async (options) => (await axe.run(
        {exclude: location.pathname === "/admin/" ? [] : ["#sidebar"]},
        {...options, resultTypes: ["violations"]},
    )).violations
    .filter((found) => ["serious", "critical"].includes(found.impact))
    .map((found) => `${found.id} at ${found.nodes[0].html.slice(0, 120)}`)"""
# The theme changes colours alone, and the width only what scrolls.
IN_THE_DARK = {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}


@pytest.fixture
def axe_page(demo_page):
    demo_page.add_init_script(AXE_SCRIPT)
    return demo_page


def findings(page, url):
    page.set_viewport_size(DESKTOP)
    page.goto(url)
    found = page.evaluate(SERIOUS, {})
    page.evaluate("document.documentElement.classList.add('dark')")
    page.set_viewport_size(PHONE)
    found += [f"dark: {finding}" for finding in page.evaluate(SERIOUS, IN_THE_DARK)]
    if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
        found.append("wider than a phone")
    return [f"{url}: {finding}" for finding in found]


def test_no_page_has_a_serious_axe_finding_or_is_wider_than_a_phone(axe_page):
    def get(url):
        response = axe_page.request.get(url, max_redirects=0)
        return response.text(), response.headers.get("location")

    urls = [*one_page_of_each_kind(get).values(), "/admin/login/"]
    assert not "\n".join(finding for url in urls for finding in findings(axe_page, url))


def test_the_check_notices_a_field_without_a_label(axe_page):
    axe_page.goto("/admin/")
    axe_page.evaluate("document.querySelector('main').append(document.createElement('input'))")
    assert [finding.split()[0] for finding in axe_page.evaluate(SERIOUS, {})] == ["label"]
