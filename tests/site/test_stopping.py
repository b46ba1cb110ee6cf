"""A stop signal is honoured in silence wherever it lands."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

from benchmarks.server import CHECKOUT, PATIENCE_SECONDS, wait_until
from tests.site.processes import alive

PRELUDE = """
import os, signal, time
from memwarden.site.stack import lifetime
from memwarden.site.stack.supervisor import Supervisor

class SignalledInFinalizer:
    def __del__(self):
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(0.01)

def work_for_ever():
    SignalledInFinalizer()
    time.sleep(3600)
"""

PROCESSES = {
    "starting": """
        lifetime.exit_on_stop_signals()
        print("done", flush=True)
        work_for_ever()
    """,
    "supervisor": """
        with Supervisor() as supervisor:
            try:
                SignalledInFinalizer()
                supervisor.run("migration", lambda: time.sleep(3600))
            finally:
                print("done")
    """,
    "child": """
        with Supervisor() as supervisor:
            child = supervisor.start("web", work_for_ever)
            child.join()
            print("done" if child.exitcode == -signal.SIGTERM else child.exitcode)
    """,
    "worker": """
        lifetime.finish_on_stop_signals(lambda: print("done", flush=True))
        work_for_ever()
    """,
}


@pytest.mark.parametrize("process", PROCESSES)
def test_a_signal_that_lands_in_a_finalizer_still_stops_the_process(process):
    finished = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(PROCESSES[process])],
        cwd=CHECKOUT,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )

    assert (finished.returncode, finished.stdout, finished.stderr) == (0, "done\n", "")


@pytest.mark.parametrize(
    "has_come",
    [
        pytest.param(lambda server: len(server.processes()) > 1, id="as the database starts"),
        pytest.param(lambda server: "running at" in server.output(), id="as web and worker start"),
    ],
)
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM], ids=lambda how: how.name)
def test_a_stop_during_the_start_is_clean(stopped, has_come, how):
    stopped.launch("up", "--port", "0")
    wait_until(lambda: has_come(stopped))
    processes = stopped.processes()

    os.killpg(stopped.process.pid, how)

    assert stopped.process.wait(PATIENCE_SECONDS) == 0
    assert "Traceback" not in stopped.output()
    assert "unexpectedly" not in stopped.output()
    wait_until(lambda: not alive(processes), seconds=60)
