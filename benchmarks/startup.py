"""How long `memwarden up --demo` takes to start, how much memory it holds, and what a request costs.

python -m benchmarks.startup
"""

import contextlib
import itertools
import multiprocessing
import os
import signal
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click
import httpx
import psutil

from benchmarks.server import Server
from memwarden.site.stack.lifetime import on_stop_signals

MEGABYTE = 1_000_000
CLIENTS = 16
SUBJECTS = 4
MESSAGES_PER_SUBJECT = 600
THINGS = ["garden", "bicycle", "invoice", "holiday", "piano", "recipe", "meeting", "sister", "novel", "flat"]
DOINGS = ["planned", "repaired", "forgot", "discussed", "paid for", "photographed"]


def seconds_of(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def memory(server: Server) -> str:
    """PSS counts a shared page once; summed RSS counts it again in every process that maps it."""
    usages = []
    for process in server.processes():
        with contextlib.suppress(psutil.NoSuchProcess):
            usages.append(process.memory_full_info())
    resident, summed = (sum(getattr(usage, kind) for usage in usages) / MEGABYTE for kind in ("pss", "rss"))
    return f"{resident:.0f} MB resident (PSS), {summed:.0f} MB summed RSS, {len(usages)} processes"


def cpu_seconds(server: Server) -> float:
    """Of every process so far, including those that have already ended."""
    return sum(sum(process.cpu_times()[:4]) for process in server.processes())


def fill(agent: httpx.Client, subject: str) -> None:
    events = zip(range(MESSAGES_PER_SUBJECT), itertools.cycle(itertools.product(DOINGS, THINGS)))
    messages = [{"role": "user", "content": f"On day {n} I {did} the {thing}."} for n, (did, thing) in events]
    for start in range(0, len(messages), 100):
        body = {"subject": subject, "thread": f"t{start}", "messages": messages[start : start + 100]}
        agent.post("/messages", json=body).raise_for_status()


def ask_for_contexts(url: str, key: str, subject: str, seconds: float) -> int:
    deadline = time.monotonic() + seconds
    with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=60) as agent:
        for answered in itertools.count():
            if time.monotonic() > deadline:
                break
            thing = THINGS[answered % len(THINGS)]
            query = f"What happened to the {thing} around day {answered}, case {os.getpid()}?"
            agent.post("/api/v1/context", json={"subject": subject, "query": query}).raise_for_status()
    return answered


def measure_under_load(server: Server, seconds: float) -> None:
    key = server.agent_key()
    subjects = [f"subject-{number}" for number in range(SUBJECTS)]
    with server.client(key) as agent:
        for subject in subjects:
            fill(agent, subject)
        server.wait_for_jobs(agent)
        probes = [seconds_of(lambda: agent.get(f"{server.url}/readyz")) for _ in range(500)]
    click.echo(f"GET /readyz     {statistics.median(probes) * 1000:.2f} ms median")
    with multiprocessing.Pool(CLIENTS) as clients:
        tasks = [(server.url, key, subjects[number % SUBJECTS], seconds) for number in range(CLIENTS)]
        answered = clients.starmap(ask_for_contexts, tasks)
    click.echo(f"POST /context   {sum(answered) / seconds:.0f} a second from {CLIENTS} clients")
    click.echo(f"After load      {memory(server)}")


@click.command()
@click.option("--starts", type=click.IntRange(1), default=5, show_default=True, help="Warm starts to time.")
@click.option("--seconds", type=click.FloatRange(1), default=10, show_default=True, help="Of load.")
@click.option("--set", "settings", type=(str, str), multiple=True, help="A variable for the server.")
def main(starts: int, seconds: float, settings: tuple[tuple[str, str], ...]) -> None:
    on_stop_signals(signal.default_int_handler)  # So that the server is stopped too.
    click.echo(f"Machine         {os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory(prefix="memwarden-") as folder:
        server = Server(Path(folder), environment=dict(settings))
        click.echo(f"First start     {seconds_of(lambda: server.start('--demo')):.1f} s")
        try:
            warm = []
            for _ in range(starts):
                server.stop()
                warm.append(seconds_of(lambda: server.start("--demo")))
            click.echo(f"Warm start      {statistics.median(warm):.1f} s median, {max(warm):.1f} s at worst")
            click.echo(f"CPU to start    {cpu_seconds(server):.1f} s, which other load hardly changes")
            click.echo(f"Once started    {memory(server)}")
            measure_under_load(server, seconds)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
