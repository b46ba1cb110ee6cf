"""Times every page of the console on the demo, and again with 100,000 runs and 1,000,000 messages.

python -m benchmarks.console
"""

import os
import re
import sys

from benchmarks.console_pages import one_page_of_each_kind
from benchmarks.server import running_server
from benchmarks.timing import milliseconds
from memwarden.site.environment import set_up_django

SUBJECTS, MESSAGES, RUNS = 2000, 1_000_000, 100_000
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
]

# `n` counts the copies, and `age` spreads them over 90 days. Each copies a row `one` of the demo.
COPY = """
    WITH demo AS (SELECT *, row_number() OVER (ORDER BY id) - 1 AS place, count(*) OVER () AS many
        FROM {table} WHERE {model})
    INSERT INTO {table} ({columns}) SELECT {values} FROM generate_series(1, {count}) AS n
        JOIN demo one ON one.place = n % (SELECT max(many) FROM demo),
        LATERAL (SELECT interval '-90 days' * (1 - n::float / {count}) - interval '1 hour' AS age) AS aged
        ORDER BY n
"""
SPACE = f"md5('space' || n % {SUBJECTS})::uuid"
THREAD = f"md5('thread' || n % {SUBJECTS})::uuid"
ALICES = "space_id IN (SELECT id FROM spaces_space WHERE subject = 'alice')"
GROWTH = [
    ("spaces_space", "subject = 'alice'", SUBJECTS, {"id": SPACE, "subject": "'copy-' || n"}),
    ("threads_thread", ALICES, SUBJECTS, {"id": THREAD, "space_id": SPACE}),
    (
        "threads_message",
        "external_id = ''",
        MESSAGES,
        {"space_id": SPACE, "thread_id": THREAD, "seq": "n", "position": f"n / {SUBJECTS}"},
    ),
    (
        "runs_run",
        "agent_id = (SELECT id FROM tenants_agent WHERE slug = 'luna')",
        RUNS,
        {"space_id": SPACE, "thread_id": THREAD},
    ),
]


def grow():
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica")  # Checking each copy takes most of the time.
        for table, model, count, changes in GROWTH:
            columns = [
                column.name for column in connection.introspection.get_table_description(cursor, table)
            ]
            changed = {"id": "uuidv7(age)", "created_at": "now() + age"} | changes
            values = ", ".join(changed.get(name, f'one."{name}"') for name in columns)
            names = ", ".join(f'"{name}"' for name in columns)
            cursor.execute(COPY.format(table=table, model=model, count=count, columns=names, values=values))
        cursor.execute("RESET session_replication_role")
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("CHECKPOINT")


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
        browser = admins_browser()
        pages = pages_of(browser)
        small = costs(browser, pages)
        print("Adding the rows…", file=sys.stderr)
        grow()
        report(small, costs(browser, pages))
