import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.db.models import F
from django.urls import reverse
from standardwebhooks.webhooks import Webhook

from foundation.errors import Invalid
from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue
from memwarden.workflows.models import Listener, Notice
from memwarden.workflows.notifications.listeners import add_listener


@pytest.fixture
def receiver():
    """Answers with the next of `statuses`, or 200, and notes each call."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.calls.append((self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)))
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.statuses, server.url = [], [], f"http://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def make_a_rule_ready(cast):
    for number in range(5):
        fields = {"actor": f"editor{number % 2}", "draft": f"Draft {number}", "comment": "Never use emojis."}
        cast.bot.api.post("/feedback", actor_role="reviewer", verdict="edited", **fields)


def test_a_ready_rule_and_a_finished_erasure_are_announced_signed_and_retried(
    acme, receiver, run_jobs, settings
):
    settings.WEBHOOKS_MAY_BE_PRIVATE = True
    secret = acme.admin.browser.post(reverse("admin:notifications"), {"address": receiver.url}).context[
        "secret"
    ]
    receiver.statuses = [500, 302]

    make_a_rule_ready(acme)
    run_jobs(failures=True)
    erasure = acme.bot.api.post("/subjects/erase", subject="alice").json()
    run_jobs()

    told = [Webhook(secret).verify(body, headers) for body, headers in receiver.calls]
    [rule] = acme.admin.api.get("/rules").json()["results"]
    assert [(each["type"], each["data"]["id"]) for each in told] == [
        *[("rule.ready", rule["id"])] * 3,
        ("erasure.finished", erasure["id"]),
    ]
    assert len({headers["webhook-id"] for _, headers in receiver.calls}) == 2


def test_a_private_address_is_refused_when_added_and_again_when_called(acme, receiver, run_jobs, settings):
    with pytest.raises(Invalid, match="private"):
        add_listener(acme.admin.actor, receiver.url)
    settings.WEBHOOKS_MAY_BE_PRIVATE = True
    add_listener(acme.admin.actor, receiver.url)
    settings.WEBHOOKS_MAY_BE_PRIVATE = False

    acme.bot.api.post("/subjects/erase", subject="alice")
    run_jobs(failures=True)

    assert receiver.calls == []
    assert "private" in Job.objects.get(status="failed").error


def test_the_digest_tells_each_thing_once_and_quotes_nobody(acme, run_jobs, settings, mailoutbox):
    with pytest.raises(Invalid, match="No mail server"):
        add_listener(acme.admin.actor, "ops@example.com")
    settings.EMAIL_HOST = "localhost"
    add_listener(acme.admin.actor, "ops@example.com")
    make_a_rule_ready(acme)
    run_jobs()
    Listener.objects.update(told_until=F("told_until") - timedelta(hours=1))
    Notice.objects.update(created_at=F("created_at") - timedelta(hours=1))

    for _ in "ab":
        enqueue("send_digests")
        run_jobs()

    [mail] = mailoutbox
    assert mail.to == ["ops@example.com"]
    assert "- A rule is ready for review (bot): 1" in mail.body
    assert "emoji" not in mail.body
