import json
import os
import subprocess
import sys

from benchmarks.server import CHECKOUT

DRINKS = ("latte", "green tea", "拿铁", "绿茶")


def run_example(name, server, **keys):
    environment = os.environ | keys | {"MEMWARDEN_URL": server.url, "PYTHONPATH": str(CHECKOUT / "client")}
    script = [sys.executable, CHECKOUT / "examples" / name]
    return subprocess.check_output(script, env=environment, text=True, timeout=300).splitlines()


def name_every_drink_in_the_prompt(request):
    prompt = json.dumps(request.body["messages"], ensure_ascii=False)
    return ", ".join(drink for drink in DRINKS if drink in prompt)


def test_luna_remembers_each_customers_drink_and_nobody_elses(server, model, key, admin_token):
    model.always("chat", name_every_drink_in_the_prompt)

    printed = run_example("support_agent.py", server, MEMWARDEN_KEY=key, MEMWARDEN_ADMIN_TOKEN=admin_token)

    assert printed[9::2] == [f"  Luna: {drink}" for drink in DRINKS]
    assert "You are Luna." in model.last_chat.system


def test_editors_changes_become_a_rule_that_is_served_only_after_review(
    server, model, other_key, admin_token
):
    model.always("rule", {"rules": []})  # The rule comes from the edits themselves, not from the model.

    before, proposed, after, caught = run_example(
        "social_agent.py", server, MEMWARDEN_KEY=other_key, MEMWARDEN_REVIEWER_TOKEN=admin_token
    )

    assert before == "Served before review: no rules"
    assert "6 for, 0 against" in proposed
    assert "hashtag" in after
    assert caught.startswith("Caught before publishing")
