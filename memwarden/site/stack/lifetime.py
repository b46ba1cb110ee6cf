"""How a process ends: on a signal, or with its parent, so that even kill -9 leaves nothing behind.

No signal handler here raises. The exception would land anywhere: a finalizer drops it, an import garbles it.
"""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
PR_SET_PDEATHSIG = 1
_libc = ctypes.CDLL(None)


def on_stop_signals(handler: Callable[..., object] | signal.Handlers) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, handler)


def exit_on_stop_signals() -> None:
    """For as long as the process has nothing to finish."""
    on_stop_signals(lambda *_: os._exit(0))


def finish_on_stop_signals(finish: Callable[[], object]) -> None:
    """Runs `finish` beside whatever the process is doing, then exits. Call it before any thread starts."""

    def wait() -> NoReturn:
        signal.sigwait(STOP_SIGNALS)
        try:
            finish()
        finally:
            os._exit(0)

    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    threading.Thread(target=wait, name="stop", daemon=True).start()


def stop_with_parent(how: signal.Signals = signal.SIGKILL) -> None:
    """Call in the child, after any change of user. The parent must have started it from its main thread."""
    if sys.platform == "linux":
        _libc.prctl(PR_SET_PDEATHSIG, int(how))
