"""Finds PostgreSQL's programs, installing conda-forge's build on first use."""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import platformdirs

from memwarden.site.installation import InstallationError, is_root
from memwarden.site.stack.lifetime import stop_with_parent

MAJOR_VERSION = 18
PACKAGES = [f"postgresql={MAJOR_VERSION}", "pgvector>=0.8.1"]


def postgres_bin() -> Path:
    """The directory that holds `postgres` and `initdb`."""
    if chosen := os.environ.get("MEMWARDEN_POSTGRES_BIN"):
        if not Path(chosen, "initdb").is_file():
            raise InstallationError(f"MEMWARDEN_POSTGRES_BIN is {chosen}, which holds no initdb.")
        return Path(chosen).resolve()
    return conda_bin(
        f"postgresql-{MAJOR_VERSION}",
        PACKAGES,
        called="PostgreSQL",
        otherwise=", or set MEMWARDEN_POSTGRES_BIN or MEMWARDEN_DATABASE_URL to use your own",
    )


def conda_bin(folder: str, packages: list[str], *, called: str, otherwise: str = "") -> Path:
    """The directory of these packages' programs, in a folder of the cache."""
    prefix = _cache_dir() / folder
    if not (prefix / "installed").exists():
        click.echo(f"Downloading {called} from conda-forge, once…", err=True)
        failure = _download(prefix, packages)
        if not (prefix / "installed").exists():
            raise InstallationError(
                f"Could not download {called} ({failure}): check the network and try again{otherwise}."
            )
    return prefix / "bin"


def _cache_dir() -> Path:
    if chosen := os.environ.get("MEMWARDEN_CACHE"):
        return Path(chosen).expanduser().resolve()
    # Root's home is closed to the unprivileged user that runs root's database.
    return Path("/var/cache/memwarden") if is_root() else platformdirs.user_cache_path("memwarden")


def _download(prefix: Path, packages: list[str]) -> str:
    # In a process of its own: rattler leaves threads behind, and the caller goes on to fork.
    installer = subprocess.run(
        [sys.executable, "-m", __name__, prefix, *packages],
        stdout=subprocess.PIPE,
        text=True,
        umask=0o022,
        preexec_fn=stop_with_parent,
        check=False,
    )
    return installer.stdout.strip()


async def _install(prefix: Path, packages: list[str]) -> None:
    import rattler

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (prefix / "installed").exists():
            return
        shutil.rmtree(prefix, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=prefix.parent) as downloads:
            records = await rattler.solve(
                [os.environ.get("MEMWARDEN_CONDA_CHANNEL") or "conda-forge"],
                packages,
                gateway=rattler.Gateway(cache_dir=Path(downloads), show_progress=True),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            await rattler.install(records, prefix, cache_dir=Path(downloads))
        (prefix / "installed").touch()


if __name__ == "__main__":
    try:
        asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:  # rattler's errors share no base class.
        print(str(error).splitlines()[0].rstrip("."), flush=True)
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(0)
