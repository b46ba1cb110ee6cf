"""Forks the product's processes, restarts those that die, and stops them together.

Forking shares the code already imported, which saves seconds and memory. It is safe because the supervisor
itself never starts a thread or keeps a database connection.
"""

import contextlib
import math
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from typing import NoReturn, Self

import click

from memwarden.site.stack.lifetime import STOP_SIGNALS, on_stop_signals, stop_with_parent

GRACE_SECONDS = 5
WATCH_SECONDS = 0.5
POLL_SECONDS = 0.02


def tell(news: str) -> None:
    """The output may lie on the very disk that is full, which must not stop a restart."""
    with contextlib.suppress(OSError):
        os.write(sys.stderr.fileno(), f"{news}\n".encode())


@dataclass
class _Child:
    target: Callable[[], object]
    process: BaseProcess
    lasting: bool


class Supervisor:
    """Once one is made, Ctrl-C and SIGTERM are only noted, and unwind the stack where it next waits."""

    def __init__(self) -> None:
        self._children: list[_Child] = []
        self._told_to_stop = False
        on_stop_signals(self._note_stop)

    def _note_stop(self, *_: object) -> None:
        self._told_to_stop = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for child in self._children:
            child.process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in self._children:
            child.process.join(max(0, deadline - time.monotonic()))
            child.process.kill()
            child.process.join()

    def start(self, name: str, target: Callable[[], object], *, lasting: bool = True) -> BaseProcess:
        """Runs `target` in a child, which is restarted whenever it ends if it is `lasting`."""
        self._children.append(_Child(target, _fork(name, target), lasting))
        return self._children[-1].process

    def run(self, name: str, target: Callable[[], object]) -> None:
        """Runs `target` in a child to its end, and exits if it fails."""
        process = self.start(name, target, lasting=False)
        self.wait_until(lambda: not process.is_alive())
        if process.exitcode:
            sys.exit(1)

    def wait_until(self, condition: Callable[[], bool], *, seconds: float = math.inf) -> bool:
        """Returns whether it came true in time. Exits if told to stop."""
        deadline = time.monotonic() + seconds
        while not ((is_met := condition()) or self._told_to_stop or time.monotonic() > deadline):
            time.sleep(POLL_SECONDS)
        if self._told_to_stop:
            sys.exit(0)
        return is_met

    def watch(self, also: Callable[[], object] | None = None) -> NoReturn:
        while True:
            self.wait_until(lambda: False, seconds=WATCH_SECONDS)
            if also:
                also()
            for child in self._children:
                if not child.process.is_alive() and child.lasting:
                    name = child.process.name
                    tell(f"The {name} process stopped unexpectedly; starting it again.")
                    child.process = _fork(name, child.target)


def _fork(name: str, target: Callable[[], object]) -> BaseProcess:
    supervisor = os.getpid()

    def live() -> None:
        stop_with_parent()
        on_stop_signals(signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        if os.getppid() != supervisor:  # It died before the tie was made.
            return
        try:
            target()
        except click.ClickException as error:
            error.show()
            sys.exit(1)

    process = multiprocessing.get_context("fork").Process(target=live, name=name, daemon=True)
    # A signal in the instant after the fork would go to the supervisor's handler, and be lost.
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    return process
