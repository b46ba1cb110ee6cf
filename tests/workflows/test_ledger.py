import pytest

from foundation.audit.log import first_broken_entry
from foundation.errors import Invalid
from foundation.spaces.scope import Subject
from memory_core.threads.models import Message
from memwarden.workflows import ledger
from memwarden.workflows.erasure import erase_all, erase_subject
from memwarden.workflows.reapplying import reapply_everywhere
from tests.workflows.test_erasure import erase, tables_holding


def texts():
    return sorted(Message.across_tenants.values_list("text", flat=True))


def test_an_erasure_that_the_database_lost_is_applied_again_under_its_receipt(acme, then_lost, run_jobs):
    acme.bot.api.say("alice", "I love sushi.")
    acme.bot.api.say("bob", "I love ramen.")
    with then_lost():
        receipt = erase(acme.bot, "alice")

    assert (reapply_everywhere(), reapply_everywhere()) == (1, 0)
    run_jobs()

    assert (tables_holding("sushi"), texts()) == ([], ["I love ramen."])
    assert acme.bot.api.get(f"/erasures/{receipt['id']}").json()["status"] == "done"
    assert first_broken_entry() is None


def test_what_was_said_after_an_erasure_survives_its_reapplying(acme, then_lost, run_jobs):
    admin = acme.admin.actor
    with then_lost():
        erase_subject(admin, Subject("alice"))
        erase_all(admin, None)
    acme.bot.api.say("alice", "I love ramen.")

    reapply_everywhere()
    run_jobs()

    assert texts() == ["I love ramen."]


def test_a_space_that_the_erasure_never_saw_is_found_by_its_names(acme, rival, then_lost, run_jobs):
    admin, agent = acme.admin.actor, acme.bot.agent
    with then_lost():
        erase_subject(admin, Subject("alice"), agent=agent)
    [entry] = ledger.read()
    for player, food in ((acme.bot, "sushi"), (acme.teammate, "ramen"), (rival.bot, "udon")):
        player.api.say("alice", food)
    acme.bot.api.say("Alice", "soba")
    ledger.path().unlink()
    ledger.append([entry.model_copy(update={"at": Message.across_tenants.latest("id").created_at})])

    reapply_everywhere()
    run_jobs()

    assert texts() == ["ramen", "soba", "udon"]


def test_the_ledger_still_holds_under_another_secret_key(acme, then_lost, run_jobs, settings):
    acme.bot.api.say("alice", "I love sushi.")
    admin = acme.admin.actor
    with then_lost():
        erase_all(admin, acme.bot.agent)
    settings.SECRET_KEY = "another"

    reapply_everywhere()
    run_jobs()

    assert texts() == []


def test_the_ledger_names_nobody_and_only_its_owner_reads_it(acme):
    acme.bot.api.say("alice", "Hello.")
    erase(acme.bot, "alice")
    assert [name for name in ("alice", "bot", "acme") if name in ledger.path().read_text()] == []
    assert ledger.path().stat().st_mode & 0o777 == 0o600


def test_an_erasure_that_cannot_reach_the_ledger_is_not_acknowledged(acme):
    acme.bot.api.say("alice", "I love sushi.")
    ledger.path().mkdir()
    try:
        with pytest.raises(IsADirectoryError):
            erase_subject(acme.bot.actor, Subject("alice"))
    finally:
        ledger.path().rmdir()
    assert Message.objects.exists()


@pytest.mark.parametrize("kept", [1, 40])
def test_a_line_cut_short_by_a_crash_costs_no_other_entry(acme, kept):
    first = erase(acme.bot, "alice")
    line = ledger.path().read_bytes()
    ledger.path().write_bytes(line + line[:kept])
    assert len(ledger.read()) == 1

    second = erase(acme.bot, "bob")

    assert [str(entry.id) for entry in ledger.read()] == [first["id"], second["id"]]


def test_a_whole_line_that_lost_only_its_end_in_a_copy_is_kept(acme):
    first = erase(acme.bot, "alice")
    ledger.path().write_bytes(ledger.path().read_bytes().rstrip())

    second = erase(acme.bot, "bob")

    assert [str(entry.id) for entry in ledger.read()] == [first["id"], second["id"]]


@pytest.mark.parametrize("content", ["{}\n", "some other file"])
def test_a_damaged_ledger_is_refused_rather_than_read_in_part(tmp_path, content):
    (other := tmp_path / "ledger").write_text(content)
    with pytest.raises(Invalid, match="Line 1"):
        ledger.adopt([other])


def test_another_machines_ledger_is_taken_in_once(acme, tmp_path):
    erase(acme.bot, "alice")
    (other := tmp_path / "ledger").write_bytes(ledger.path().read_bytes())
    ledger.path().unlink()
    erase(acme.bot, "bob")

    ledger.adopt([other, other])
    ledger.adopt([other])

    assert len(ledger.read()) == 2
