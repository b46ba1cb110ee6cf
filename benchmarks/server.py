"""A real `memwarden up` in a data folder of its own, for benchmarks and end-to-end tests.

with running_server() as server, server.client(server.agent_key()) as agent:
    agent.post("/messages", json=...)
    server.wait_for_jobs(agent)
"""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import httpx
import psutil

CHECKOUT = Path(__file__).resolve().parent.parent
FROM_CHECKOUT = (sys.executable, "-m", "memwarden")
ADMIN_PASSWORD = "a password for one run"
PATIENCE_SECONDS = 300

T = TypeVar("T")


def wait_until(condition: Callable[[], T], *, seconds: float = PATIENCE_SECONDS) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up after {seconds} s.")
        time.sleep(0.05)
    return result


class Server:
    """One installation. It can be started and stopped any number of times."""

    def __init__(
        self,
        folder: Path,
        *,
        environment: Mapping[str, str] | None = None,
        program: Sequence[str] = FROM_CHECKOUT,
    ) -> None:
        self.folder = folder
        self.data = folder / "data"
        self._program = program
        self._log = folder / "output.log"
        # Whoever runs this may have a real installation set in their shell.
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("MEMWARDEN_") or name in {"MEMWARDEN_CACHE", "MEMWARDEN_POSTGRES_BIN"}
        }
        self.environment = inherited | {
            "MEMWARDEN_DATA": str(self.data),
            "MEMWARDEN_ADMIN_PASSWORD": ADMIN_PASSWORD,
            "PYTHONPATH": str(CHECKOUT) if program is FROM_CHECKOUT else "",
            **(environment or {}),
        }
        folder.mkdir(parents=True, exist_ok=True)

    def launch(self, *arguments: str) -> None:
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*self._program, *arguments],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                process_group=0,
            )

    def start(self, *options: str, command: str = "up") -> None:
        """Returns once requests are served, at `self.url`."""
        self.launch(command, "--port", "0", *options)
        try:
            self.url = self.wait_for_output(r"running at (\S+)")[1]
            httpx.get(f"{self.url}/readyz", timeout=PATIENCE_SECONDS).raise_for_status()
        except BaseException:
            self.stop()
            raise

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_SECONDS)

    def output(self) -> str:
        return self._log.read_text()

    def wait_for_output(self, pattern: str) -> re.Match[str]:
        wait_until(lambda: re.search(pattern, self.output()) or self.process.poll() is not None)
        if found := re.search(pattern, self.output()):
            return found
        raise RuntimeError(f"Memwarden stopped:\n{self.output()}")

    def processes(self) -> list[psutil.Process]:
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def run(self, *arguments: str, input: str = "") -> subprocess.CompletedProcess[str]:
        """Runs another `memwarden` command on this installation."""
        return subprocess.run(
            [*self._program, *arguments],
            env=self.environment,
            cwd=self.folder,
            input=input,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )

    def agent_key(self, tenant: str = "acme", agent: str = "assistant") -> str:
        return self._printed_by("key", "create", "--tenant", tenant, "--agent", agent)

    def person_token(self, tenant: str = "acme", user: str = "ada", role: str = "admin") -> str:
        return self._printed_by("key", "create", "--tenant", tenant, "--user", user, "--role", role)

    def database_dsn(self) -> str:
        return self._printed_by("db", "url")

    def client(self, key: str) -> httpx.Client:
        """A keep-alive client whose paths start below /api/v1."""
        headers = {"Authorization": f"Bearer {key}"}
        return httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=PATIENCE_SECONDS)

    def wait_for_jobs(self, client: httpx.Client, *, seconds: float = PATIENCE_SECONDS) -> None:
        wait_until(lambda: not client.get("/status").json()["pending_jobs"], seconds=seconds)

    def _printed_by(self, *arguments: str) -> str:
        finished = self.run(*arguments)
        if finished.returncode:
            raise RuntimeError(finished.stderr)
        return finished.stdout.strip()


@contextlib.contextmanager
def running_server(*, demo: bool = False, environment: Mapping[str, str] | None = None) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="memwarden-") as folder:
        server = Server(Path(folder), environment=environment)
        server.start(*["--demo"] if demo else [])
        try:
            yield server
        finally:
            server.stop()
