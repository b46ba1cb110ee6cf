from django.utils import timezone

from foundation.jobs.models import Job
from foundation.jobs.queue import KINDS, enqueue
from foundation.spaces.models import Space
from governance.runs.models import Run
from memory_core.search.models import Passage
from memory_core.threads.models import Message
from memwarden.workflows.models import Erasure
from memwarden.workflows.orphans import scan
from tests.workflows.test_erasure import MARKER, erase, plant_everywhere, tables_holding


def test_a_sound_tenant_loses_nothing_to_the_scan(acme, run_jobs):
    plant_everywhere(acme, run_jobs)
    before = tables_holding(MARKER), Passage.objects.count()
    assert KINDS["scan_for_orphans"].every

    enqueue("scan_for_orphans")
    run_jobs(failures=True)

    assert (tables_holding(MARKER), Passage.objects.count()) == before
    assert not Erasure.objects.exists()


def test_rows_of_a_purged_or_missing_space_are_removed_with_a_receipt(acme):
    for subject in ("alice", "bob", "carol"):
        acme.bot.api.say(subject, f"I am {subject}ish.")
    acme.bot.api.post("/context", subject="alice", query="Am I aliceish?")
    Space.objects.filter(subject="alice").update(erased_at=timezone.now(), purged_at=timezone.now())
    Space.objects.filter(subject="bob").delete()

    scan()
    scan()

    receipt = Erasure.objects.get()
    assert (receipt.extent, receipt.counts["messages"], Run.objects.get().query) == ("orphans", 2, "")
    assert [message.text for message in Message.objects.all()] == ["I am carolish."]


def test_an_erasure_whose_job_was_lost_is_finished(acme):
    acme.bot.api.say("alice", "I love sushi.")
    erase(acme.bot, "alice")
    Job.objects.all().delete()
    scan()
    assert tables_holding("sushi") == []


def test_a_search_entry_without_its_item_is_removed(acme):
    acme.bot.api.say("alice", "I love sushi.", "I love ramen.")
    next(message for message in Message.objects.all() if "sushi" in message.text).delete()
    scan()
    assert Passage.objects.get().id == Message.objects.get().id
