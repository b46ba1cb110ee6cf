"""The listening socket and the web processes that share it."""

import contextlib
import errno
import socket
import threading
import time
from collections.abc import Iterator
from typing import NoReturn

import uvicorn
from django.db import Error, close_old_connections
from starlette.types import ASGIApp

from foundation.text.embedder import EmbedderUnavailable, current_embedder
from memory_core.search import cache
from memwarden.site.celery import Waker
from memwarden.site.installation import InstallationError
from memwarden.site.stack.supervisor import GRACE_SECONDS

BACKLOG = 2048
# Longer than clients and load balancers keep an idle connection, so that they are the ones to close it.
KEEP_ALIVE_SECONDS = 75
CACHE_SWEEP_SECONDS = 10


class Listener:
    """Binds at once, to fail early on a busy port, but refuses connections until `open()`."""

    def __init__(self, host: str, port: int) -> None:
        self._host, self._port = host, port
        self.socket = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with self._explained():
            self.socket.bind((host, port))

    def open(self) -> None:
        with self._explained():
            self.socket.listen(BACKLOG)

    @property
    def url(self) -> str:
        host = f"[{self._host}]" if ":" in self._host else self._host
        return f"http://{host}:{self.socket.getsockname()[1]}"

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.socket.close()
            if error.errno == errno.EADDRINUSE:
                raise InstallationError(
                    f"Port {self._port} is already in use: choose another with --port."
                ) from None
            raise InstallationError(
                f"Cannot listen on {self._host}:{self._port} ({error.strerror})."
            ) from None


def _free_unwanted_copies() -> NoReturn:
    while True:
        time.sleep(CACHE_SWEEP_SECONDS)
        with contextlib.suppress(Error):  # The database may be restarting.
            cache.drop_unwanted()
        close_old_connections()


def serve(listener: Listener, application: ASGIApp) -> None:
    Waker()
    threading.Thread(target=_free_unwanted_copies, name="search-cache", daemon=True).start()
    with contextlib.suppress(EmbedderUnavailable):
        current_embedder()  # Loaded now, so that no request waits for it.
    config = uvicorn.Config(
        application,
        loop="uvloop",
        http="httptools",
        ws="none",
        lifespan="off",
        backlog=BACKLOG,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=GRACE_SECONDS - 1,
        server_header=False,
        access_log=False,  # Query strings hold subjects' ids.
        log_config=None,
        log_level="warning",
    )
    uvicorn.Server(config).run(sockets=[listener.socket])
