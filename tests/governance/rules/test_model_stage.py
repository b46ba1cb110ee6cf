from prompts_registry.models import Generation
from tests.governance.rules.steps import NEWS, done, give, rules_of, served
from tests.workflows.test_erasure import MARKER, erase, tables_holding

REWRITES = ["Monday it is.", "Invoice: see below.", "All fresh since today.", "Nobody in on Friday."]


def rewrite(player, subjects=(None,) * 4):
    for number, (final, subject) in enumerate(zip(REWRITES, subjects, strict=True)):
        give(
            player,
            actor=f"editor{number}",
            verdict="edited",
            draft=NEWS[number],
            final=final,
            subject=subject,
        )


def worded(acme):
    return [rule for rule in rules_of(acme) if rule["origin"] == "model"]


def test_a_bound_prompt_steers_the_model_whose_wording_is_only_a_candidate(acme, run_jobs, model_server):
    prompt = done(acme.admin.api.post("/prompts", name="Tone", stage="rule", text="Attend to formality."))
    done(acme.admin.api.post("/bindings", prompt=prompt["id"], level="instance"))
    habits = [{"text": "Write casually.", "edits": [1, 2, 3, 4]}, {"text": "Name the day.", "edits": [1]}]
    model_server.script("rule", {"rules": habits})
    rewrite(acme.bot)
    run_jobs()

    [call], [rule] = model_server.calls("rule"), worded(acme)
    assert "Attend to formality." in call.system
    assert (rule["text"], rule["status"], rule["support"]) == ("Write casually.", "candidate", 4)
    assert served(acme.bot) == []
    assert [ref["kind"] for ref in Generation.objects.get(stage="rule").output_refs] == ["rule"]


def test_an_answer_that_cites_an_edit_never_given_fails_and_is_retried(acme, run_jobs, model_server):
    answers = [{"rules": [{"text": "Write casually.", "edits": cited}]} for cited in ([1, 9], [1, 2])]
    model_server.script("rule", *answers)
    rewrite(acme.bot)
    run_jobs(failures=True)

    assert list(Generation.objects.order_by("id").values_list("status", flat=True)) == ["failed", "succeeded"]
    assert [rule["support"] for rule in worded(acme)] == [2]


def test_a_models_wording_goes_with_any_subject_that_it_had_read(acme, run_jobs, model_server):
    model_server.script("rule", {"rules": [{"text": f"Write like {MARKER}.", "edits": [1, 2]}]})
    rewrite(acme.bot, ["bob", "bob", "bob", "alice"])
    run_jobs()
    assert len(worded(acme)) == 1

    erase(acme.admin, "alice")
    run_jobs()
    assert tables_holding(MARKER) == []
