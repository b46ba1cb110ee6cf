"""One story, because each start of a real installation takes seconds."""

import httpx
import orjson
import psycopg

from tests.site.visitor import sign_in


def succeeded(finished):
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def refused(finished):
    assert finished.returncode == 1
    assert "Traceback" not in finished.stderr
    return finished.stderr


def said(server, name):
    succeeded(server.run("export", name, "--tenant", "acme"))
    messages = orjson.loads((server.folder / name).read_bytes())["messages"]
    return sorted(row["text"] for row in messages if row["text"])


def take_access_away(server, export, password):
    """As the admin does in the console: revokes the spare agent's key, and removes the auditor."""
    [spare] = [row["id"] for row in export["agents"] if row["slug"] == "spare"]
    [key] = [row["id"] for row in export["keys"] if row["agent_id"] == spare]
    [member] = [row["id"] for row in export["members"] if row["role"] == "auditor"]
    with httpx.Client(base_url=server.url, timeout=60) as browser:
        assert sign_in(browser, "ada", password)
        for path in (f"keys/{key}/revoke", f"members/{member}/remove"):
            form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
            assert browser.post(f"/admin/{path}/", data=form).status_code == 302


def test_backups_and_exports_come_back_without_whoever_was_erased_since(stopped, new_server):
    server = stopped
    server.start()
    key = server.agent_key()
    taken_away = [server.agent_key(agent="spare"), server.person_token(user="eve", role="auditor")]
    server.person_token()
    succeeded(server.run("user", "password", "ada", "--stdin", input="a long enough password\n"))
    with server.client(key) as agent:

        def say(subject, text):
            body = {"subject": subject, "thread": "t", "messages": [{"role": "user", "content": text}]}
            agent.post("/messages", json=body).raise_for_status()

        def erase(subject):
            agent.post("/subjects/erase", json={"subject": subject}).raise_for_status()

        say("alice", "I love sushi.")
        erase("alice")
        say("alice", "I love ramen.")
        say("bob", "I love udon.")
        document = agent.post("/documents", json={"source": "menu.md", "text": "We serve natto."}).json()
        say("dora", "I love natto.")
        for subject in ("bob", "dora"):
            agent.post("/subjects/consolidate", json={"subject": subject})
        server.wait_for_jobs(agent)
        succeeded(server.run("backup", "backup"))
        assert said(server, "export.json") == ["I love natto.", "I love ramen.", "I love udon."]

        before = orjson.loads((server.folder / "export.json").read_bytes())
        take_access_away(server, before, "a long enough password")
        [memory] = agent.get("/memories", params={"subject": "dora"}).json()["results"]
        agent.delete(f"/memories/{memory['id']}").raise_for_status()
        agent.delete(f"/documents/{document['id']}").raise_for_status()

        assert "udon" in agent.get("/profile", params={"subject": "bob"}).text
        erase("bob")
        for _ in range(20):  # A new connection each time, so that every web process answers.
            profile = agent.get("/profile", params={"subject": "bob"}, headers={"Connection": "close"})
            assert profile.status_code == 404
        say("carol", "I love soba.")
    assert "Stop Memwarden" in refused(server.run("restore", "backup", "--yes"))
    server.stop()

    backup = server.folder / "backup"
    assert backup.stat().st_mode & 0o777 == 0o600
    (server.folder / "cut").write_bytes(backup.read_bytes()[:-300])
    assert "nothing has changed" in refused(server.run("restore", "cut", "--yes"))
    assert "not a backup" in refused(server.run("restore", "export.json", "--yes"))
    assert said(server, "unchanged.json") == ["I love ramen.", "I love soba.", "[forgotten]."]

    assert "applied again: 6" in succeeded(server.run("restore", "backup", input="y\n"))
    assert said(server, "restored.json") == ["I love ramen.", "[forgotten]."]
    assert "natto" not in (server.folder / "restored.json").read_text()

    ledger, export = str(server.data / "erasures.jsonl"), str(server.folder / "export.json")
    other = new_server("other")
    assert "no ledger" in refused(other.run("restore", str(backup)))
    assert "2 messages" in succeeded(other.run("load", export, "--ledger", ledger))
    assert said(other, "loaded.json") == ["I love ramen.", "[forgotten]."]
    assert "natto" not in (other.folder / "loaded.json").read_text()
    succeeded(other.run("erase", "--tenant", "acme", "--agent", "assistant", input="y\n"))
    assert said(other, "erased.json") == []
    assert "ok      acme" in succeeded(other.run("audit", "verify"))

    server.start()
    for secret in taken_away:
        with server.client(secret) as former:
            assert former.get("/status").status_code == 401
    with server.client(key) as agent:
        long = [{"role": "system", "content": "word " * 20_000}] * 12
        agent.post("/messages", json={"subject": "alice", "thread": "t", "messages": long}).raise_for_status()
        streamed = agent.get("/subjects/export", params={"subject": "alice"})
        assert (streamed.headers["Transfer-Encoding"], len(streamed.json()["messages"])) == ("chunked", 13)
    with psycopg.connect(server.database_dsn()) as superuser:
        superuser.execute("SET session_replication_role = replica")
        superuser.execute("UPDATE audit_auditentry SET role = 'admin' WHERE number = 2")
    verified = server.run("audit", "verify", "--tenant", "acme")
    assert (verified.returncode, "at entry 2 " in verified.stdout) == (1, True)
