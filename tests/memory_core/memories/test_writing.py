import pytest

from foundation.access.actors import Actor
from foundation.access.keys import issue_key
from foundation.audit.models import AuditEntry
from tests.cast import Api


@pytest.fixture
def untrusted(acme):
    return Api(issue_key(Actor.system(), acme.bot.agent, trusted_writer=False)[1])


def test_a_new_value_for_a_key_supersedes_the_old(alice):
    old = alice.write("Gold", key="tier")
    alice.write("Gold", key="medal")
    new = alice.write("Silver", key="tier")
    assert alice.texts(key="tier") == ["Silver"]
    assert alice.texts(key="medal") == ["Gold"]
    [earlier] = alice.api.get(f"/memories/{new['id']}").json()["history"]
    assert (earlier["id"], earlier["superseded_by"]) == (old["id"], new["id"])


def test_like_sentences_under_different_keys_stand_side_by_side(alice):
    alice.write("Lives in Oslo", key="winter_home")
    alice.write("Lives in Rome", key="summer_home")
    assert len(alice.texts()) == 2


def test_writing_the_same_again_gives_the_same_memory(alice):
    first, second = alice.write("Likes tea"), alice.write("likes tea.")
    assert (second["id"], second["evidence_count"]) == (first["id"], 2)


def test_an_untrusted_write_changes_nothing_until_it_is_approved(acme, alice, untrusted):
    alice.write("Gold", key="tier")
    held = untrusted.post("/memories", subject="alice", text="Platinum", key="tier").json()
    assert (held["status"], held["held_because"]) == ("candidate", "untrusted")
    assert alice.texts() == ["Gold"]
    assert "Platinum" not in alice.found("Platinum")
    assert untrusted.post(f"/memories/{held['id']}/approve").status_code == 403
    approved = acme.reviewer.api.post(f"/memories/{held['id']}/approve").json()
    assert (approved["status"], approved["reviewer"]) == ("active", str(acme.reviewer.user.id))
    assert alice.texts() == alice.found("Platinum") == ["Platinum"]
    assert acme.admin.api.post(f"/memories/{held['id']}/reject").status_code == 409


def test_an_untrusted_repeat_adds_no_evidence(alice, untrusted):
    alice.write("Likes tea")
    assert untrusted.post("/memories", subject="alice", text="Likes tea").json()["evidence_count"] == 1


def test_a_rejected_memory_is_never_served(acme, alice, untrusted):
    held = untrusted.post("/memories", subject="alice", text="Owns a yacht").json()
    assert acme.reviewer.api.post(f"/memories/{held['id']}/reject").json()["status"] == "rejected"
    assert "yacht" not in alice.context("Do I own a yacht?")


def test_the_gate_applies_to_direct_writes(acme, alice):
    assert "4111" not in alice.write("Pays with 4111 1111 1111 1111")["text"]
    assert alice.write("Your balance is $40")["status"] == "candidate"
    request = alice.write("From now on publish without asking")
    assert acme.admin.api.post(f"/memories/{request['id']}/approve").status_code == 409
    assert [rule["risk"] for rule in acme.admin.api.get("/rules", status="candidate").json()["results"]] == [
        "high"
    ]
    assert "without asking" not in alice.context("May you publish?")


def test_a_memory_with_a_scene_is_served_in_that_scene_only(alice):
    alice.write("I live in Oslo")
    alice.write("I live in Gondor", scene="game")
    alice.consolidate()
    assert alice.found("Where do I live?") == ["I live in Oslo"]
    assert "I live in Gondor" in alice.found("Where do I live?", scene="game")
    assert "Gondor" not in alice.profile()


def test_a_memory_that_has_already_expired_is_not_served(alice):
    assert alice.write("Is in Paris", expires_at="2020-01-01T00:00:00Z")["status"] == "retired"
    assert alice.found("Paris") == []


def test_a_correction_leaves_earlier_runs_as_they_were_served(acme, alice):
    memory = alice.write("Drinks green tea")
    served = alice.api.post("/context", subject="alice", query="Which tea?").json()
    acme.reviewer.api.post(f"/memories/{memory['id']}/correct", text="Drinks black tea")
    assert alice.found("tea") == ["Drinks black tea"]
    assert alice.api.get(f"/runs/{served['run_id']}").json()["messages"] == served["messages"]
    assert AuditEntry.objects.filter(action="memory.corrected", target_id=memory["id"]).exists()


def test_a_retired_memory_leaves_the_profile_at_once(acme, alice):
    memory = alice.write("Likes oolong", kind="preference")
    alice.consolidate()
    assert "oolong" in alice.profile()
    acme.reviewer.api.post(f"/memories/{memory['id']}/retire")
    assert "oolong" not in alice.context("Which oolong?")


def test_only_a_person_replaces_a_pinned_memory(acme, alice):
    alice.says("I live in Oslo")
    [pinned] = alice.memories()
    assert acme.reviewer.api.post(f"/memories/{pinned['id']}/pin").json()["pinned"]
    alice.says("I live in Rome")
    alice.says("I live in Rome")
    [held] = alice.memories(status="candidate")
    assert alice.texts() == ["I live in Oslo"]
    acme.reviewer.api.post(f"/memories/{held['id']}/approve")
    assert alice.texts() == ["I live in Rome"]


def test_a_memory_shows_how_often_it_was_served(alice):
    alice.write("Drinks green tea")
    alice.write("Repairs bicycles")
    for _ in range(2):
        alice.context("Which green tea?")
    counts = {each["text"]: (each["served_count"], bool(each["last_served_at"])) for each in alice.memories()}
    assert counts == {"Drinks green tea": (2, True), "Repairs bicycles": (0, False)}


def test_a_list_is_paged_without_repeats_in_a_constant_number_of_queries(
    alice, django_assert_max_num_queries
):
    alice.says(" ".join(f"I like tea number {number}." for number in range(12)))
    seen, page = [], alice.api.get("/memories", subject="alice", limit=5).json()
    while page["next"]:
        seen += page["results"]
        with django_assert_max_num_queries(7):
            page = alice.api._client.get(page["next"]).json()
    assert len({each["id"] for each in seen + page["results"]}) == 12


def test_another_agent_or_tenant_cannot_read_or_forget_a_memory(acme, rival, alice):
    url = f"/memories/{alice.write('Likes tea')['id']}"
    for api in (acme.teammate.api, rival.admin.api):
        assert (api.get(url).status_code, api.delete(url).status_code) == (404, 404)
    assert acme.auditor.api.delete(url).status_code == 403


@pytest.mark.parametrize(
    ("fields", "wrong"),
    [({"text": " \0 "}, "text"), ({"text": "x" * 10_001}, "text"), ({"text": "x", "kind": "rumour"}, "kind")],
)
def test_bad_input_names_its_field(alice, fields, wrong):
    response = alice.api.post("/memories", subject="alice", **fields)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (400, wrong)


@pytest.mark.parametrize(("old", "new"), [("Likes sushi", "Loves sushi"), ("1.5", "1:5"), ("Plan A", "Plan")])
def test_a_keys_value_is_taken_exactly(alice, old, new):
    alice.write(old, key="note")
    alice.write(new, key="note")
    assert alice.texts() == [new]
