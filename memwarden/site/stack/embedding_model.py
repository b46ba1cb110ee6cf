"""Fetches the embedding model without ever holding the product up for long."""

import multiprocessing
import time
from multiprocessing.synchronize import Event

import click

from foundation.text import embedder
from memwarden.site.stack.supervisor import Supervisor

PATIENCE_SECONDS = 60
FIRST_RETRY_SECONDS = 5
LONGEST_RETRY_SECONDS = 300
_MEANWHILE = "Search uses keywords only until it arrives, and then catches up."


class ModelDownload:
    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._tried = multiprocessing.get_context("fork").Event()
        supervisor.start("download", lambda: _download_until_done(self._tried), lasting=False)

    def wait_for_first_attempt(self) -> None:
        if not self._supervisor.wait_until(self._tried.is_set, seconds=PATIENCE_SECONDS):
            click.echo(f"The embedding model is still downloading. {_MEANWHILE}", err=True)


def _download_until_done(tried: Event) -> None:
    pause = FIRST_RETRY_SECONDS
    while True:
        try:
            embedder.download()
        except embedder.EmbedderUnavailable as error:
            if not tried.is_set():
                click.echo(f"{error} {_MEANWHILE}", err=True)
                tried.set()
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_RETRY_SECONDS)
        else:
            if tried.is_set():
                click.echo("The embedding model has arrived.", err=True)
            return tried.set()
