"""Speed beside mem0 and LangGraph's PostgresStore, in one run, printed as a Markdown table.

python -m benchmarks.speed DATA_FOLDER [--rows peers clients storage crowd large] [--peers FOLDER]
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import psycopg

from benchmarks import scale
from benchmarks.conversations import print_table, read_subjects, rotating_questions, threads_of
from benchmarks.peer_environment import install_peers, run_peer
from benchmarks.server import Server, running_server
from benchmarks.timing import Agent, latencies, milliseconds, p95, throughput
from memwarden.site.environment import set_up_django

# The crowd comes before the large subjects, so that it is compared with a small database.
GROUPS = ("peers", "clients", "storage", "crowd", "large")
CLIENTS = 16
SIZES = (600, 6_000, 100_000)
CROWD = 1_000_000
SIZES_OF_SUBJECTS_TABLES = """
    SELECT relname, pg_total_relation_size(attrelid) FROM pg_attribute JOIN pg_class ON attrelid = oid
    WHERE attname = 'space_id' AND relkind = 'r' AND reltuples > 0
"""

Row = list[str]


def against(name: str, ours: float, theirs: float, unit: str, *, most: float = 0, least: float = 0) -> Row:
    ratio = ours / theirs
    met = ratio <= most if most else ratio >= least
    target = f"≤ {most} ×" if most else f"≥ {least} ×"
    digits = 2 if unit == "ms" else 0
    figures = (f"{figure:,.{digits}f} {unit}" for figure in (ours, theirs))
    return [name, *figures, f"{ratio:.2f} ×", f"{target}, {'met' if met else 'missed'}"]


def alone(name: str, figure: str) -> Row:
    return [name, figure, "", "", ""]


class Benchmark:
    """Each group of rows works on the database that the ones before it have left."""

    def __init__(self, server: Server, data: Path, peer_folder: Path) -> None:
        self.server, self.data, self.peer_folder = server, data, peer_folder
        self.agent, self.dsn = Agent(server.url, server.agent_key()), server.database_dsn()
        self.subjects = read_subjects(data, "locomo")
        self.asks = [
            {"subject": name, "query": item["query"]} for name, item in rotating_questions(self.subjects)
        ]
        self.messages = sum(len(subject["messages"]) for subject in self.subjects)
        started = time.perf_counter()
        for subject in self.subjects:
            for thread, messages in threads_of(subject).items():
                self.agent.post(
                    "/messages", {"subject": subject["subject"], "thread": thread, "messages": messages}
                )
        self.acknowledged = self.messages / (time.perf_counter() - started)
        self.wait_until_embedded()
        self.embedded = self.messages / (time.perf_counter() - started)
        self.settle()
        self.settled = self.messages / (time.perf_counter() - started)
        os.environ["MEMWARDEN_DATA"] = str(server.data)
        os.environ["MEMWARDEN_DATABASE_URL"] = self.dsn
        set_up_django()

    def wait_until_embedded(self) -> None:
        waiting = "SELECT 1 FROM search_passage WHERE embedder = '' AND kind = 'message' LIMIT 1"
        with psycopg.connect(self.dsn, autocommit=True) as connection:
            while connection.execute(waiting).fetchone():
                time.sleep(0.05)

    def settle(self) -> None:
        with self.server.client(self.agent.key) as client:
            self.server.wait_for_jobs(client, seconds=3600)
        with psycopg.connect(self.dsn, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")
            connection.execute("CHECKPOINT")

    def peers(self) -> Iterator[Row]:
        from benchmarks.in_process import search_ms

        warm, cold = (search_ms(self.agent.key, self.asks, cold=cold) for cold in (False, True))
        search, context = (median(latencies(self.agent, path, self.asks)) for path in ("/search", "/context"))
        mem0, bare, graph = (
            run_peer(name, folder=self.peer_folder, data=self.data, dsn=self.dsn)
            for name in ("mem0", "mem0-without-spacy", "langgraph")
        )
        yield against("Search in process; LangGraph", warm, graph["search_ms"], "ms", most=0.5)
        yield alone("The same, the subject dropped from memory before each", f"{cold:.2f} ms")
        yield against("`POST /search`; mem0 in process", search, mem0["search_ms"], "ms", most=0.25)
        yield against("`POST /context`; mem0 in process", context, mem0["search_ms"], "ms", most=0.33)
        yield against(
            "Ingest until acknowledged; LangGraph", self.acknowledged, graph["rate"], "/s", least=10
        )
        yield against("Ingest until embedded; LangGraph", self.embedded, graph["rate"], "/s", least=2)
        for name, peer in (("mem0", mem0), ("mem0 without spaCy", bare), ("LangGraph", graph)):
            figures = f"{peer['search_ms']:.2f} ms, {peer['rate']:.0f} /s, {peer['recall']:.2f}"
            yield [f"{name}: search, ingest, locomo recall@10", "", figures, "", ""]

    def clients(self) -> Iterator[Row]:
        for path in ("/search", "/context"):
            rate = throughput(self.agent, path, self.asks * 2, CLIENTS)
            yield alone(f"`POST {path}` from {CLIENTS} clients", f"{rate:,.0f} /s")

    def storage(self) -> Iterator[Row]:
        latencies(self.agent, "/context", self.asks)
        with psycopg.connect(self.dsn, autocommit=True) as connection:
            connection.execute("VACUUM (FULL, ANALYZE)")
            sizes = dict(connection.execute(SIZES_OF_SUBJECTS_TABLES).fetchall())
            [(runs,)] = connection.execute("SELECT count(*) FROM runs_run")
        of_runs = sizes.pop("runs_run")
        yield alone("Ingest until every job is done", f"{self.settled:,.0f} /s")
        yield alone(
            "Stored per message, with all derived from it",
            f"{sum(sizes.values()) / self.messages:,.0f} bytes",
        )
        yield alone("Stored per run, with indexes", f"{of_runs / runs:,.0f} bytes")

    def large(self) -> Iterator[Row]:
        from benchmarks.in_process import share_of_exact_top_ten

        idle = p95(latencies(self.agent, "/context", self.asks))
        with ThreadPoolExecutor(1) as background:
            importing, busy = background.submit(self.import_large_subjects), []
            while not importing.done() and len(busy) < 3000:
                busy += latencies(self.agent, "/context", self.asks[:200])
            importing.result()
        yield against("`/context` p95 during a bulk import; idle", p95(busy), idle, "ms", most=3)
        embedding = p95(latencies(self.agent, "/context", self.asks))
        yield against("The same while the import is being embedded; idle", embedding, idle, "ms", most=3)
        self.settle()
        queries = list(dict.fromkeys(item["query"] for item in self.subjects[0]["questions"]))
        agent = self.agent.another()
        asks = [[{"subject": f"size-{size}", "query": query} for size in SIZES] for query in queries]
        times = [[milliseconds(agent.post, "/context", ask) for ask in each_size] for each_size in asks]
        small, *larger = zip(*times, strict=True)
        for size, taken, most in zip(SIZES[1:], larger, (2, 8), strict=True):
            name = f"`/context`, a subject of {size:,} messages; of {SIZES[0]}"
            yield against(name, median(taken), median(small), "ms", most=most)
            yield alone("Its slowest request, which reads it into memory", f"{max(taken):,.0f} ms")
            share = share_of_exact_top_ten(self.agent.key, f"size-{size}", queries[:40])
            yield [
                "Its share of the exact top ten",
                f"{share:.1%}",
                "",
                "",
                f"≥ 95%, {'met' if share >= 0.95 else 'missed'}",
            ]
        small, largest = (
            median(self.context_after_a_turn(f"size-{size}", query) for query in queries[:40])
            for size in (SIZES[0], SIZES[-1])
        )
        yield against("The same straight after a new message; of 600", largest, small, "ms", most=8)

    def context_after_a_turn(self, subject: str, query: str) -> float:
        agent, about = self.agent.another(), {"subject": subject, "thread": "today"}
        taken = milliseconds(agent.post, "/context", about | {"query": query})
        agent.post("/messages", about | {"messages": [{"role": "user", "content": query}]})
        return taken

    def import_large_subjects(self) -> None:
        agent = self.agent.another()
        for size in SIZES:
            for number, messages in enumerate(
                scale.recombined(self.subjects[0], like=self.subjects, count=size)
            ):
                agent.post(
                    "/messages", {"subject": f"size-{size}", "thread": str(number), "messages": messages}
                )

    def crowd(self) -> Iterator[Row]:
        before = median(latencies(self.agent, "/context", self.asks))
        model = self.subjects[1]
        copies = scale.copy_subject(self.dsn, model["subject"], -(-CROWD // len(model["messages"])))
        self.settle()
        after = median(latencies(self.agent, "/context", self.asks))
        yield against(f"`/context` beside {CROWD:,} other messages; before", after, before, "ms", most=1.3)
        first_asks = [
            {"subject": name, "query": item["query"]}
            for name, item in zip(copies, model["questions"], strict=False)
        ]
        cold = median(latencies(self.agent, "/context", first_asks))
        yield alone("The same, each for a subject not yet in memory", f"{cold:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--peers", type=Path, help="a folder that keeps the peers' environment between runs")
    arguments = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        peer_folder = (arguments.peers or Path(scratch)).resolve()
        if "peers" in arguments.rows:
            install_peers(peer_folder)
        with running_server() as server:
            benchmark = Benchmark(server, arguments.data, peer_folder)
            for group in (group for group in GROUPS if group in arguments.rows):
                for row in getattr(benchmark, group)():
                    print(time.strftime("%X"), *row, file=sys.stderr)
                    rows.append(row)
    print_table(["Measure; compared with", "Memwarden", "Compared", "Ratio", "Target"], rows)


if __name__ == "__main__":
    main()
