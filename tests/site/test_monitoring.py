import json
import re
import subprocess
import sys
from uuid import UUID, uuid4

import httpx
from django.test import Client

from benchmarks.server import CHECKOUT


def test_a_proxys_request_id_is_kept_unless_it_could_hold_words(client):
    def id_for(given):
        return client.get("/", headers={"X-Request-Id": given})["X-Request-Id"]

    given = str(uuid4())
    assert id_for(given) == given
    assert re.fullmatch("[0-9a-f]{32}", id_for("alice@example.com"))


def test_there_are_no_metrics_until_a_token_is_set(client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_a_request_is_not_logged_unless_that_is_asked_for(acme, caplog, settings):
    def logged():
        Client().get("/api/v1/status")
        browser = Client()
        browser.force_login(acme.admin.holder.user)
        browser.get("/admin/queue/")
        return [record.about for record in caplog.records if record.name == "memwarden.requests"]

    assert logged() == []
    settings.LOG_REQUESTS = True
    assert [(line["route"], line["status"], line["tenant"]) for line in logged()] == [
        ("api/v1/status", 401, None),
        ("admin/queue/", 200, acme.tenant.id),
    ]


def test_every_way_in_logs_a_request_by_its_pattern_and_ids_and_none_of_its_words(stopped):
    stopped.environment |= {"MEMWARDEN_LOG_REQUESTS": "1"}
    stopped.start()
    key, expected = stopped.agent_key(), {}
    for method, path, route, status in [
        ("GET", "/api/v1/memories?subject=alice", "api/v1/memories", 200),
        ("GET", f"/api/v1/memories/{uuid4()}", "api/v1/memories/<uuid:memory_id>", 404),
        ("POST", "/v1/chat/completions?alice", "v1/chat/completions", 503),
        ("POST", "/mcp", "mcp", 200),
    ]:
        answer = httpx.request(
            method,
            stopped.url + path,
            headers={"Authorization": f"Bearer {key}", "Accept": "application/json, text/event-stream"},
            json={"jsonrpc": "2.0", "id": "alice", "method": "ping"},
            timeout=60,
        )
        expected[answer.headers["X-Request-Id"]] = (method, route, status)

    lines = [json.loads(line) for line in stopped.output().splitlines() if "memwarden.requests" in line]
    ours = [line for line in lines if line["request_id"] in expected]
    assert {line["request_id"]: (line["method"], line["route"], line["status"]) for line in ours} == expected
    assert len({UUID(line["tenant"]) for line in ours}) == 1
    assert all(line["duration_ms"] > 0 for line in ours)
    assert "alice" not in stopped.output()
    assert key not in stopped.output()


def test_in_production_metrics_need_their_token_cookies_need_tls_and_djangos_checks_pass(stopped):
    stopped.environment |= {"MEMWARDEN_METRICS_TOKEN": "for-prometheus", "MEMWARDEN_BEHIND_TLS": "1"}
    stopped.start()
    key = stopped.agent_key()

    def get(path, key=""):
        return httpx.get(stopped.url + path, headers={"Authorization": f"Bearer {key}".strip()}, timeout=60)

    for _ in range(20):  # On new connections, which the web processes share out.
        get(f"/api/v1/memories/{uuid4()}", key)
    for path in ("/v1/models", "/mcp", "/v1/alice"):
        assert re.fullmatch("[0-9a-f]{32}", get(path).headers["X-Request-Id"])
    assert get("/mcp", "mw_unknown").headers["X-Request-Id"] in stopped.output()
    assert [get("/metrics", wrong).status_code for wrong in ("", key)] == [401, 401]
    figures = get("/metrics", "for-prometheus").text
    assert '_count{method="GET",route="api/v1/memories/<uuid:memory_id>",status="404"} 20.0' in figures
    for route, status in [("v1/models", 401), ("other", 404)]:
        assert f'_count{{method="GET",route="{route}",status="{status}"}} 1.0' in figures
    assert '_count{method="GET",route="mcp",status="401"} 2.0' in figures
    assert "memwarden_database_up 1.0" in figures
    assert "memwarden_job_lag_seconds " in figures

    assert get("/admin/login/").headers["Location"].startswith("https://")
    proxied = httpx.get(f"{stopped.url}/admin/login/", headers={"X-Forwarded-Proto": "https"}, timeout=60)
    assert "; Secure" in proxied.headers["Set-Cookie"]
    assert "max-age" in proxied.headers["Strict-Transport-Security"]
    check = [sys.executable, CHECKOUT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    environment = stopped.environment | {"DJANGO_SETTINGS_MODULE": "memwarden.site.settings"}
    checked = subprocess.run(check, env=environment, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
