"""The same calls through REST, the Python client and MCP, for a subject of 600 messages and one of 6,000.

PYTHONPATH=client python -m benchmarks.interfaces DATA_FOLDER
"""

import argparse
import asyncio
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from statistics import median

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from memwarden_client import Memwarden

from benchmarks import scale
from benchmarks.conversations import print_table, read_subjects
from benchmarks.server import running_server
from benchmarks.timing import WARM_UP, Agent, milliseconds

SIZES = (600, 6_000)

Call = Callable[[dict[str, str]], object]


@contextmanager
def mcp_tools(url: str, key: str) -> Iterator[Callable[[str], Call]]:
    """The official client, on one connection."""

    async def serve(asked: asyncio.Queue, answered: asyncio.Queue) -> None:
        async with AsyncExitStack() as open_:
            http = await open_.enter_async_context(
                httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60)
            )
            client = await open_.enter_async_context(
                Client(streamable_http_client(f"{url}/mcp", http_client=http))
            )
            while call := await asked.get():
                await answered.put(await client.call_tool(*call))

    with asyncio.Runner() as runner:
        asked, answered = asyncio.Queue(), asyncio.Queue()
        serving = runner.get_loop().create_task(serve(asked, answered))

        def call(name: str, arguments: dict[str, str]) -> None:
            asked.put_nowait((name, arguments))
            result = runner.run(asyncio.wait_for(answered.get(), 60))
            if result.is_error:
                raise RuntimeError(result.content)

        yield lambda name: lambda arguments: call(name, arguments)
        asked.put_nowait(None)
        runner.get_loop().run_until_complete(serving)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    subjects = read_subjects(parser.parse_args().data, "locomo")
    queries = [item["query"] for item in subjects[0]["questions"]]
    with running_server() as server:
        key = server.agent_key()
        agent = Agent(server.url, key)
        for size in SIZES:
            for thread, messages in enumerate(scale.recombined(subjects[0], like=subjects, count=size)):
                agent.post("/messages", {"subject": str(size), "thread": str(thread), "messages": messages})
        with server.client(key) as client:
            server.wait_for_jobs(client, seconds=600)
        with Memwarden(server.url, key=key) as python, mcp_tools(server.url, key) as tool:
            calls: dict[str, Call] = {
                "Search: REST": lambda ask: agent.post("/search", ask),
                "Search: Python client": lambda ask: python.search(**ask),
                "Search: MCP": tool("search"),
                "Context: REST": lambda ask: agent.post("/context", ask),
                "Context: Python client": lambda ask: python.context(**ask),
                "Context: MCP": tool("get_context"),
            }

            def timed(call: Call, size: int) -> str:
                times = [milliseconds(call, {"subject": str(size), "query": query}) for query in queries]
                return f"{median(times[WARM_UP:]):.1f} ms"

            rows = [[name, *(timed(call, size) for size in SIZES)] for name, call in calls.items()]
    print_table(["Median", *(f"{size:,} messages" for size in SIZES)], rows)


if __name__ == "__main__":
    main()
