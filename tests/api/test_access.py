import json
from contextlib import suppress
from datetime import timedelta
from uuid import uuid4

import pytest
from django.test import Client
from django.utils import timezone

from foundation.access.keys import issue_key
from foundation.access.rate import BURST_SECONDS, TooManyRequests, count_request
from foundation.audit.models import AuditEntry
from foundation.logs import WordlessFormatter
from tests.cast import Api


@pytest.fixture
def logged(caplog):
    caplog.handler.setFormatter(WordlessFormatter())
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def test_a_key_may_burst_and_is_then_held_to_its_rate(settings):
    settings.KEY_REQUESTS_PER_SECOND, key = 4, uuid4()

    def served(now):
        count = 0
        with suppress(TooManyRequests):
            while count < 1000:
                count_request(key, now=now)
                count += 1
        return count

    assert [served(now) for now in (0, 0, 1, 3600)] == [4 * BURST_SECONDS, 0, 4, 4 * BURST_SECONDS]


def test_a_key_over_its_rate_gets_429_with_retry_after_and_other_keys_are_served(acme, settings):
    settings.KEY_REQUESTS_PER_SECOND = 1
    answers = (acme.bot.api.get("/status") for _ in range(1000))
    refused = next(answer for answer in answers if answer.status_code != 200)

    assert (refused.status_code, refused["Retry-After"]) == (429, "1")
    assert acme.teammate.api.get("/status").status_code == 200


def test_a_denial_is_logged_by_ids_with_its_request_and_stays_out_of_the_audit_chain(acme, logged):
    auditor = acme.auditor.api
    entries = AuditEntry.objects.count()
    refused = auditor.post("/memories", agent="bot", subject="Quillfeather", text="Quillfeather")

    [line] = logged()
    assert refused.status_code == 403
    assert (line["route"], line["tenant"]) == ("api/v1/memories", str(acme.tenant.id))
    assert (line["user"], line["request_id"]) == (str(acme.auditor.user.id), refused["X-Request-Id"])
    assert "Quillfeather" not in str(line)
    assert AuditEntry.objects.count() == entries


def test_bad_keys_and_passwords_are_logged_without_themselves(acme, logged):
    key, secret = issue_key(acme.admin.actor, acme.bot.agent, expires_at=timezone.now() - timedelta(days=1))
    Api("Quillfeather").get("/status")
    Api(secret).get("/status")
    Client().post("/admin/login/", {"username": "Quillfeather", "password": "Quillfeather"})

    assert [(line["message"], line.get("key")) for line in logged()] == [
        ("Denied: unknown or revoked key", None),
        ("Denied: expired key", str(key.id)),
        ("Denied: wrong name or password", None),
    ]
    assert "Quillfeather" not in str(logged())
    assert secret not in str(logged())
