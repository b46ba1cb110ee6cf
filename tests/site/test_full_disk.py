"""A real full disk, which holds the data directory and the server's own output."""

import itertools
import subprocess
from contextlib import suppress

import psycopg
import pytest

from benchmarks.server import Server, wait_until


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", folder]).returncode:
        pytest.skip("Mounting a small disk needs root.")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def server(disk, set_up_data):
    server = Server(disk)
    subprocess.run(["cp", "-a", set_up_data.data, server.data], check=True)
    server.start()
    yield server
    server.stop()


def fill(ballast, output):
    for path in (ballast, output):  # The second uses up what is left of its last page.
        with suppress(OSError), path.open("ab", buffering=0) as file:
            while True:
                file.write(b"\n" * 2**16)


@pytest.mark.parametrize("database_dies", [False, True], ids=["PostgreSQL lives", "PostgreSQL dies"])
def test_a_full_disk_gives_a_clear_503_loses_nothing_and_needs_no_restart(disk, server, database_dies):
    acknowledged, numbers, dsn = set(), itertools.count(), server.database_dsn()
    with server.client(server.agent_key()) as agent:

        def write():
            text = f"Note {next(numbers)}."
            said = [{"role": "user", "content": text}]
            answer = agent.post("/messages", json={"subject": "alice", "thread": "t", "messages": said})
            assert answer.status_code in (201, 503), answer.text
            acknowledged.update([text] if answer.is_success else [])
            return answer

        assert write().is_success
        fill(disk / "ballast", disk / "output.log")
        refused = next(answer for answer in iter(write, None) if answer.is_error)
        if database_dies:
            next(child for child in server.processes() if child.name() == "postgres").kill()
            refused = [write() for _ in range(2)][-1]
        assert "disk is full" in refused.json()["detail"]
        assert refused.headers["Retry-After"]

        (disk / "ballast").unlink()
        wait_until(lambda: write().is_success)
        server.wait_for_jobs(agent)
        assert agent.get("/status").json()["failed_jobs"] == 0
    with psycopg.connect(dsn) as database:
        embedded = "SELECT text FROM threads_message JOIN search_passage USING (id) WHERE vector IS NOT NULL"
        assert acknowledged <= {text for (text,) in database.execute(embedded)}
