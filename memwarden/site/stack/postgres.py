"""The embedded PostgreSQL server: one cluster in the data directory, reached by a private socket."""

import contextlib
import fcntl
import functools
import os
import pwd
import shutil
import signal
import stat
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import psycopg
from psycopg import sql

from memwarden.site import installation
from memwarden.site.installation import EMBEDDED_NAME, InstallationError
from memwarden.site.stack.binaries import postgres_bin
from memwarden.site.stack.lifetime import stop_with_parent
from memwarden.site.stack.supervisor import POLL_SECONDS, tell

LOCK_WAIT_SECONDS = 30
FAST_SHUTDOWN = signal.SIGINT
# Under root, the server's group, from a range that distributions leave unused. Other programs run as `nobody`
# too; without this group they can neither reach the socket nor look into the server's processes.
OWN_GROUP = 60937

SERVER_SETTINGS = {
    "listen_addresses": "",
    "port": "5432",
    "max_connections": "200",
    "shared_buffers": "128MB",
    "jit": "off",  # Compiling takes longer than any query here.
    "io_method": "sync",  # These two spare four idle processes.
    "max_logical_replication_workers": "0",
    "random_page_cost": "1.1",
    "timezone": "UTC",
    "log_timezone": "UTC",
    # An error's message can quote a value, and its detail and statement do; errors reach the client anyway.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
    "log_lock_waits": "off",
}


class EmbeddedPostgres:
    """Runs the server for as long as the `with` block lasts. Enter it on the main thread."""

    def __init__(self) -> None:
        self._bin = postgres_bin()
        self._cluster = installation.data_file("postgres")
        self._log = installation.data_file("postgres.log")
        # PostgreSQL refuses to run as root.
        self._account = pwd.getpwnam("nobody") if installation.is_root() else None
        self._server: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._server is not None:
            self._server.send_signal(FAST_SHUTDOWN)
            self._server.wait()
            with contextlib.suppress(OSError):
                installation.socket_dir().rmdir()

    def restart_if_dead(self) -> None:
        if self._server is not None and self._server.poll() is not None:
            tell("PostgreSQL stopped unexpectedly; starting it again.")
            # On a full disk it may fail for a while. Requests get 503 until a later try succeeds.
            with contextlib.suppress(InstallationError, OSError):
                self._start()

    def _start(self) -> None:
        with self._cluster_lock() as lock:
            if not self._cluster.exists():
                self._create_cluster(lock)
            sockets = installation.socket_dir()
            self._make_socket_dir(sockets)
            # No earlier server is alive, but its process id may since have gone to another program.
            (self._cluster / "postmaster.pid").unlink(missing_ok=True)
            (sockets / ".s.PGSQL.5432.lock").unlink(missing_ok=True)
            settings = SERVER_SETTINGS | {"unix_socket_directories": str(sockets)}
            options = [f"--{name}={value}" for name, value in settings.items()]
            self._server = self._spawn("postgres", self._cluster, options, lock)
        while self._server.poll() is None:
            with contextlib.suppress(psycopg.OperationalError):
                return _create_database()
            time.sleep(POLL_SECONDS)
        raise self._failure()

    @contextlib.contextmanager
    def _cluster_lock(self) -> Iterator[int]:
        """The server inherits this lock and keeps it until its last process is gone, however it ends."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        with installation.data_file("postgres.lock").open("w") as lock:
            while not _try_lock(lock.fileno()):
                if time.monotonic() > deadline:
                    raise InstallationError(
                        f"Another memwarden or manage.py command is using the database in "
                        f"{self._cluster.parent}: let it finish and try again."
                    )
                time.sleep(POLL_SECONDS)
            yield lock.fileno()

    def _create_cluster(self, lock: int) -> None:
        # Built aside and renamed, so that an interrupted first start leaves no half-made cluster.
        draft = self._cluster.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        if self._account:
            os.chown(draft, self._account.pw_uid, OWN_GROUP)
        options = ["--auth=trust", "--encoding=UTF8", "--locale=C", "--locale-provider=builtin"]
        options += ["--builtin-locale=C.UTF-8", f"--username={EMBEDDED_NAME}"]
        if self._spawn("initdb", draft, options, lock).wait():
            raise self._failure()
        draft.rename(self._cluster)

    def _spawn(self, program: str, cluster: Path, options: list[str], lock: int) -> subprocess.Popen[bytes]:
        account = self._account
        # The child enters its directory while still root and then names it through /proc, so the
        # directories above may stay closed to it.
        location = "/proc/self/cwd" if account else str(cluster)
        with self._log.open("ab") as log:
            try:
                return subprocess.Popen(
                    [self._bin / program, "-D", location, *options],
                    cwd=cluster,
                    env={"PATH": os.defpath, "LC_ALL": "C"},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[lock],
                    user=account.pw_uid if account else None,
                    group=OWN_GROUP if account else None,
                    extra_groups=[] if account else None,
                    process_group=0,  # Ctrl-C reaches only us, and we stop the database last.
                    preexec_fn=functools.partial(stop_with_parent, FAST_SHUTDOWN),
                )
            except OSError as error:
                raise InstallationError(
                    f"Cannot run {self._bin / program} ({error.strerror}): "
                    "it must lie in a directory that every user may read."
                ) from error

    def _make_socket_dir(self, path: Path) -> None:
        with contextlib.suppress(FileExistsError):
            path.mkdir(mode=0o700)
        found = path.lstat()
        for_others = 0o007 if self._account and found.st_gid == OWN_GROUP else 0o077
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & for_others:
            raise InstallationError(f"{path} is not a private directory of this user's: remove it.")
        if self._account:
            os.chown(path, 0, OWN_GROUP)
            path.chmod(0o770)

    def _failure(self) -> InstallationError:
        return InstallationError(f"PostgreSQL did not start; the end of {self._log} says why.")


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _create_database() -> None:
    with psycopg.connect(installation.database_dsn(), dbname="postgres", autocommit=True) as connection:
        if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [EMBEDDED_NAME]).rowcount:
            connection.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(EMBEDDED_NAME)))
