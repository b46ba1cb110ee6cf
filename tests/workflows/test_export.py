import io
import json
import tracemalloc

import orjson
import pytest

from foundation.audit.log import first_broken_entry
from foundation.errors import Conflict, Invalid
from foundation.tenants.current import use_tenant
from foundation.tenants.models import Membership, Tenant, User
from foundation.tenants.teams import set_sharing
from memory_core.search.models import Passage
from memory_core.threads.models import Message
from memwarden.workflows import ledger
from memwarden.workflows.export import exported_models, key_of
from memwarden.workflows.loading import exports
from tests.cast import Cast
from tests.governance.rules.steps import comment, done, live_rule, rules_of, served, step
from tests.memory_core.profiles.steps import bind_new, profile
from tests.workflows.test_erasure import MARKER, SUBJECT, erase, plant_everywhere, tables_holding


def load_export(file, **options):
    return exports.load_export(io.BytesIO(file), **options)


def exported(player, path="/tenant/export", **query):
    response = player.api.get(path, **query)
    assert response.status_code == 200
    return response.getvalue()


@pytest.fixture
def elsewhere(then_lost):
    """Runs `build(cast)` in a tenant that this database then knows nothing of."""

    def run(build):
        with then_lost():
            cast = Cast("source")
            with use_tenant(cast.tenant.id):
                return cast, build(cast)

    return run


def test_no_two_tables_share_a_key():
    assert len({key_of(model) for model in exported_models()}) == len(exported_models())


def test_a_tenant_loads_whole_and_serves_what_it_served(elsewhere, run_jobs):
    def build(cast):
        bind_new(cast, "l3", "Focus on tea")
        plant_everywhere(cast, run_jobs)
        live_rule(cast, "Never use emojis")
        cast.bot.api.say("bob", "I love ramen.")
        cast.bot.api.post("/context", subject="bob", query="Ramen?")
        erase(cast.admin, "bob")
        run_jobs(failures=True)
        return done(cast.bot.api.post("/context", subject=SUBJECT, query="Tea?")), exported(cast.admin)

    cast, (run, file) = elsewhere(build)

    assert load_export(file)["messages"] >= 15

    before, after = orjson.loads(file), orjson.loads(exported(cast.admin))
    assert [row["action"] for row in after["audit_log"][-2:]] == ["tenant.imported", "tenant.exported"]
    del after["audit_log"][-2:]
    after["jobs"] = [job for job in after["jobs"] if job["kind"] != "search.catch_up"]
    assert {key for key in before if before[key] != after[key]} == {"exported_at", "tenant"}
    assert done(cast.bot.api.get(f"/runs/{run['run_id']}"))["messages"] == run["messages"]
    assert served(cast.bot) == ["Never use emojis"]
    run_jobs(timers=True, failures=True)
    with use_tenant(cast.tenant.id):
        assert first_broken_entry() is None
        assert not Passage.objects.filter(embedder="").exists()
    with pytest.raises(Conflict):
        load_export(file, tenant="again")


def test_a_tenants_export_holds_no_other_tenant_no_password_and_is_for_admins(acme, rival):
    rival.bot.api.say("alice", "I love udon.")
    rival.admin.api.get("/status")
    file = exported(acme.admin).decode()
    assert [word for word in ("udon", "acme-corp", "md5$", acme.admin.api.key) if word in file] == []
    for player in (acme.bot, acme.reviewer, acme.auditor):
        assert player.api.get("/tenant/export").status_code == 403


def test_an_export_made_while_an_erasure_is_under_way_holds_none_of_its_words(elsewhere, run_jobs):
    def build(cast):
        plant_everywhere(cast, run_jobs)
        erase(cast.admin, SUBJECT)
        return exported(cast.admin)

    _, file = elsewhere(build)

    assert MARKER.encode() not in file
    assert load_export(file)["messages"] == 0


@pytest.mark.parametrize("query", [{}, {"path": "/subjects/export", "subject": SUBJECT}])
def test_an_older_export_does_not_bring_back_who_was_erased_since(elsewhere, run_jobs, query):
    def build(cast):
        set_sharing(cast.admin.actor, cast.bot.agent.team, shares_memory=True)
        cast.bot.api.say(SUBJECT, "I love sushi.")
        cast.teammate.api.say(SUBJECT, "I love jazz.")
        run_jobs(timers=True)
        file = exported(cast.admin, **query)
        erase(cast.bot, SUBJECT)
        return file

    load_export(elsewhere(build)[1], tenant="renamed")

    assert tables_holding("sushi") == []
    assert "threads_message" in tables_holding("jazz")


def test_a_subject_erased_here_by_name_stays_erased(acme, elsewhere):
    def build(cast):
        cast.bot.api.say("alice", "I love sushi.")
        return exported(cast.bot, "/subjects/export", subject="alice")

    _, file = elsewhere(build)
    erase(acme.admin, "alice")
    assert ledger.read()[0].space_ids == []

    assert load_export(file, tenant="acme")["spaces"] == 0


def test_a_subject_joins_another_tenant_with_every_layer_and_carries_on(acme, elsewhere, run_jobs):
    def build(cast):
        bind_new(cast, "l3", "Focus on tea")
        plant_everywhere(cast, run_jobs)
        return profile(cast.bot, SUBJECT), exported(cast.admin, "/subjects/export", subject=SUBJECT)

    _, (portrait, file) = elsewhere(build)

    load_export(file, tenant="acme")

    before = orjson.loads(file)
    after = orjson.loads(exported(acme.admin, "/subjects/export", subject=SUBJECT))
    for key in ("spaces", "threads", "messages", "summaries", "sources", "passages", "topics", "profiles"):
        assert before[key] == after[key] != []
    assert len(before["memories"]) == len(after["memories"])
    assert profile(acme.bot, SUBJECT)["text"] == portrait["text"]
    assert acme.admin.browser.get(f"/admin/generations/{portrait['generation_id']}/").status_code == 200
    acme.bot.api.say(SUBJECT, "I love ramen.", thread="jars")
    run_jobs(timers=True)
    assert "ramen" in acme.bot.api.get("/memories", subject=SUBJECT).text
    assert done(acme.bot.api.post("/search", subject=SUBJECT, query="jars"))["results"]
    assert served(acme.bot, SUBJECT) == []
    with pytest.raises(Conflict, match="already knows"):
        load_export(file, tenant="acme")


def test_a_subject_is_found_by_keyword_and_not_learned_twice_under_another_encryption_key(
    elsewhere, run_jobs, request
):
    def build(cast):
        cast.bot.api.say("alice", "I love zyxqwortle.")
        run_jobs(timers=True)
        return exported(cast.bot, "/subjects/export", subject="alice")

    _, file = elsewhere(build)
    request.getfixturevalue("encrypted")
    api = request.getfixturevalue("acme").bot.api

    load_export(file, tenant="acme")
    run_jobs(timers=True)

    assert done(api.post("/search", subject="alice", query="zyxqwortle", kinds=["message"]))["results"]
    api.say("alice", "I love zyxqwortle.", thread="later")
    run_jobs(timers=True)
    assert [each["evidence_count"] for each in done(api.get("/memories", subject="alice"))["results"]] == [2]


def test_a_namesake_here_does_not_inherit_a_loaded_membership(elsewhere):
    _, file = elsewhere(lambda cast: exported(cast.admin))
    User.objects.create(username="source-admin")

    load_export(file)

    member = Membership.across_tenants.get()
    assert (member.user.username, member.user.has_usable_password()) == ("source-admin@source", False)


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file[:-20],
        lambda file: b"[]",
        lambda file: b"",
        lambda file: file.replace(b'"text":"Hello."', b'"text":null'),
        lambda file: file + file,
        lambda file: file[:-2] + b', "messages": []}',
        lambda file: file[:-2] + b', "strands": []}',
        lambda file: file.replace(b'"format": 1', b'"format": 2'),
        lambda file: file.replace(b'"tokens":', b'"tokens":"many","was":'),
        lambda file: file.replace(b'"threads":', b'"strands":'),
        lambda file: file.replace(b"agent.created", b"agent.changed"),
    ],
)
def test_a_damaged_export_is_refused_and_leaves_nothing(elsewhere, damage):
    _, file = elsewhere(lambda cast: cast.bot.api.say("alice", "Hello.") and exported(cast.admin))
    with pytest.raises(Invalid):
        load_export(damage(file))
    assert not Tenant.objects.exists()


def test_a_large_export_streams(acme):
    acme.bot.api.say("alice", *(f"{number} " + "word " * 4000 for number in range(60)))
    response = acme.bot.api.get("/subjects/export", subject="alice")
    assert response.streaming
    assert len(orjson.loads(response.getvalue())["messages"]) == Message.objects.count() == 60


def test_a_subjects_rules_arrive_with_their_votes_and_wait_for_a_decision_here(acme, elsewhere, run_jobs):
    def build(cast):
        comment(cast.bot, "Always call me Al", subject="alice", actor="alice", actor_role="end_user")
        comment(cast.bot, "Never use emojis", subject="alice")
        run_jobs()
        for rule in rules_of(cast):
            done(step(cast.admin, done(step(cast.admin, rule, "approve")), "activate", percent=100))
        assert len(served(cast.bot, "alice")) == 2
        return rules_of(cast), exported(cast.admin, "/subjects/export", subject="alice")

    _, (before, file) = elsewhere(build)

    load_export(file, tenant="acme")
    run_jobs()

    after = {rule["text"]: rule for rule in rules_of(acme)}
    assert {rule["text"]: rule["support"] for rule in before} == {t: r["support"] for t, r in after.items()}
    assert ({rule["status"] for rule in after.values()}, served(acme.bot, "alice")) == ({"candidate"}, [])
    approved = done(step(acme.admin, after["Always call me Al"], "approve"))
    done(step(acme.admin, approved, "activate", percent=100))
    assert served(acme.bot, "alice") == ["Always call me Al"]


def test_an_older_export_of_a_subject_does_not_bring_back_what_was_forgotten(acme, elsewhere, run_jobs):
    def build(cast):
        cast.bot.api.say("alice", "I love sushi.")
        cast.bot.api.post("/context", subject="alice", query="I love sushi.")
        run_jobs(timers=True)
        file = exported(cast.bot, "/subjects/export", subject="alice")
        [memory] = done(cast.bot.api.get("/memories", subject="alice"))["results"]
        cast.bot.api.delete(f"/memories/{memory['id']}")
        return file

    assert load_export(elsewhere(build)[1], tenant="acme")["runs"] == 1
    run_jobs(timers=True)

    assert tables_holding("sushi") == []


def test_an_export_that_another_program_has_sorted_and_indented_loads_the_same(elsewhere):
    metadata = {"big": 2**63 + 1, "small": 0.1, "nested": [{"a": None}, []]}
    _, file = elsewhere(
        lambda cast: cast.bot.api.say("al", "你好", metadata=metadata) and exported(cast.admin)
    )

    load_export(json.dumps(json.loads(file), sort_keys=True, indent=2).encode())

    assert list(Message.across_tenants.values_list("text", "metadata")) == [("你好", metadata)]


def test_loading_holds_a_small_part_of_the_file_at_a_time(elsewhere, monkeypatch):
    def build(cast):
        cast.bot.api.say("alice", *(f"{number} " + "word " * 10_000 for number in range(100)), role="system")
        return exported(cast.admin)

    _, file = elsewhere(build)
    monkeypatch.setattr("memwarden.workflows.loading.rows.ROWS_AT_ONCE", 2)
    tracemalloc.start()
    try:
        assert load_export(file)["messages"] == 100
        assert tracemalloc.get_traced_memory()[1] < len(file) / 2
    finally:
        tracemalloc.stop()


def test_a_subjects_runs_rebuild_exactly_in_another_tenant_until_it_is_erased(acme, elsewhere, run_jobs):
    def build(cast):
        cast.bot.api.say("alice", "I love sushi.")
        live_rule(cast, "Never use emojis")
        run_jobs(timers=True)
        run = done(cast.bot.api.post("/context", subject="alice", query="Sushi?"))
        return run, exported(cast.bot, "/subjects/export", subject="alice")

    _, (run, file) = elsewhere(build)
    load_export(file, tenant="acme")
    path = f"/runs/{run['run_id']}"

    rebuilt = done(acme.bot.api.get(path))
    assert "emojis" in str(run["messages"])
    assert (rebuilt["messages"], rebuilt["redacted"]) == (run["messages"], False)
    assert served(acme.bot, "alice") == []
    done(acme.bot.api.post(f"{path}/outcome", output="Sushi it is."))
    assert acme.admin.browser.get(f"/admin{path}/").status_code == 200

    erase(acme.admin, "alice")
    assert "emojis" not in str(done(acme.bot.api.get(path)))
    run_jobs()
    assert tables_holding("emojis") == []


def test_a_huge_number_in_a_checkpoint_is_exported_and_loaded_as_it_was_given(acme, elsewhere):
    state, named = {"mass": 1.989e30, "most": 1e308, "id": 2**63 + 1}, {"subject": "alice", "thread": "t"}

    def build(cast):
        done(cast.bot.api.put("/threads/checkpoint", version=0, state=state, **named))
        assert exported(cast.admin)
        return exported(cast.bot, "/subjects/export", subject="alice")

    load_export(elsewhere(build)[1], tenant="acme")

    assert done(acme.bot.api.get("/threads/checkpoint", **named))["state"] == state
