"""A real browser. Any console error, blocked resource or request to another host fails the test.

`page` opens paths on pytest-django's `live_server`, so the test builds its own data; `demo_page` opens
them on a real `memwarden up --demo`, signed in as its admin.
"""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.server import ADMIN_PASSWORD, running_server
from tests.cast import PASSWORD

PATIENCE_MILLISECONDS = 30_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)


@pytest.fixture(scope="module")
def browser():
    """Per module, because Playwright keeps an event loop running that other tests must not meet."""
    installed = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = playwright.chromium.launch(executable_path=installed, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def browser_faults():
    """What has gone wrong in the browser. A test that means to cause a fault asserts it and clears this."""
    faults = []
    yield faults
    assert faults == []


@pytest.fixture
def open_page(browser, browser_faults):
    """`with open_page(base_url) as page` gives a page with cookies of its own."""

    def note_error(message):
        if message.type == "error":  # Chromium reports violations of the content security policy here too.
            browser_faults.append(f"{message.text} ({message.location.get('url')})")

    def refuse(route):
        browser_faults.append(f"A request to another host: {route.request.url}")
        route.abort()

    @contextmanager
    def opened(base_url):
        with browser.new_context(base_url=base_url, viewport={"width": 1440, "height": 900}) as context:
            context.set_default_timeout(PATIENCE_MILLISECONDS)
            context.on("console", note_error)
            context.on("weberror", lambda failure: browser_faults.append(str(failure.error)))
            context.route(re.compile(f"^(?!{re.escape(base_url)}/)"), refuse)
            yield context.new_page()

    return opened


def submit_sign_in(page, username, password):
    page.context.clear_cookies()
    page.goto("/admin/login/?next=/admin/")
    page.fill("input[name=username]", username)
    page.fill("input[name=password]", password)
    page.press("input[name=password]", "Enter")
    page.wait_for_url(lambda url: "/login/" not in url)
    return page


@pytest.fixture
def page(live_server, transactional_db, open_page):
    with open_page(live_server.url) as opened:
        yield opened


@pytest.fixture
def sign_in(page):
    """Signs `page` in as one of the cast, in place of whoever was signed in, and returns it."""
    return lambda username, password=PASSWORD: submit_sign_in(page, username, password)


@pytest.fixture(scope="session")
def demo_server():
    """A `benchmarks.server.Server`, shared by the whole run."""
    with running_server(demo=True) as server:
        yield server


@pytest.fixture
def demo_page(demo_server, open_page):
    with open_page(demo_server.url) as opened:
        yield submit_sign_in(opened, "admin", ADMIN_PASSWORD)
