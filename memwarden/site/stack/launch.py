"""The long-running commands: everything at once, or one kind of process. Django must be set up."""

import contextlib
import gc
import os
from typing import NoReturn

import click
from django.urls import get_resolver

from memwarden.site import celery, installation
from memwarden.site.routing import web_application
from memwarden.site.stack import database, schema, web, welcome
from memwarden.site.stack.embedding_model import ModelDownload
from memwarden.site.stack.postgres import EmbeddedPostgres
from memwarden.site.stack.supervisor import Supervisor
from memwarden.workflows import reapplying


def run_everything(*, host: str, port: int, with_demo: bool) -> NoReturn:
    with contextlib.ExitStack() as running:
        running.enter_context(database.only_up())
        listener = web.Listener(host, port)
        postgres = EmbeddedPostgres() if installation.database_is_embedded() else None
        # Made after the download, which a signal ends at once, and before the server starts.
        supervisor = Supervisor()
        if postgres:
            running.enter_context(postgres)
        running.enter_context(supervisor)
        _start_web(supervisor, listener, with_demo=with_demo)
        _start_worker(supervisor, with_scheduler=True)
        supervisor.watch(also=postgres.restart_if_dead if postgres else None)


def run_web(*, host: str, port: int) -> NoReturn:
    listener = web.Listener(host, port)
    with Supervisor() as supervisor:
        _start_web(supervisor, listener, with_demo=False)
        supervisor.watch()


def run_worker() -> NoReturn:
    with Supervisor() as supervisor:
        _prepare(supervisor)
        _start_worker(supervisor, with_scheduler=False)
        click.echo("The worker is running.")
        supervisor.watch()


def run_scheduler() -> NoReturn:
    schema.migrate()
    click.echo("The scheduler is running.")
    celery.schedule(celery.Waker())


def _prepare(supervisor: Supervisor) -> None:
    model = ModelDownload(supervisor)
    get_resolver().url_patterns  # noqa: B018 - Imports the whole product once, for every child to share.
    gc.freeze()  # The collector's marks would otherwise copy those pages into each child.
    supervisor.run("migration", _ready_database)
    schema.unlock()  # Children inherit the data key, so one that restarts after a rotation still has it.
    model.wait_for_first_attempt()


def _ready_database() -> None:
    schema.migrate()
    reapplying.reapply_everywhere()  # The database may have been put back to before an erasure.


def _start_web(supervisor: Supervisor, listener: web.Listener, *, with_demo: bool) -> None:
    def greet() -> None:
        greeting = welcome.prepare(with_demo=with_demo)
        listener.open()
        click.echo(greeting.text(listener.url))

    processes = installation.whole_number("MEMWARDEN_WEB_PROCESSES", default=min(2, os.cpu_count() or 1))
    threads = installation.whole_number("MEMWARDEN_WEB_THREADS", default=4)
    _prepare(supervisor)
    supervisor.run("welcome", greet)
    application = web_application(threads=threads)
    for _ in range(processes):
        supervisor.start("web", lambda: web.serve(listener, application))


def _start_worker(supervisor: Supervisor, *, with_scheduler: bool) -> None:
    threads = installation.whole_number("MEMWARDEN_WORKER_THREADS", default=4)
    supervisor.start("worker", lambda: celery.work(threads=threads, with_scheduler=with_scheduler))
