import logging
import pkgutil
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.postgres.fields import ArrayField
from django.db import DatabaseError, connection, models, transaction

from foundation.audit.log import first_broken_entry
from foundation.spaces.models import Space, SpaceRecord
from foundation.spaces.personal import personal_fields
from foundation.spaces.scope import is_erasure
from foundation.tenants.models import Record
from foundation.tenants.teams import set_sharing
from memory_core.threads.models import Message, Thread
from tests.governance.rules.steps import comment, done, only_rule
from tests.workflows import write_paths

MARKER = "zyxqwortle"
SUBJECT = f"{MARKER}-person"


def tables_holding(word):
    """Also under encryption, where the suite runs with a key."""
    decrypted = [
        model._meta.db_table
        for model in apps.get_models()
        if (names := [field.name for field in personal_fields(model)])
        and any(word.lower() in str(row).lower() for row in model._base_manager.values_list(*names))
    ]
    return sorted({*tables_showing(word), *decrypted})


def tables_showing(word):
    with connection.cursor() as cursor:
        found = []
        for table in connection.introspection.table_names():
            cursor.execute(
                f'SELECT 1 FROM "{table}" row WHERE row::text ILIKE ANY(%s) LIMIT 1',
                [[f"%{word}%", f"%{word.encode().hex()}%"]],
            )
            found += [table] * cursor.rowcount
        return found


def plant_everywhere(cast, run_jobs):
    for path in pkgutil.iter_modules(write_paths.__path__, f"{write_paths.__name__}."):
        import_module(path.name).plant(cast, SUBJECT, MARKER, run_jobs)
    run_jobs(timers=True, failures=True)


def erase(player, subject):
    response = player.api.post("/subjects/erase", subject=subject)
    assert response.status_code == 202, response.content
    return response.json()


def test_a_marker_planted_through_every_write_path_is_in_no_table_and_no_log(acme, run_jobs, caplog):
    caplog.set_level(logging.DEBUG)
    plant_everywhere(acme, run_jobs)
    assert {"threads_message", "spaces_space"} <= set(tables_holding(MARKER))

    receipt = erase(acme.admin, SUBJECT)
    run_jobs(timers=True)

    assert tables_holding(MARKER) == []
    assert not [
        record
        for record in caplog.records
        if record.name != "openai._base_client" and MARKER in record.getMessage()
    ]
    finished = acme.admin.api.get(f"/erasures/{receipt['id']}").json()
    assert finished["status"] == "done"
    assert finished["counts"]["messages"] >= 5
    assert first_broken_entry() is None


def test_every_text_column_is_personal_or_declared_not_to_be():
    undeclared = []
    for model in apps.get_models():
        if not issubclass(model, Record):
            continue
        personal = personal_fields(model)
        assert not personal or issubclass(model, SpaceRecord | Space), f"{model} belongs to no space"
        assert not (personal and hasattr(model, "history")), f"{model} keeps copies of personal text"
        for field in model._meta.concrete_fields:
            kind = field.base_field if isinstance(field, ArrayField) else field
            is_text = isinstance(kind, models.CharField | models.TextField | models.JSONField)
            if (
                is_text
                and not kind.choices
                and field not in personal
                and field.name not in model.not_personal
            ):
                undeclared.append(str(field))
    assert undeclared == []


def test_an_erased_subject_is_unreadable_before_any_job_has_run(acme):
    api = acme.bot.api
    api.say("alice", "I love sushi.")
    assert api.post("/search", subject="alice", query="sushi").json()["results"]

    assert erase(acme.bot, "alice")["status"] == "pending"

    assert api.post("/search", subject="alice", query="sushi").json()["results"] == []
    assert "sushi" not in api.get("/subjects/export", subject="alice").text
    assert not Message.objects.exists()


def test_erasing_one_subject_leaves_another_and_another_tenants_namesake(acme, rival, run_jobs):
    acme.bot.api.say("alice", "I love sushi.")
    acme.bot.api.say("bob", "I love ramen.")
    rival.bot.api.say("alice", "I love udon.")

    erase(acme.admin, "alice")
    run_jobs()

    assert "ramen" in acme.bot.api.get("/subjects/export", subject="bob").text
    assert "udon" in rival.bot.api.get("/subjects/export", subject="alice").text


def test_an_agent_erases_its_own_space_and_learns_that_others_hold_some(acme, run_jobs):
    acme.bot.api.say("alice", "I love sushi.")
    acme.teammate.api.say("alice", "I love ramen.")

    receipt = erase(acme.bot, "alice")
    run_jobs()

    assert receipt["held_by_other_agents"] is True
    assert [message.text for message in Message.objects.all()] == ["I love ramen."]
    assert acme.teammate.api.get(f"/erasures/{receipt['id']}").status_code == 404
    assert erase(acme.admin, "alice")["held_by_other_agents"] is False


def test_a_shared_profile_loses_an_erased_source_at_once_and_goes_with_the_last(acme, run_jobs):
    set_sharing(acme.admin.actor, acme.bot.agent.team, shares_memory=True)
    acme.bot.api.say(SUBJECT, "I love sushi.")
    acme.teammate.api.say(SUBJECT, "I love jazz.")
    run_jobs(timers=True)
    assert "sushi" in acme.teammate.api.get("/profile", subject=SUBJECT).text

    erase(acme.bot, SUBJECT)
    assert "sushi" not in acme.teammate.api.get("/profile", subject=SUBJECT).text
    run_jobs(timers=True)
    assert "jazz" in acme.teammate.api.get("/profile", subject=SUBJECT).text
    assert tables_holding("sushi") == []

    erase(acme.teammate, SUBJECT)
    run_jobs()
    assert tables_holding(MARKER) == []


def test_the_database_refuses_a_late_write_to_an_erased_space(acme):
    acme.bot.api.say("alice", "I love sushi.")
    space = Space.objects.get()
    erase(acme.bot, "alice")

    with pytest.raises(DatabaseError) as refusal, transaction.atomic():
        Thread.objects.create(space=space, name="late")

    assert is_erasure(refusal.value)


def test_what_is_said_after_an_erasure_is_kept_but_a_replayed_write_is_not(acme, run_jobs):
    api, before = acme.bot.api, {"thread": "t", "messages": [{"role": "user", "content": "I love sushi."}]}
    api.post("/messages", {"Idempotency-Key": "k"}, subject="alice", **before)
    erase(acme.bot, "alice")

    assert api.post("/messages", {"Idempotency-Key": "k"}, subject="alice", **before).status_code == 201
    api.say("alice", "I love ramen.")
    run_jobs()

    assert [message.text for message in Message.objects.all()] == ["I love ramen."]


@pytest.mark.parametrize("role", ["reviewer", "auditor"])
def test_reviewers_and_auditors_cannot_erase(acme, role):
    assert getattr(acme, role).api.post("/subjects/erase", subject="alice").status_code == 403
    for path, body in (("/agents/erase", {"agent": "bot"}), ("/tenant/erase", {"tenant": "acme"})):
        for player in (getattr(acme, role), acme.bot):
            assert player.api.post(path, **body).status_code == 403


def test_erasing_a_tenant_leaves_no_marker_and_a_tenant_that_still_works(acme, rival, run_jobs):
    plant_everywhere(acme, run_jobs)
    comment(acme.bot, f"Never say {MARKER}")
    rival.bot.api.say("alice", "I love udon.")
    run_jobs(failures=True)
    assert acme.admin.api.post("/tenant/erase", tenant="acme-corp").status_code == 400

    receipt = acme.admin.api.post("/tenant/erase", tenant="acme").json()
    assert (receipt["extent"], Space.objects.count()) == ("tenant", 0)
    run_jobs(timers=True)

    assert tables_holding(MARKER) == []
    assert "udon" in rival.bot.api.get("/subjects/export", subject="alice").text
    assert first_broken_entry() is None
    acme.bot.api.say("alice", "I love ramen.")
    assert "ramen" in str(done(acme.bot.api.post("/context", subject="alice", query="ramen")))


def test_erasing_an_agent_takes_its_votes_and_shared_words_and_leaves_its_teammates(acme, run_jobs):
    set_sharing(acme.admin.actor, acme.bot.agent.team, shares_memory=True)
    acme.bot.api.say("alice", "I love sushi.")
    acme.bot.api.say(SUBJECT, "I love tea.")
    acme.teammate.api.say("alice", "I love jazz.")
    comment(acme.bot, "Never use emojis")
    run_jobs(timers=True)
    assert only_rule(acme)["support"] == 4

    receipt = acme.admin.api.post("/agents/erase", agent="bot").json()
    run_jobs(timers=True)

    assert (receipt["extent"], receipt["held_by_other_agents"]) == ("agent", True)
    assert [tables_holding(word) for word in ("sushi", MARKER, "emojis")] == [[], [], []]
    assert "jazz" in acme.teammate.api.get("/profile", subject="alice").text
    assert acme.admin.api.post("/agents/erase", agent="nobody").status_code == 404


def test_nothing_crosses_between_subjects_or_tenants_of_like_names(acme, rival, run_jobs):
    acme.bot.api.say("alice", "I like dark mode.")
    askers = [(acme.bot, "bob"), (acme.bot, "Alice"), (acme.bot, "alice2"), (rival.bot, "alice")]
    for player, subject in askers:
        player.api.say(subject, "I like tea.")
    run_jobs(timers=True)

    def told(player, subject):
        found = [
            player.api.post(path, subject=subject, query="Which mode?") for path in ("/search", "/context")
        ]
        found += [
            player.api.get(path, subject=subject) for path in ("/topics", "/profile", "/subjects/export")
        ]
        assert {response.status_code for response in found} == {200}
        return ["dark" in response.text for response in found]

    assert all(told(acme.bot, "alice"))
    assert not any(any(told(*asker)) for asker in askers)
