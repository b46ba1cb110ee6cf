"""`memwarden up` and its companions, run as a user runs them."""

import json
import os
import re
import shutil
import signal
import socket
import stat
import subprocess
import sys
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest
from click.testing import CliRunner
from huggingface_hub.constants import HF_HUB_CACHE

from benchmarks.server import CHECKOUT, wait_until
from foundation.text.embedder import DEFAULT_MODEL
from memwarden.site.asgi import READ_AHEAD_BYTES
from memwarden.site.celery import MOST_WAITING_WAKE_UPS
from memwarden.site.command import main
from memwarden.site.installation import database_dsn
from memwarden.site.stack.postgres import EmbeddedPostgres
from tests.site.processes import alive
from tests.site.visitor import printed_curl, sign_in

SAID = "My parrot is called Quillfeather."


def say(agent, text=SAID):
    message = {"role": "user", "content": text}
    answer = agent.post("/messages", json={"subject": "alice", "thread": "t", "messages": [message]})
    assert answer.status_code == 201, answer.text


def found(agent, query):
    answer = agent.post("/search", json={"subject": "alice", "query": query, "kinds": ["message"]})
    return [hit["text"] for hit in answer.json()["results"]]


def is_ready(server):
    with suppress(httpx.TransportError):
        return httpx.get(f"{server.url}/readyz", timeout=60).status_code == 200


def signs_in(server, username, password):
    with httpx.Client(base_url=server.url, timeout=60) as browser:
        return sign_in(browser, username, password)


def only_error(finished):
    assert finished.returncode == 1
    assert finished.stdout == ""
    [sentence] = [line for line in finished.stderr.splitlines() if not line.startswith("Downloading")]
    return sentence


@pytest.fixture
def unreachable():
    """The address of a port that is ours and refuses every connection."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.mark.skipif(os.geteuid() != 0, reason="Only under root does the database run as another user.")
def test_another_program_that_runs_as_nobody_cannot_reach_the_databases_socket(stopped):
    stopped.start()
    sockets = psycopg.conninfo.conninfo_to_dict(stopped.database_dsn())["host"]
    look = subprocess.run(["ls", sockets], user="nobody", group=65534, extra_groups=[], capture_output=True)
    assert (look.returncode, b"PGSQL" in look.stdout) == (2, False)


def test_a_first_start_in_an_awkward_folder_prints_a_login_and_a_curl_line_that_work(new_server, tmp_path):
    server = new_server(
        "it's a folder, with spaces/" + "long" * 40, environment={"MEMWARDEN_ADMIN_PASSWORD": ""}
    )
    tmp_path.chmod(0o700)
    server.start()

    password = server.wait_for_output(r"admin / (\S+)")[1]

    assert printed_curl(server).json()["messages"][-1]["role"] == "user"
    assert signs_in(server, "admin", password)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == stat.S_IMODE(server.data.stat().st_mode) == 0o700

    server.stop()
    server.start()
    assert password not in server.output()
    assert "Bearer" not in server.output()
    assert signs_in(server, "admin", password)


def test_a_demo_added_later_is_open_to_the_first_admin(stopped):
    stopped.start("--demo")

    with psycopg.connect(stopped.database_dsn()) as database:
        tenants = database.execute(
            "SELECT slug FROM tenants_tenant t JOIN tenants_membership m ON m.tenant_id = t.id"
            " JOIN tenants_user u ON u.id = m.user_id WHERE username = 'admin' AND role = 'admin'"
        )
        assert sorted(tenants) == [("default",), ("demo",)]


def test_doctor_passes_a_sound_installation_and_names_what_is_wrong_with_another(stopped, unreachable):
    assert stopped.run("doctor").returncode == 0

    stopped.environment["MEMWARDEN_BROKER_URL"] = f"redis://{unreachable}/0"
    report = stopped.run("doctor")
    assert report.returncode == 1
    assert re.findall(r"PROBLEM +(\w+)", report.stdout) == ["broker"]


def test_ctrl_c_sigterm_and_kill_leave_no_process_and_lose_nothing(stopped):
    key = stopped.agent_key()
    said = []
    for how in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        stopped.start()
        with stopped.client(key) as agent:
            said.append(f"The parrot heard {how.name}.")
            say(agent, said[-1])
        processes = stopped.processes()
        assert "postgres" in {process.name() for process in alive(processes)}

        if how == signal.SIGINT:
            os.killpg(stopped.process.pid, how)  # As a terminal does.
            assert stopped.process.wait() == 0
        else:
            assert stopped.stop(how) == (0 if how == signal.SIGTERM else -how)
        wait_until(lambda processes=processes: not alive(processes), seconds=60)
        assert "Traceback" not in stopped.output()

    stopped.start()
    with stopped.client(key) as agent:
        assert sorted(found(agent, "parrot")) == sorted(said)


def test_every_child_that_is_killed_comes_back_and_jobs_still_run(stopped):
    stopped.start()
    with stopped.client(stopped.agent_key()) as agent:
        children = alive(psutil.Process(stopped.process.pid).children())
        for child in children:
            child.kill()
        wait_until(lambda: not alive(children) and is_ready(stopped), seconds=120)

        say(agent)
        stopped.wait_for_jobs(agent, seconds=120)
        assert found(agent, "Which bird do I own?") == [SAID]


def test_a_second_up_and_a_busy_port_get_one_sentence_and_disturb_nothing(stopped, new_server):
    stopped.start()
    port = str(httpx.URL(stopped.url).port)

    assert "already running on" in only_error(stopped.run("up", "--port", "0"))
    assert f"Port {port} is already in use" in only_error(new_server("other").run("up", "--port", port))
    assert is_ready(stopped)


def test_a_failed_download_of_postgresql_gets_one_sentence(new_server, tmp_path):
    (tmp_path / "empty").mkdir()
    server = new_server(
        environment={
            "MEMWARDEN_CACHE": str(tmp_path / "cache"),
            "MEMWARDEN_POSTGRES_BIN": "",
            "MEMWARDEN_CONDA_CHANNEL": (tmp_path / "empty").as_uri(),
        }
    )

    assert "Could not download PostgreSQL" in only_error(server.run("up", "--port", "0"))


def test_an_unreachable_outside_database_gets_one_sentence(new_server, unreachable):
    server = new_server(environment={"MEMWARDEN_DATABASE_URL": f"postgresql://ann:hunter2@{unreachable}/app"})

    for command in (["up", "--port", "0"], ["db", "url"]):
        sentence = only_error(server.run(*command))
        assert "Cannot reach the database" in sentence
        assert "hunter2" not in sentence


def test_without_the_model_search_uses_keywords_and_catches_up_when_it_arrives(stopped, tmp_path):
    stopped.environment |= {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    stopped.start()
    assert "keywords only" in stopped.output()

    with stopped.client(stopped.agent_key()) as agent:
        say(agent)
        assert found(agent, "parrot") == [SAID]

        (tmp_path / "hub").mkdir(exist_ok=True)
        model = "models--" + DEFAULT_MODEL.replace("/", "--")
        shutil.rmtree(tmp_path / "hub" / model, ignore_errors=True)
        (tmp_path / "hub" / model).symlink_to(Path(HF_HUB_CACHE, model))

        stopped.wait_for_output("has arrived")
        with psycopg.connect(stopped.database_dsn(), autocommit=True) as database:
            unembedded = "SELECT FROM search_passage WHERE vector IS NULL"
            wait_until(lambda: not database.execute(unembedded).rowcount, seconds=120)


def test_commands_start_the_database_for_the_while_when_up_is_not_running(stopped):
    created = stopped.run("key", "create", "--tenant", "acme", "--agent", "helper", "--team", "support")
    migrations = subprocess.run(
        [sys.executable, CHECKOUT / "manage.py", "migrate", "--check"],
        env=stopped.environment | {"DJANGO_SETTINGS_MODULE": "memwarden.site.settings"},
    )

    assert re.fullmatch(r"\S+\n", created.stdout)
    assert migrations.returncode == 0
    assert not (stopped.data / "postgres" / "postmaster.pid").exists()
    assert "Memwarden is not running" in only_error(stopped.run("db", "url"))


def test_an_import_made_while_up_is_stopped_is_there_when_it_starts(stopped):
    conversation = {"subject": "alice", "thread": "t", "messages": [{"role": "user", "content": SAID}]}
    (stopped.folder / "history.jsonl").write_text(json.dumps(conversation))

    imported = stopped.run("import", "history.jsonl", "--tenant", "acme", "--agent", "assistant")
    assert imported.returncode == 0, imported.stderr

    stopped.start()
    with stopped.client(stopped.agent_key()) as agent:
        stopped.wait_for_jobs(agent)
        assert found(agent, "Which bird do I own?") == [SAID]


def test_a_person_can_be_given_a_token_and_a_sign_in_while_up_runs(stopped):
    stopped.start()
    with stopped.client(stopped.person_token(user="rita", role="reviewer")) as rita:
        assert rita.get("/rules").status_code == 200

    generated = stopped.run("user", "password", "rita").stdout.strip()
    assert signs_in(stopped, "rita", generated)

    stopped.run("user", "password", "rita", "--stdin", input="a long chosen phrase\n")
    assert signs_in(stopped, "rita", "a long chosen phrase")
    assert not signs_in(stopped, "rita", generated)
    assert "nobody" in only_error(stopped.run("user", "password", "nobody"))


@pytest.mark.parametrize(
    "options", [[], ["--user", "ann"], ["--agent", "a", "--user", "ann"], ["--agent", "a", "--role", "admin"]]
)
def test_a_key_is_for_an_agent_or_for_a_person_with_a_role(options):
    result = CliRunner().invoke(main, ["key", "create", "--tenant", "acme", *options])

    assert result.exit_code == 2
    assert "Give either --agent" in result.stderr


def test_no_log_holds_a_subject_a_message_or_a_value_from_a_failed_statement(stopped):
    stopped.start()
    with stopped.client(stopped.agent_key()) as agent:
        say(agent)
        agent.get("/memories", params={"subject": "Quillfeather"})
        agent.get("/missing", params={"subject": "Quillfeather"})
        stopped.wait_for_jobs(agent)
    with psycopg.connect(stopped.database_dsn()) as database, pytest.raises(psycopg.DataError):
        database.execute("SELECT 'Quillfeather'::integer")
    stopped.stop()

    assert "Quillfeather" not in stopped.output() + (stopped.data / "postgres.log").read_text()


def test_separate_processes_share_an_outside_database_and_wake_ups_do_not_pile_up(
    stopped, new_server, monkeypatch
):
    monkeypatch.setenv("MEMWARDEN_DATA", str(stopped.data))
    monkeypatch.delenv("MEMWARDEN_DATABASE_URL", raising=False)
    with EmbeddedPostgres(), psycopg.connect(database_dsn(), autocommit=True) as database:
        outside = {"MEMWARDEN_DATABASE_URL": database_dsn()}
        keyless = new_server("keyless", environment=outside)
        assert "Set MEMWARDEN_SECRET_KEY" in only_error(keyless.run("worker"))

        outside["MEMWARDEN_SECRET_KEY"] = (stopped.data / "secret-key").read_text()
        web, worker, scheduler = (new_server(name, environment=outside) for name in ("web", "work", "sweep"))
        web.start(command="web")
        with web.client(web.agent_key()) as agent:

            def waiting_after_a_write():
                say(agent, f"The parrot said {uuid.uuid4()}.")
                return database.execute("SELECT FROM pgmq.q_memwarden").rowcount

            say(agent)
            wait_until(lambda: database.execute("SELECT FROM pgmq.meta").rowcount, seconds=60)
            wait_until(lambda: waiting_after_a_write() >= MOST_WAITING_WAKE_UPS, seconds=60)
            scheduler.launch("scheduler")
            scheduler.wait_for_output("running")
            # Each web process and the scheduler may send one more before it sees the others'.
            assert max(waiting_after_a_write() for _ in range(40)) <= MOST_WAITING_WAKE_UPS + 2

            worker.launch("worker")
            web.wait_for_jobs(agent)
            assert agent.get("/status").json()["failed_jobs"] == 0
        assert [server.stop() for server in (web, worker, scheduler)] == [0, 0, 0]


def test_writes_are_accepted_while_the_broker_is_down(stopped, unreachable):
    stopped.environment["MEMWARDEN_BROKER_URL"] = f"redis://{unreachable}/0"
    stopped.start()

    with stopped.client(stopped.agent_key()) as agent:
        say(agent)
        assert found(agent, "parrot") == [SAID]
    stopped.wait_for_output("Cannot reach the broker")


def test_a_body_arrives_whole_whether_it_is_chunked_or_large_and_slow_clients_hold_no_thread(stopped):
    stopped.start()
    address = httpx.URL(stopped.url)
    body = json.dumps({"subject": "alice", "query": "parrot"}).encode()
    headers = {"Content-Type": "application/json"}

    with ExitStack() as slow, stopped.client(stopped.agent_key()) as agent:
        for _ in range(20):
            client = slow.enter_context(socket.create_connection((address.host, address.port)))
            client.sendall(b"POST /admin/login/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nhalf")
        say(agent)
        for content in (iter([body[:9], body[9:]]), b" " * (READ_AHEAD_BYTES + 500_000) + body):
            assert (
                agent.post("/search", content=content, headers=headers).json()["results"][0]["text"] == SAID
            )
