"""Installs mem0 and LangGraph in an environment of their own, and runs `benchmarks.peers` there."""

import asyncio
import json
import os
import subprocess
import venv
from pathlib import Path

import psycopg
import rattler
from psycopg.conninfo import make_conninfo
from rattler.package_streaming import download_and_extract

from benchmarks.server import CHECKOUT

# mem0's keyword and entity search need this spaCy model, which PyPI does not carry.
SPACY_MODEL = "spacy-model-en_core_web_sm 3.8.*"


def install_peers(folder: Path) -> None:
    if (folder / "installed").exists():
        return
    venv.create(folder, with_pip=True)
    requirements = Path(__file__).with_name("peers.txt")
    subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", "-r", requirements], check=True)
    asyncio.run(_fetch_spacy_model(folder / "spacy-model"))
    (folder / "installed").touch()


async def _fetch_spacy_model(folder: Path) -> None:
    [[record, *_]] = await rattler.Gateway().query(
        ["conda-forge"], ["noarch"], [SPACY_MODEL], recursive=False
    )
    await download_and_extract(rattler.Client(), record.url, folder)


def run_peer(name: str, *, folder: Path, data: Path, dsn: str) -> dict[str, float]:
    """In a new database of the same PostgreSQL server."""
    database = name.replace("-", "_")
    with psycopg.connect(dsn, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {database}")
    own_dsn = make_conninfo(dsn, dbname=database)
    with psycopg.connect(own_dsn, autocommit=True) as connection:
        connection.execute("CREATE EXTENSION vector")
    finished = subprocess.run(
        [folder / "bin/python", "-m", "benchmarks.peers", name, data.resolve(), own_dsn],
        cwd=CHECKOUT,
        env=os.environ | {"PYTHONPATH": str(folder / "spacy-model/site-packages")},
        capture_output=True,
        text=True,
    )
    if finished.returncode:
        raise RuntimeError(f"{name} failed:\n{finished.stderr}")
    return json.loads(finished.stdout.splitlines()[-1])
