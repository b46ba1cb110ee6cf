"""Where this installation keeps its data and finds its servers. Knows no Django."""

import contextlib
import hashlib
import os
import secrets
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import click
import platformdirs
import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

EMBEDDED_NAME = "memwarden"  # Of the embedded server's role and database.
DATABASE_BROKER = "pgmq://installation"  # Not a host: the transport uses database_dsn().


class InstallationError(click.ClickException):
    """Something the operator must put right, said in one sentence."""


def is_root() -> bool:
    return os.geteuid() == 0


def data_dir() -> Path:
    if chosen := os.environ.get("MEMWARDEN_DATA"):
        return Path(chosen).expanduser().resolve()
    return Path("/var/lib/memwarden") if is_root() else platformdirs.user_data_path("memwarden")


def data_file(name: str) -> Path:
    """A path in the data directory, which is made, for its owner alone, if it is missing."""
    directory = data_dir()
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InstallationError(
            f"Cannot create the data directory {directory} ({error.strerror}): set MEMWARDEN_DATA to another."
        ) from error
    if not os.access(directory, os.W_OK | os.X_OK):
        raise InstallationError(f"Cannot write to the data directory {directory}: run as its owner.")
    return directory / name


def socket_dir() -> Path:
    """Apart from the data, because a socket's whole path must fit in about 100 bytes."""
    return Path("/tmp") / f"memwarden-{hashlib.sha256(bytes(data_dir())).hexdigest()[:16]}"


def database_is_embedded() -> bool:
    return not os.environ.get("MEMWARDEN_DATABASE_URL")


def database_dsn() -> str:
    """A libpq connection string, always in key=value form."""
    if database_is_embedded():
        return make_conninfo(host=str(socket_dir()), port=5432, user=EMBEDDED_NAME, dbname=EMBEDDED_NAME)
    try:
        return make_conninfo("", **conninfo_to_dict(os.environ["MEMWARDEN_DATABASE_URL"]))
    except psycopg.ProgrammingError:
        # libpq's own message quotes the string, password and all.
        raise InstallationError(
            "MEMWARDEN_DATABASE_URL is neither a postgresql:// URI nor a key=value connection string."
        ) from None


def broker_url() -> str:
    url = os.environ.get("MEMWARDEN_BROKER_URL") or DATABASE_BROKER
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:  # Its message may quote the password.
        raise InstallationError(
            "MEMWARDEN_BROKER_URL is not a URL: percent-encode any /, ?, # or [ in its password."
        ) from None
    if parts.scheme == "rediss" and "ssl_cert_reqs=" not in parts.query:  # kombu would trust any server.
        return f"{url}{'&' if parts.query else '?'}ssl_cert_reqs=required"
    return url


def secret_key() -> str:
    if chosen := os.environ.get("MEMWARDEN_SECRET_KEY"):
        return chosen
    path = data_file("secret-key")
    if not path.exists():
        # Linking a finished file lets exactly one of several first starts decide the key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):
                path.hardlink_to(draft.name)
    return path.read_text().strip()


def whole_number(variable: str, *, default: int) -> int:
    chosen = os.environ.get(variable) or str(default)
    if not chosen.isdecimal() or int(chosen) < 1:
        raise InstallationError(f"{variable} must be a whole number of 1 or more, not {chosen!r}.")
    return int(chosen)
