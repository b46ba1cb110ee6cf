"""Schemathesis against the running server's own spec. `make fuzz` runs it for longer, with a new seed."""

import json
import os
import re
import subprocess
import sys

import httpx
import pytest

from benchmarks.server import running_server

EXAMPLES, SEED = os.environ.get("FUZZ_EXAMPLES", "2"), os.environ.get("FUZZ_SEED", "1")
PHASES = os.environ.get("FUZZ_PHASES", "fuzzing")


@pytest.fixture(scope="module")
def server():
    with running_server(demo=True) as running:
        yield running


@pytest.fixture(scope="module")
def token(server):
    return server.person_token("demo")


@pytest.fixture(scope="module")
def configuration(server, token):
    """The demo's names and ids, so that most calls get past "there is no such thing"."""
    real = {
        "agent": ["luna"],
        "subject": ["alice"],
        "subject_type": ["user"],
        "revision": [1],
        "version": [1],
    }
    real = {f"{place}.{name}": values for name, values in real.items() for place in ("query", "body")}
    spec = httpx.get(f"{server.url}/api/openapi.json", timeout=60).text
    with server.client(token) as admin:
        for listing, name in sorted(set(re.findall(r'"/api/v1(/[\w/]+)/\{(\w*id)\}', spec))):
            for query in ({}, {"agent": "luna"}, {"agent": "luna", "subject": "alice"}):
                if rows := admin.get(listing, params=query).json().get("results"):
                    real.setdefault(f"path.{name}", []).extend(row["id"] for row in rows[:5])
                    break
    assert {"path.id", "path.run_id", "path.memory_id"} <= set(real)
    lines = ["[dictionaries]"]
    lines += [f"d{at} = {{ values = {json.dumps(values)} }}" for at, values in enumerate(real.values())]
    lines += ["[parameters]"]
    lines += [f'"{name}" = {{ dictionary = "d{at}", probability = 0.8 }}' for at, name in enumerate(real)]
    return "\n".join(lines)


@pytest.mark.parametrize("caller", ["agent", "admin"])
def test_no_call_that_the_spec_suggests_is_a_server_error(server, token, configuration, caller, tmp_path):
    key = server.agent_key("demo", "luna") if caller == "agent" else token
    (tmp_path / "schemathesis.toml").write_text(configuration)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/openapi.json"]
    command += ["--checks", "not_a_server_error", "--header", f"Authorization: Bearer {key}"]
    command += ["--phases", PHASES, "--max-examples", EXAMPLES, "--seed", SEED, "--no-shrink"]
    # Erasing would leave nothing for the other calls to find.
    command += ["--exclude-path-regex", "/erase$", "--suppress-health-check", "all"]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    print(finished.stdout, finished.stderr)
    assert finished.returncode == 0, server.output()
