"""Times every page of the console on the demo, and again in a tenant grown to 100,000 runs.

python -m benchmarks.console
"""

import os
import re
import sys

from benchmarks.console_pages import one_page_of_each_kind
from benchmarks.server import running_server
from benchmarks.timing import milliseconds
from memwarden.site.environment import set_up_django

REPEATS = 5
TARGET = 2
# What a person types, which no link leads to.
TYPED = [
    "/admin/?days=90",
    "/admin/?agent=luna",
    "/admin/?agent=luna&days=90",
    "/admin/runs/?subject=alice",
    "/admin/runs/?thread_name=moving",
    "/admin/runs/?q=drink",
    "/admin/runs/?q=zebra",  # In no run, so all are read.
    "/admin/runs/?only=failed",
    "/admin/runs/?only=violating",
    "/admin/runs/?only=cut",
    "/admin/runs/?only=empty",
    "/admin/runs/?only=judged",
    "/admin/spaces/space/?q=alice",
    "/admin/memories/memory/?q=zebra",
    "/admin/feedback/feedback/?q=zebra",
]


def admins_browser():
    from django.test import Client

    from foundation.tenants.models import User

    browser = Client(headers={"Host": "localhost"})
    browser.force_login(User.objects.get(username="admin"))
    return browser


def pages_of(browser):
    def get(url):
        response = browser.get(url)
        return response.text, response.get("Location")

    pages = one_page_of_each_kind(get, with_filters=True)
    pages = {re.sub(r"<\w+:\w+>", "…", kind): url for kind, url in pages.items()}
    return pages | {url: url for url in TYPED}


def costs(browser, pages):
    """Each page's fastest time, which other work disturbs least, and the queries that it makes."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    rounds = [{kind: milliseconds(browser.get, url) for kind, url in pages.items()} for _ in range(REPEATS)]
    found = {}
    for kind, url in pages.items():
        with CaptureQueriesContext(connection) as queries:
            status = browser.get(url).status_code
        assert status < 400, f"{url} answered {status}."
        found[kind] = min(times[kind] for times in rounds), len(queries)
    return found


def report(small, large):
    print("| Page | Demo, ms | Large, ms | Ratio | Queries |\n|---|---|---|---|---|")
    ratios = {kind: large[kind][0] / small[kind][0] for kind in small}
    for kind in sorted(ratios, key=lambda kind: -ratios[kind]):
        (before, few), (after, many) = small[kind], large[kind]
        print(f"| `{kind}` | {before:.0f} | {after:.0f} | {ratios[kind]:.1f} | {few} → {many} |")
    slow = sum(ratio > TARGET for ratio in ratios.values())
    busier = sum(large[kind][1] > small[kind][1] for kind in small)
    print(
        f"\nOf {len(small)} pages, {slow} take over {TARGET} times as long, and {busier} make more queries."
    )


if __name__ == "__main__":
    with running_server(demo=True) as server:
        os.environ.pop("MEMWARDEN_DATABASE_URL", None)
        os.environ["MEMWARDEN_DATA"] = str(server.data)
        set_up_django()
        from benchmarks.console_rows import grow

        browser = admins_browser()
        pages = pages_of(browser)
        small = costs(browser, pages)
        print("Adding the rows…", file=sys.stderr)
        grow()
        report(small, costs(browser, pages))
