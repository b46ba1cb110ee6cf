"""Two `web`, two `worker` and a `scheduler`, which share nothing but PostgreSQL and Redis."""

import re
import subprocess
import threading
import time
from collections import Counter
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import psycopg
import pytest

from benchmarks.fault_servers import running_redis
from benchmarks.server import ADMIN_PASSWORD, Server, wait_until
from memwarden.site.installation import database_dsn
from memwarden.site.stack.postgres import EmbeddedPostgres
from tests.model_server import ModelServer, Reply
from tests.site.visitor import sign_in


class WatchfulModel(ModelServer):
    """Takes its time, and notes which subjects' stages it is asked about at the same moment."""

    def __init__(self):
        super().__init__()
        self._lock, self._open, self.moments = threading.Lock(), Counter(), []

    def reply_to(self, request):
        work = Counter(
            (request.stage, name) for name in set(re.findall(r"Pet[a-z]", str(request.body).title()))
        )
        with self._lock:
            self._open += work
            self.moments.append(self._open.copy())
        time.sleep(0.2)
        with self._lock:
            self._open -= work
        return Reply({"rules": []}) if request.stage == "rule" else super().reply_to(request)


@pytest.fixture(scope="module")
def machines(set_up_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("machines")
    subprocess.run(["cp", "-a", set_up_data.data, folder / "database"], check=True)
    with ExitStack() as running:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MEMWARDEN_DATA", str(folder / "database"))
            patch.delenv("MEMWARDEN_DATABASE_URL", raising=False)
            running.enter_context(EmbeddedPostgres())
            dsn = database_dsn()
        redis, model = running.enter_context(running_redis(folder)), running.enter_context(WatchfulModel())
        threading.Thread(target=model.serve_forever, daemon=True).start()
        running.callback(model.shutdown)
        shared = (
            redis.environment
            | model.environment
            | {
                "MEMWARDEN_DATABASE_URL": dsn,
                "MEMWARDEN_SECRET_KEY": (folder / "database" / "secret-key").read_text(),
                "MEMWARDEN_WEB_PROCESSES": "1",
                "MEMWARDEN_WORKER_THREADS": "2",
            }
        )
        servers = {}
        for name in ("web 1", "web 2", "worker 1", "worker 2", "scheduler"):
            server = servers[name] = Server(
                folder / name, environment=shared | {"MEMWARDEN_LLM_API_KEY": name}
            )
            server.launch(name.split()[0], *["--port", "0"] if "web" in name else [])
            running.callback(server.stop)
        for server in servers.values():
            server.url = server.wait_for_output(r"running(?: at (\S+)|\.)")[1]
        webs = [servers["web 1"], servers["web 2"]]
        key, token = webs[0].agent_key("default"), webs[0].person_token("default")
        yield SimpleNamespace(
            webs=webs,
            agents=[running.enter_context(web.client(key)) for web in webs],
            admins=[running.enter_context(web.client(token)) for web in webs],
            database=running.enter_context(psycopg.connect(dsn, autocommit=True)),
            model=model,
            redis=redis,
        )


def post(client, path, **body):
    answer = client.post(path, json=body)
    assert answer.is_success, answer.text
    return answer.json()


def say(agent, subject, text):
    post(agent, "/messages", subject=subject, thread="t", messages=[{"role": "user", "content": text}])
    post(agent, "/subjects/consolidate", subject=subject)


def test_both_workers_work_but_never_on_the_same_stage_of_one_subject(machines):
    animals = ["parrot", "dog", "cat", "horse", "rabbit", "goat", "snake", "hamster"]
    for turn, animal in enumerate(animals):
        for subject in "abcd":
            say(machines.agents[turn % 2], subject, f"My {animal} is called Pet{subject}.")
    machines.webs[0].wait_for_jobs(machines.agents[0])

    moments = machines.model.moments
    assert {stage for moment in moments for stage, _ in moment} >= {"l1", "l2", "l3"}
    assert max(moment.total() for moment in moments) > 1
    assert {count for moment in moments for count in moment.values()} == {1}
    callers = {request.headers["authorization"] for request in machines.model.requests}
    assert callers == {"Bearer worker 1", "Bearer worker 2"}
    assert machines.redis.wake_ups() > 0
    for subject in "abcd":
        memories = machines.agents[0].get("/memories", params={"subject": subject}).json()["results"]
        assert [len(memory["source_refs"]) for memory in memories] == [1] * len(animals)


def test_a_decision_made_through_one_web_process_is_served_by_both_on_their_next_request(machines):
    def served():
        contexts = (post(agent, "/context", subject="erin", query="Hello") for agent in machines.agents)
        return [[rule["text"] for rule in context["rules"]] for context in contexts]

    first, second = machines.admins
    verdict = {"actor": "an editor", "actor_role": "reviewer", "verdict": "rejected", "draft": "Hi! 😀"}
    post(machines.agents[0], "/feedback", comment="Never use emojis.", **verdict)
    [rule] = wait_until(lambda: first.get("/rules").json()["results"])
    path, revision = f"/rules/{rule['id']}", rule["revision"]
    post(first, f"{path}/approve", revision=revision, reason="House style.")
    assert served() == [[], []]
    post(first, f"{path}/activate", revision=revision, percent=100)
    assert served() == [[rule["text"]]] * 2
    post(second, f"{path}/retire", revision=revision, reason="The style has changed.")
    assert served() == [[], []]


def test_a_revoked_key_is_refused_by_every_way_into_both_on_their_next_request(machines):
    key = machines.webs[0].agent_key("default")

    def statuses():
        headers = {"Authorization": f"Bearer {key}", "Accept": "application/json"}
        calls = [("GET", "/api/v1/policy"), ("GET", "/v1/models"), ("POST", "/mcp")]
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        return {
            httpx.request(method, web.url + path, headers=headers, json=ping, timeout=60).status_code
            for web in machines.webs
            for method, path in calls
        }

    assert statuses() == {200}
    [(key_id,)] = machines.database.execute("SELECT id FROM tenants_key WHERE prefix = %s", [key[:10]])
    with httpx.Client(base_url=machines.webs[1].url, timeout=60) as browser:
        assert sign_in(browser, "admin", ADMIN_PASSWORD)
        browser.post(
            f"/admin/keys/{key_id}/revoke/", data={"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        )
    assert statuses() == {401}


def test_what_one_web_process_has_read_is_gone_as_soon_as_the_other_erases_it(machines):
    reader, eraser = machines.agents
    say(eraser, "zoe", "My parrot is called Quillfeather.")
    machines.webs[0].wait_for_jobs(reader)

    def remembers():
        asked = {"subject": "zoe", "query": "What is my parrot called?"}
        answers = [reader.get("/profile", params={"subject": "zoe"})]
        answers += [reader.post(path, json=asked) for path in ("/search", "/context")]
        return ["Quillfeather" in answer.text for answer in answers]

    assert remembers() == [True] * 3
    post(eraser, "/subjects/erase", subject="zoe")
    assert remembers() == [False] * 3
