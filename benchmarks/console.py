"""Times every kind of console page on the demo, and again with 100,000 runs and 1,000,000 messages.

python -m benchmarks.console
"""

import os
import re
from html import unescape
from urllib.parse import urldefrag, urljoin

from benchmarks.server import running_server
from benchmarks.timing import milliseconds
from memwarden.site.environment import set_up_django

SUBJECTS, MESSAGES_EACH, RUNS_EACH = 2000, 500, 50
REPEATS = 5
ID = re.compile(r"[0-9a-f-]{36}")

# Copies of one demo row, spread over 90 days, with the columns in `changes` replaced.
COPY = """
    INSERT INTO {table} SELECT copy.*
        FROM (SELECT one AS model FROM {table} one WHERE {model} LIMIT 1) chosen,
        generate_series(1, {count}) AS n,
        LATERAL (SELECT -interval '90 days' * (1 - n::float / {count}) - interval '1 hour' AS age) AS aged,
        jsonb_populate_record(model, jsonb_build_object(
            'id', uuidv7(age), 'created_at', now() + age, {changes})) AS copy
"""
SPACE = f"md5('space' || n % {SUBJECTS})::uuid"
THREAD = f"md5('thread' || n % {SUBJECTS})::uuid"
GROWTH = [
    ("spaces_space", "subject = 'alice'", SUBJECTS, f"'id', {SPACE}, 'subject', 'copy-' || n"),
    ("threads_thread", "true", SUBJECTS, f"'id', {THREAD}, 'space_id', {SPACE}"),
    (
        "threads_message",
        "external_id = ''",
        SUBJECTS * MESSAGES_EACH,
        f"'space_id', {SPACE}, 'thread_id', {THREAD}, 'seq', n, 'position', n / {SUBJECTS}",
    ),
    (
        "runs_run",
        "thread_id IS NOT NULL",
        SUBJECTS * RUNS_EACH,
        f"'space_id', {SPACE}, 'thread_id', {THREAD}",
    ),
]


def one_page_of_each_kind(browser):
    waiting, found = ["/admin/"], {}
    while waiting:
        url = waiting.pop(0)
        kind = ID.sub("ID", url.partition("?")[0])
        if kind not in found and url.startswith("/admin/") and "export" not in url:
            found[kind] = url
            links = re.findall(r'<a [^>]*href="([^"]+)"', browser.get(url).text)
            waiting += [urldefrag(urljoin(url, unescape(link))).url for link in links]
    return found


def cost(browser, url):
    """The fastest of several tries, which other work on the machine disturbs least, and the queries made."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    fastest = min(milliseconds(browser.get, url) for _ in range(REPEATS))
    with CaptureQueriesContext(connection) as queries:
        browser.get(url)
    return fastest, len(queries)


def measure():
    from django.db import connection
    from django.test import Client

    from foundation.tenants.models import User

    browser = Client(headers={"Host": "localhost"})
    browser.force_login(User.objects.get(username="admin"))
    pages = one_page_of_each_kind(browser)
    small = {kind: cost(browser, url) for kind, url in pages.items()}
    with connection.cursor() as cursor:
        for table, model, count, changes in GROWTH:
            cursor.execute(COPY.format(table=table, model=model, count=count, changes=changes))
        cursor.execute("VACUUM ANALYZE")
    large = {kind: cost(browser, url) for kind, url in pages.items()}
    print("| Page | Demo, ms | Large, ms | Ratio | Queries |\n|---|---|---|---|---|")
    for kind in sorted(pages, key=lambda kind: small[kind][0] / large[kind][0]):
        (before, few), (after, many) = small[kind], large[kind]
        print(f"| `{kind}` | {before:.0f} | {after:.0f} | {after / before:.1f} | {few} → {many} |")


if __name__ == "__main__":
    with running_server(demo=True) as server:
        os.environ.pop("MEMWARDEN_DATABASE_URL", None)
        os.environ["MEMWARDEN_DATA"] = str(server.data)
        set_up_django()
        measure()
