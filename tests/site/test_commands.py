"""What the short commands tell someone who may have made a slip."""

import json
import re


def test_a_new_key_says_what_its_tenant_or_person_still_needs_for_the_console(stopped):
    create = ("key", "create", "--tenant")
    for_agent = stopped.run(*create, "acme", "--agent", "cook")
    for_newcomer = stopped.run(*create, "acme", "--user", "rita", "--role", "reviewer")
    for_admin = stopped.run(*create, "acme", "--user", "admin", "--role", "admin")

    assert re.fullmatch(r"\S+\n", for_agent.stdout)
    assert "memwarden key create --tenant acme --user admin --role admin" in for_agent.stderr
    assert "memwarden user password rita" in for_newcomer.stderr
    assert "memwarden" not in for_admin.stderr


def test_an_import_says_when_it_makes_an_agent_and_an_export_when_it_finds_nobody(stopped):
    (stopped.folder / "said.json").write_text(json.dumps([{"role": "user", "content": "I love tea."}]))
    importing = ("import", "said.json", "--tenant", "default", "--agent", "asistant", "--subject", "alice")
    first, second = stopped.run(*importing), stopped.run(*importing)
    known, unknown = (
        stopped.run("export", f"{subject}.json", "--tenant", "default", "--subject", subject).stdout
        for subject in ("alice", "alcie")
    )

    assert "Created the agent asistant in default." in first.stderr
    assert first.stdout == "Imported 1 message, 0 memories, 0 reviews; 0 there already.\n"
    assert "Created" not in second.stderr
    assert known == "Exported to alice.json.\n"
    assert "Nothing is known of this subject." in unknown
