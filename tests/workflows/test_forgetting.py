import json
import pkgutil
from importlib import import_module

import pytest

from foundation.text.gaps import GAP
from memory_core.memories.models import Memory
from memwarden.workflows.importing.reading import read_batches
from memwarden.workflows.importing.uploads import start_import
from tests.governance.rules.steps import done
from tests.workflows import write_paths
from tests.workflows.test_erasure import tables_holding

SENTENCE = "Ida keeps zyxq bees here"


def forget(player, text, subject="alice"):
    memory = done(player.api.post("/memories", subject=subject, text=text))
    assert player.api.delete(f"/memories/{memory['id']}").status_code == 204


def answers(cast):
    """All that the API says of alice."""
    admin, about = cast.admin.api, {"subject": "alice", "agent": "bot"}
    found = [
        cast.bot.api.post(path, subject="alice", query="Whose bees?") for path in ("/search", "/context")
    ]
    found += [admin.get(path, **about) for path in ("/memories", "/topics", "/profile", "/subjects/export")]
    found += [admin.get(path) for path in ("/rules", "/generations", "/tenant/export")]
    found += [admin.get(f"/runs/{run['id']}") for run in done(admin.get("/runs"))["results"]]
    assert max(response.status_code for response in found) <= 404
    return " ".join(response.getvalue().decode() for response in found)


@pytest.mark.parametrize("path", [each.name for each in pkgutil.iter_modules(write_paths.__path__)])
def test_a_sentence_planted_through_any_write_path_is_in_no_table_and_no_answer_once_forgotten(
    acme, run_jobs, path
):
    import_module(f"{write_paths.__name__}.{path}").plant(acme, "alice", SENTENCE, run_jobs)
    run_jobs(timers=True, failures=True)
    assert tables_holding(SENTENCE)

    forget(acme.bot, SENTENCE)
    for holder in Memory.objects.exclude(space__agent=acme.bot.agent).values_list("space__agent__slug")[:1]:
        forget(acme.agent_named(holder[0]), SENTENCE)

    assert tables_holding(SENTENCE) == []
    assert SENTENCE.lower() not in answers(acme).lower()
    acme.bot.api.post("/subjects/consolidate", subject="alice", rebuild=True)
    run_jobs(timers=True, failures=True)
    assert tables_holding(SENTENCE) == []


def test_a_checkpoint_loses_the_sentence_keeps_the_rest_and_refuses_the_copy_that_the_agent_holds(acme):
    api, named = acme.bot.api, {"subject": "alice", "thread": "t"}
    state = {"notes": ["I LIKE  tea.", "I like tea towels"], "step": 3}
    done(api.put("/threads/checkpoint", version=0, state=state, **named))

    forget(acme.bot, "I like tea")

    assert api.put("/threads/checkpoint", version=1, state=state, **named).status_code == 409
    kept = done(api.get("/threads/checkpoint", **named))["state"]
    assert kept == {"notes": [f"{GAP}.", "I like tea towels"], "step": 3}


def test_chinese_is_found_where_json_has_escaped_it(acme):
    arguments = json.dumps({"note": "备注\n我对花生过敏。", "folder": "健康"})
    call = {"id": "c1", "type": "function", "function": {"name": "note", "arguments": arguments}}
    acme.bot.api.say("alice", None, role="assistant", tool_calls=[call])
    acme.bot.api.say("alice", arguments, role="tool", tool_call_id="c1")

    forget(acme.bot, "我对花生过敏")

    called, result = done(acme.bot.api.get("/subjects/export", subject="alice"))["messages"]
    assert json.loads(called["tool_calls"][0]["function"]["arguments"]) == {
        "note": f"备注\n{GAP}。",
        "folder": "健康",
    }
    assert "花生" not in json.loads(result["text"])["note"]


def test_an_upload_that_still_waits_loses_the_sentence_and_arrives_for_the_same_subject(acme, run_jobs):
    file = json.dumps([{"messages": [{"role": "user", "content": "Sam Smith, hello."}]}]).encode()
    start_import(acme.admin.actor, acme.bot.agent, read_batches(file, subject="Sam Smith"))

    forget(acme.bot, "Sam Smith", "Sam Smith")
    forget(acme.bot, "user", "Sam Smith")
    run_jobs()

    [message] = done(acme.bot.api.get("/subjects/export", subject="Sam Smith"))["messages"]
    assert message["text"] == f"{GAP}, hello."


def test_a_longer_memory_keeps_the_rest_and_other_subjects_keep_all(acme, run_jobs):
    for subject in ("alice", "bob"):
        done(acme.bot.api.post("/memories", subject=subject, text=f"Plays chess, and {SENTENCE}"))
    run_jobs(timers=True)

    forget(acme.bot, SENTENCE)
    run_jobs(timers=True)

    assert f"Plays chess, and {GAP}" in done(acme.bot.api.get("/profile", subject="alice"))["text"]
    assert done(acme.bot.api.post("/search", subject="alice", query="chess", kinds=["memory"]))["results"]
    assert SENTENCE in done(acme.bot.api.get("/profile", subject="bob"))["text"]
