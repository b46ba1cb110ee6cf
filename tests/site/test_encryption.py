"""One story, because each start of a real installation takes seconds."""

import subprocess

import psycopg

from foundation.encryption.rewriting import BATCH
from foundation.encryption.wrapping import VARIABLE, new_operator_key
from memwarden.site.stack.binaries import postgres_bin
from tests.site.test_backup import refused, succeeded

WORD = "zyxqwortle"
LINES = [f"Line {number} of {WORD}." for number in range(BATCH + 20)]
# Stops a rewrite in a table's second batch, for a command that runs with the setting.
STUMBLE = f"""
    ALTER TABLE threads_message
    ADD CHECK (position <> {BATCH + 10} OR current_setting('test.stumble', true) IS DISTINCT FROM 'on')
"""


def files_holding_the_word(server):
    tables = [file for file in server.data.rglob("base/*/*") if file.is_file()]
    assert tables
    return [file for file in tables if WORD.encode() in file.read_bytes()]


def test_a_plain_installation_is_encrypted_rotated_restored_and_decrypted_with_nothing_lost(stopped):
    server = stopped

    def with_key(*keys):
        server.environment[VARIABLE] = ",".join(keys)

    def found():
        with server.client(agent_key) as agent:
            hits = agent.post("/search", json={"subject": WORD, "query": f"Line 507 {WORD}"}).json()[
                "results"
            ]
            export = agent.get("/subjects/export", params={"subject": WORD}).json()
        return hits[0]["text"], [message["text"] for message in export["messages"]]

    server.start()
    agent_key = server.agent_key()
    with server.client(agent_key) as agent:
        for part in (LINES[:BATCH], LINES[BATCH:]):
            messages = [{"role": "user", "content": line} for line in part]
            body = {"subject": WORD, "thread": WORD, "messages": messages}
            agent.post("/messages", json=body).raise_for_status()
        agent.post("/documents", json={"source": WORD, "text": WORD}).raise_for_status()
    with psycopg.connect(server.database_dsn()) as session:
        session.execute(STUMBLE)
        session.execute("ANALYZE")
    first, second = succeeded(server.run("encryption", "new-key")).strip(), new_operator_key()
    with_key(first)
    assert "Stop Memwarden" in refused(server.run("encryption", "encrypt"))
    server.stop()
    assert files_holding_the_word(server)
    assert "run `memwarden encryption encrypt`" in refused(server.run("up", "--port", "0"))

    server.environment["PGOPTIONS"] = "-c test.stumble=on"
    assert server.run("encryption", "encrypt").returncode
    del server.environment["PGOPTIONS"]
    assert "run `memwarden encryption resume`" in refused(server.run("encryption", "status"))
    succeeded(server.run("encryption", "resume"))
    assert files_holding_the_word(server) == []

    server.start()
    assert found() == (LINES[507], LINES)
    succeeded(server.run("backup", "backup"))
    dump = subprocess.check_output([postgres_bin() / "pg_restore", "--file=-", server.folder / "backup"])
    assert (b"COPY public.threads_message" in dump, WORD.encode() in dump) == (True, False)
    with_key(second, first)
    succeeded(server.run("encryption", "rotate"))
    assert found() == (LINES[507], LINES)
    with_key()
    assert f"set {VARIABLE} to its key" in refused(server.run("worker"))
    with_key(first)
    assert "is not the key" in refused(server.run("web", "--port", "0"))
    server.stop()

    with_key(second)
    before = succeeded(server.run("encryption", "status"))
    succeeded(server.run("encryption", "rotate", "--data-key"))
    assert before != succeeded(server.run("encryption", "status"))
    assert "nothing has changed" in refused(server.run("restore", "backup", "--yes"))
    with_key(second, first)
    succeeded(server.run("restore", "backup", "--yes"))
    succeeded(server.run("encryption", "rotate", "--data-key"))
    with_key(second)
    succeeded(server.run("encryption", "decrypt", "--yes"))
    with_key()
    server.start()
    assert found() == (LINES[507], LINES)
