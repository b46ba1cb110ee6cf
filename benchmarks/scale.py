"""Large amounts of conversation, made from a small real one."""

import random
from collections.abc import Iterator

import psycopg
from psycopg import sql

from benchmarks.conversations import Subject
from foundation.text.sentences import sentence_spans

THREAD_LENGTH = 25


def recombined(subject: Subject, *, like: list[Subject], count: int) -> Iterator[list[dict[str, str]]]:
    """Threads of messages that are nearly all different: each joins the halves of two real ones."""
    choose = random.Random(count).choice
    halves = [_halves(message["content"]) for each in like for message in each["messages"]]
    for start in range(0, count, THREAD_LENGTH):
        models = (
            subject["messages"][n % len(subject["messages"])] for n in range(start, start + THREAD_LENGTH)
        )
        yield [
            {key: model[key] for key in ("role", "name", "created_at")}
            | {"content": f"{choose(halves)[0]} {choose(halves)[1]}"}
            for model in models
        ]


def _halves(text: str) -> tuple[str, str]:
    spans = sentence_spans(text)
    middle = spans[len(spans) // 2][0]
    return text[:middle].strip(), text[middle:]


def copy_subject(dsn: str, subject: str, copies: int) -> list[str]:
    """Copies a subject's rows in SQL, vectors included, since embedding a million messages takes an hour."""
    with psycopg.connect(dsn, autocommit=True) as connection:
        [(space_id,)] = connection.execute("SELECT id FROM spaces_space WHERE subject = %s", [subject])
        for table in ("spaces_space", "threads_thread", "threads_message", "search_passage"):
            columns = [c.name for c in connection.execute(f"SELECT * FROM {table} LIMIT 0").description]
            statement = sql.SQL(
                "INSERT INTO {table} ({columns}) WITH source AS MATERIALIZED"
                " (SELECT * FROM {table} WHERE {owner} = {space_id})"
                " SELECT {values} FROM generate_series(1, {copies}) AS copy,"
                " LATERAL (SELECT * FROM source WHERE copy > 0 OFFSET 0) AS source"
            ).format(
                table=sql.Identifier(table),
                columns=sql.SQL(", ").join(map(sql.Identifier, columns)),
                owner=sql.Identifier("id" if table == "spaces_space" else "space_id"),
                space_id=space_id,
                values=sql.SQL(", ").join(map(_copied, columns)),
                copies=copies,
            )
            connection.execute(statement)
    return [f"copy-{number}" for number in range(1, copies + 1)]


def _copied(column: str) -> sql.Composable:
    if column in ("id", "space_id", "thread_id"):
        # The copy's number replaces the head of the id's timestamp.
        return sql.SQL("overlay({}::text PLACING lpad(to_hex(copy), 5, '0') FROM 1)::uuid").format(
            sql.Identifier(column)
        )
    return sql.SQL("'copy-' || copy") if column == "subject" else sql.Identifier(column)
