import asyncio
import json

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError


class Host:
    """The official client, with a connection for each call."""

    def __init__(self, url, key, mode="auto", **headers):
        self.url, self.mode = f"{url}/mcp", mode
        self.headers = {"Authorization": f"Bearer {key}"} | {
            f"X-Memwarden-{name}": value for name, value in headers.items()
        }

    def _do(self, action):
        async def connected():
            async with (
                httpx2.AsyncClient(headers=self.headers, timeout=60) as http,
                Client(streamable_http_client(self.url, http_client=http), mode=self.mode) as client,
            ):
                return await action(client)

        return asyncio.run(connected())

    def tools(self):
        return {tool.name: tool for tool in self._do(lambda client: client.list_tools()).tools}

    def call(self, name, **arguments):
        result = self._do(lambda client: client.call_tool(name, arguments))
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refusal(self, name, **arguments):
        result = self._do(lambda client: client.call_tool(name, arguments))
        assert result.is_error
        return result.content[0].text


@pytest.fixture
def host(server, key):
    return Host(server.url, key)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_memory_is_remembered_found_served_and_forgotten(server, key, subject, mode):
    host = Host(server.url, key, mode)

    memory = host.call("remember", subject=subject, text="Loves oolong tea", kind="preference")
    assert memory["status"] == "active"
    assert host.call("search", subject=subject, query="oolong")["results"][0]["id"] == memory["id"]
    assert "oolong" in str(host.call("get_context", subject=subject, query="Which tea?")["messages"])

    host.call("forget", id=memory["id"])
    assert host.call("search", subject=subject, query="oolong")["results"] == []


def test_a_topic_that_search_names_can_be_read(host, rest, server, subject):
    host.call("remember", subject=subject, text="I play the cello in an orchestra.")
    rest.post("/subjects/consolidate", json={"subject": subject}).raise_for_status()
    server.wait_for_jobs(rest)

    [found] = host.call("search", subject=subject, query="cello", kinds=["topic"])["results"]

    assert "cello" in host.call("read_topic", id=found["id"])["text"]


def test_feedback_proposes_a_rule_and_no_tool_can_approve_it_even_with_an_admins_token(
    server, key, admin_token, rest, subject
):
    host = Host(server.url, admin_token, Agent="luna")
    run_id = host.call("get_context", subject=subject, query="Write to me")["run_id"]

    verdict = {"actor": subject, "verdict": "rejected", "comment": "Never use exclamation marks."}
    host.call("give_feedback", subject=subject, run_id=run_id, draft="Hello!", **verdict)
    server.wait_for_jobs(rest)

    with server.client(admin_token) as admin:
        [rule] = [rule for rule in admin.get("/rules").json()["results"] if rule["subject"] == subject]
    assert rule["status"] == "candidate"
    assert set(host.tools()) == {"get_context", "search", "read_topic", "remember", "forget", "give_feedback"}
    with pytest.raises(ExceptionGroup) as unknown:
        host.call("approve", id=rule["id"])
    assert unknown.group_contains(MCPError, match="The tools are")


def test_a_subject_that_the_host_names_is_the_only_one(server, key, subject):
    host = Host(server.url, key, Subject=subject)

    host.call("remember", text="Keeps bees")

    assert "subject" not in host.tools()["search"].input_schema["properties"]
    assert Host(server.url, key).call("search", subject=subject, query="bees")["results"]
    assert host.refusal("search", subject="bob", query="bees").startswith("subject: The host has fixed")
    assert host.refusal("search", subject_type="team", query="bees").startswith("subject_type:")


def test_a_host_that_names_a_subject_reaches_nobody_elses_memory_or_topic_by_id(
    host, server, rest, key, subject
):
    memory = host.call("remember", subject=subject, text="I play the cello in an orchestra.")
    rest.post("/subjects/consolidate", json={"subject": subject}).raise_for_status()
    server.wait_for_jobs(rest)
    [topic] = host.call("search", subject=subject, query="cello", kinds=["topic"])["results"]
    own, other = Host(server.url, key, Subject=subject), Host(server.url, key, Subject="bob")

    assert "nothing with this id" in other.refusal("read_topic", id=topic["id"])
    assert "nothing with this id" in other.refusal("forget", id=memory["id"])
    assert "cello" in own.call("read_topic", id=topic["id"])["text"]
    assert own.call("forget", id=memory["id"]) == {"done": True}


def test_versions_notifications_and_faults_follow_the_protocol(host):
    usual = host.headers | {"Accept": "application/json, text/event-stream"}

    def send(version="2025-06-18", **message):
        headers = usual | {"MCP-Protocol-Version": version}
        return httpx.post(host.url, json={"jsonrpc": "2.0"} | message, headers=headers, timeout=60)

    def agreed(version):
        hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
        return send(id=1, method="initialize", params=hello).json()["result"]["protocolVersion"]

    assert [agreed("2024-11-05"), agreed("2025-03-26")] == ["2024-11-05", "2025-03-26"]
    assert agreed("1999-01-01") >= "2025-06-18"
    assert send("1999-01-01", id=1, method="tools/list").status_code == 400
    notified = send(method="notifications/initialized")
    assert (notified.status_code, notified.content) == (202, b"")
    assert send(id=1, method="ping").json()["result"] == {}
    assert send(id=1, method="resources/list").json()["error"]["code"] == -32601
    assert httpx.get(host.url, headers=usual).status_code == 405
    assert httpx.post(host.url).headers["WWW-Authenticate"] == "Bearer"


def test_another_agent_can_neither_find_nor_forget_a_memory(host, server, other_key, subject):
    memory, other = host.call("remember", subject=subject, text="Keeps bees"), Host(server.url, other_key)

    assert other.call("search", subject=subject, query="bees")["results"] == []
    assert other.refusal("forget", id=memory["id"]) == "There is no such memory."


@pytest.mark.parametrize(
    ("tool", "arguments", "field"),
    [
        ("search", {"query": "tea"}, "subject"),
        ("search", {"subject": "a", "query": "tea", "agent": "poster"}, "agent"),
        ("remember", {"subject": "a", "text": "x" * 100_000}, "text"),
        ("get_context", {"subject": "a", "query": "tea", "budget": 1}, "budget"),
        ("forget", {"id": "../rules"}, "id"),
    ],
)
def test_bad_arguments_are_an_error_that_names_the_field(host, tool, arguments, field):
    assert host.refusal(tool, **arguments).startswith(f"{field}: ")


@pytest.mark.parametrize(
    ("headers", "padding", "status"),
    [
        ({}, 0, 200),
        ({"Authorization": "Bearer mw_wrong"}, 0, 401),
        ({"Authorization": ""}, 0, 401),
        ({"Host": "elsewhere.example"}, 0, 400),
        ({"Origin": "https://elsewhere.example"}, 0, 403),
        ({}, 21 * 2**20, 413),
    ],
)
def test_a_request_is_admitted_by_its_key_host_origin_and_size(host, headers, padding, status):
    listing = b'{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}' + b" " * padding
    usual = host.headers | {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }

    assert httpx.post(host.url, content=listing, headers=usual | headers, timeout=60).status_code == status
