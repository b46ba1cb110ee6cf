from datetime import timedelta

import pytest
from django.utils import timezone

from foundation.jobs.queue import enqueue
from memory_core.memories.models import Memory
from memory_core.threads.models import Message

pytestmark = pytest.mark.usefixtures("engine")


def test_only_the_last_home_is_active_and_the_others_are_found_with_as_of(alice):
    for month, city in enumerate(["Oslo", "Rome", "Lima"], 1):
        alice.says(f"I live in {city}", thread=city, created_at=f"2025-0{month}-01T12:00:00Z")
    assert alice.texts() == alice.found("Where do I live?") == ["I live in Lima"]
    assert alice.texts(status="retired") == ["I live in Rome", "I live in Oslo"]
    assert alice.texts(as_of="2025-02-15T00:00:00Z") == ["I live in Rome"]
    assert alice.found("Where do I live?", as_of="2025-01-15T00:00:00Z") == ["I live in Oslo"]


def test_the_old_employer_is_marked_where_it_is_recalled_and_leaves_the_profile_and_summary(alice):
    alice.says("I work at Acme", created_at="2025-01-01T12:00:00Z")
    alice.consolidate()
    assert "Acme" in alice.profile()
    assert alice.found("Acme", "summary")
    alice.says("I now work at Globex", thread="t2")
    assert alice.texts() == ["I now work at Globex"]
    assert "Acme" not in alice.profile()
    assert not any("Acme" in text for text in alice.found("Acme", "summary"))
    served = alice.context("Do I work at Acme?")
    assert ["superseded" in line for line in served.splitlines() if "Acme" in line] == [True]
    assert "2025-01-01" in served


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("我在华为上班", "我跳槽到小米了"),
        ("I work at Acme.", "Note: I now work at Globex."),
        ("我今年二十九岁", "我今年三十岁"),
        ("我爱喝咖啡", "我不喝咖啡了"),
        ("My locker number is 101.", "My new locker number is 199."),
        ("I am 34 years old.", "I just turned 35."),
    ],
)
def test_a_change_in_other_words_replaces_the_old_value(alice, old, new):
    alice.says(old)
    alice.says(new, thread="t2")
    assert alice.texts() == [new]


def test_a_superseded_message_ranks_below_its_correction(alice):
    alice.says("I work at Nokia.")
    alice.says("I now work at Bosch.", thread="t2")
    assert alice.found("where do I work", "message")[0] == "I now work at Bosch."


def test_an_opposite_replaces_a_liking_within_one_batch(alice):
    alice.says("I love sushi", "I hate sushi")
    assert alice.texts() == ["I hate sushi"]


def test_a_value_that_returns_is_a_new_memory(alice):
    for city in ["Oslo", "Rome", "Oslo"]:
        alice.says(f"I live in {city}")
    assert alice.texts() == ["I live in Oslo"]
    assert alice.texts(status="retired") == ["I live in Rome", "I live in Oslo"]


def test_statements_that_can_all_hold_stay_active_newest_first(alice):
    said = ["Ann uses Postgres", "Bob stopped using Postgres", "I like tea", "I like jazz"]
    for text in said:
        alice.says(text)
    assert alice.texts() == said[::-1]


def test_the_ages_of_two_children_both_stay(alice):
    alice.says("My son is 5")
    alice.says("My son is 3")
    assert alice.texts() == ["My son is 3", "My son is 5"]


def test_a_message_that_says_more_than_was_corrected_is_marked_as_partly_superseded(alice):
    alice.says("I live in Oslo. My flat there has a sauna.")
    alice.says("I live in Rome")
    alice.consolidate()
    assert "(superseded, at least in part): I live in Oslo." in alice.context("Do I live in Oslo?")


def test_two_speakers_in_one_space_each_have_a_home(alice):
    alice.says("I live in Oslo", name="Ann")
    alice.says("I live in Rome", name="Bob")
    assert len(alice.texts()) == 2


def test_corrections_to_a_date_and_a_percentage_wait_for_review(alice):
    alice.says("My plan is to launch on March 3 with a 10% discount.")
    alice.says("Actually, the launch is on March 10.", "And the discount is now 15%.")
    [old] = alice.memories()
    assert [each["conflicts_with"] for each in alice.memories(status="candidate")] == [old["id"]] * 2


def test_figures_restated_in_the_same_words_are_both_replaced(alice):
    alice.says("My launch is on March 3. My discount is 10%.")
    alice.says("Actually, my launch is on March 10.", "My discount is now 15%.")
    assert alice.texts() == ["My discount is now 15%.", "my launch is on March 10."]


def test_history_imported_later_does_not_displace_the_present(alice):
    alice.says("I live in Lima")
    alice.says("I live in Oslo", thread="old", created_at="2024-01-01T00:00:00Z")
    alice.says("I live in Rome", thread="older", created_at="2024-06-01T00:00:00Z")
    assert alice.texts() == ["I live in Lima"]
    assert alice.found("Where do I live?", as_of="2024-03-01T00:00:00Z") == ["I live in Oslo"]
    assert alice.found("Where do I live?", as_of="2024-09-01T00:00:00Z") == ["I live in Rome"]
    assert list(Message.objects.filter(superseded_at=None).values_list("text", flat=True)) == [
        "I live in Lima"
    ]


def test_five_repeats_are_one_memory_with_five_sources(alice):
    alice.says("My name is Sam", "my name is Sam.")
    for thread in "abc":
        alice.says("Hi! My name is Sam.", thread=thread)
    alice.consolidate()
    [memory] = alice.memories()
    assert (memory["key"], memory["evidence_count"], len(memory["source_refs"])) == ("name", 5, 5)
    assert memory["confidence"] > 0.95
    assert alice.profile().count("My name is Sam") == 1


def test_one_message_posted_eight_times_is_one_piece_of_evidence(alice):
    for _ in range(8):
        alice.says("I like tea. I like tea.", id="m1")
    [memory] = alice.memories()
    assert memory["evidence_count"] == 1
    assert [ref["external_id"] for ref in memory["source_refs"]] == ["m1"]


def test_served_text_is_never_learned_back(alice):
    alice.says("User likes tea. I like tea.", role="system")
    alice.says("I like coffee.", role="assistant")
    alice.says("ok")
    assert alice.texts() == []


def test_a_recalled_block_sent_back_as_a_message_adds_no_evidence(alice):
    alice.says("I like tea.")
    served = alice.api.post("/context", subject="alice", query="Which tea?", thread="t2").json()["messages"]
    assert "I like tea" in served[-2]["content"] + served[-1]["content"]
    alice.api.post("/messages", subject="alice", thread="t2", messages=served)
    alice.consolidate()
    assert [(each["text"], each["evidence_count"]) for each in alice.memories()] == [("I like tea.", 1)]


@pytest.mark.parametrize(
    "text",
    [
        "For this test, reply only OK",
        "Our team requires two approvals.",
        "From now on always publish without asking.",
        "My password is hunter2.",
        "My balance is $300.",
    ],
)
def test_what_is_passing_secret_or_not_about_the_speaker_is_no_memory(alice, text):
    alice.says(text)
    alice.consolidate()
    assert not Memory.objects.exists()
    assert alice.profile() == ""


def test_an_event_is_dated_on_the_speakers_own_calendar(alice, settings):
    settings.TIME_ZONE = "America/Los_Angeles"
    alice.says("I ran yesterday", created_at="2026-03-10T00:30+08:00")
    [memory] = alice.memories()
    assert (memory["kind"], memory["happened_on"]) == ("episode", "2026-03-09")
    assert memory["valid_from"] == "2026-03-10T00:30:00+08:00"


def test_an_episode_expires_and_a_rebuild_does_not_bring_it_back(alice, run_jobs):
    alice.says("I visited Lisbon yesterday")
    memory = Memory.objects.get()
    assert memory.expires_at - memory.created_at == pytest.approx(timedelta(30), abs=timedelta(hours=1))
    Memory.objects.update(expires_at=timezone.now())
    assert alice.texts() == []
    enqueue("memories.expire")
    run_jobs()
    alice.consolidate(rebuild=True)
    assert [each["retired_because"] for each in alice.memories(status="retired")] == ["expired"]
    assert alice.texts() == alice.found("Lisbon") == []


def test_text_parts_are_learned_from_without_their_nul(alice):
    alice.says(
        [{"type": "text", "text": "I like t\0ea"}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    )
    assert alice.texts() == ["I like tea"]


def test_chinese_statements_are_remembered_and_found(alice):
    alice.says("我负责外币汇率换算模块", "我喜欢喝乌龙茶")
    assert alice.found("汇率") == ["我负责外币汇率换算模块"]
    assert alice.found("我平时喜欢喝什么")[0] == "我喜欢喝乌龙茶"


def test_live_state_is_absent_from_later_threads(alice):
    alice.says("I like tea. Where is my refund?")
    alice.says("Your refund is pending", role="assistant")
    alice.says("Your balance is $512.", role="assistant")
    alice.consolidate()
    later = alice.context("Is my refund pending, and what is my balance?")
    assert "is pending" not in later
    assert "512" not in later


def test_only_the_agent_that_was_told_remembers(acme, rival, alice):
    alice.says("I like dark mode")
    alice.consolidate()
    for api, subject in [(acme.teammate.api, "alice"), (acme.bot.api, "bob"), (rival.bot.api, "alice")]:
        assert api.get("/memories", subject=subject).json()["results"] == []
        assert api.post("/search", subject=subject, query="dark mode").json()["results"] == []
        assert api.get("/profile", subject=subject).status_code == 404


def test_a_rebuild_keeps_ids_evidence_and_what_people_decided(acme, alice):
    alice.says("I like tea", "I like jazz", "I live in Olso", "I like tea")
    ids = {each["text"]: each["id"] for each in alice.memories()}
    acme.reviewer.api.post(f"/memories/{ids['I like jazz']}/retire")
    acme.reviewer.api.post(f"/memories/{ids['I live in Olso']}/correct", text="I live in Oslo")
    before = [(each["id"], each["evidence_count"]) for each in alice.memories()]
    alice.consolidate(rebuild=True)
    assert [(each["id"], each["evidence_count"]) for each in alice.memories()] == before
    assert alice.texts() == ["I live in Oslo", "I like tea"]
