"""Readies a process to run the product. Call it before anything imports Django's models or NumPy."""

import contextlib
import os
from collections.abc import Iterator

import click
import django

from memwarden.site.stack import database

SETTINGS = "memwarden.site.settings"

LIBRARY_DEFAULTS = {
    # Requests and jobs already fill the cores; more threads for small matrices only slow them.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}


def set_up_django() -> None:
    for variable, value in LIBRARY_DEFAULTS.items():
        os.environ.setdefault(variable, value)
    # Not a default: the shell may hold the settings of another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = SETTINGS
    django.setup()


@contextlib.contextmanager
def installation_open(*, migrate: bool = True, unlock: bool = True) -> Iterator[None]:
    """For a short command: Django on an up-to-date database, and a refusal shown as its one sentence."""
    with database.running_database():
        set_up_django()
        from foundation.errors import Refusal
        from memwarden.site.stack import schema

        try:
            if migrate:
                schema.migrate()
            elif unlock:
                schema.unlock()
            yield
        except Refusal as refusal:
            raise click.ClickException(str(refusal)) from refusal
        finally:
            database.close_pool()
