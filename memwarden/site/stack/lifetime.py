"""Ties a child process's life to its parent's, so that even kill -9 leaves nothing behind."""

import ctypes
import signal
import sys

PR_SET_PDEATHSIG = 1
_libc = ctypes.CDLL(None)


def stop_with_parent(how: signal.Signals = signal.SIGKILL) -> None:
    """Call in the child, after any change of user. The parent must have started it from its main thread."""
    if sys.platform == "linux":
        _libc.prctl(PR_SET_PDEATHSIG, int(how))
