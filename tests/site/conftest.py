import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from benchmarks.server import Server


@pytest.fixture(scope="session")
def set_up_data():
    """The data of an installation after its first start, so that each test need not migrate again."""
    with tempfile.TemporaryDirectory() as folder:
        first = Server(Path(folder))
        first.start()
        first.stop()
        yield first


@pytest.fixture
def new_server(tmp_path):
    """Makes installations that have never started, and stops whichever a test leaves running."""
    servers = []

    def make(name="installation", **options):
        servers.append(Server(tmp_path / name, **options))
        return servers[-1]

    yield make
    for server in servers:
        if hasattr(server, "process"):
            server.stop()
        shutil.rmtree(server.data, ignore_errors=True)


@pytest.fixture
def stopped(set_up_data, new_server):
    server = new_server()
    # cp, unlike shutil, keeps the owner, which root's database needs.
    subprocess.run(["cp", "-a", set_up_data.data, server.data], check=True)
    return server
