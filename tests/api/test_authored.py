import pytest


def test_an_agent_reads_its_live_persona_and_policy_but_no_draft(acme):
    acme.admin.api.post("/persona/versions", agent=acme.bot.agent.slug, document={"name": "Luna"})
    persona, policy = acme.bot.api.get("/persona").json(), acme.bot.api.get("/policy").json()
    assert (persona["version"], persona["document"]["name"]) == (1, "")
    assert (policy["version"], policy["team_version"], policy["document"]["rules"]["min_score"]) == (
        1,
        None,
        0.66,
    )
    assert acme.bot.api.get("/persona/versions").status_code == 403
    assert acme.bot.api.post("/persona/approve", version=2).status_code == 403


def test_a_persona_is_imported_compared_split_made_live_and_rolled_back(acme):
    admin, reviewer, bot = acme.admin.api, acme.reviewer.api, acme.bot.api
    drafted = admin.post("/persona/import", agent="bot", content="name: Luna\ncore_traits: [warm]", version=1)
    assert (drafted.status_code, drafted.json()["status"]) == (201, "draft")
    changes = reviewer.get("/persona/diff", agent="bot", version=2).json()["changes"]
    assert {(change["field"], str(change["after"])) for change in changes} == {
        ("name", "Luna"),
        ("core_traits", "['warm']"),
    }

    split = reviewer.post("/persona/approve", agent="bot", version=2, percent=30).json()
    assert (split["status"], split["percent"], bot.get("/persona").json()["version"]) == ("split", 30, 1)
    assert reviewer.get(f"/rollouts/{split['rollout_id']}").json()["verdict"] == "too_few"
    reviewer.post("/persona/rollout", agent="bot", version=2, percent=100)
    assert bot.get("/persona").json()["text"].startswith("You are Luna.")
    exported = acme.auditor.api.get("/persona/export", agent="bot", format="json").json()
    assert exported["name"] == "bot-persona-2.json"
    assert admin.post("/persona/import", agent="bot", content=exported["content"]).status_code == 409

    assert admin.post("/persona/rollback", agent="bot", to=1).json()["restores"] == 1
    listed = admin.get("/persona/versions", agent="bot", limit=2).json()
    assert [(each["version"], each["status"]) for each in listed["results"]] == [(3, "live"), (2, "earlier")]
    assert listed["next"]


def test_an_agent_reads_its_policy_with_the_teams_floor(acme):
    assert acme.bot
    assert acme.admin.api.get("/policy/versions", team="default").json()["results"] == []
    acme.admin.api.post("/policy/versions", team="default", document={"rules": {"min_people": 4}})
    assert acme.admin.api.post("/policy/approve", team="default", version=1).json()["status"] == "live"
    policy = acme.bot.api.get("/policy").json()
    assert (policy["team_version"], policy["document"]["rules"]["min_people"]) == (1, 4)


@pytest.mark.parametrize(
    ("path", "body", "status", "field"),
    [
        (
            "/policy/versions",
            {"agent": "bot", "document": {"rules": {"min_score": 2}}},
            400,
            "rules.min_score",
        ),
        ("/persona/versions", {"agent": "bot", "document": {"nmae": "Luna"}}, 400, "nmae"),
        ("/persona/versions", {"team": "default", "document": {}}, 400, "team"),
        ("/persona/import", {"agent": "bot", "content": "name: ["}, 400, "content"),
        ("/persona/approve", {"agent": "bot", "version": 1}, 409, "version"),
        ("/persona/approve", {"agent": "bot", "version": 9}, 404, "version"),
        ("/policy/approve", {"team": "nobody", "version": 1}, 404, "team"),
    ],
)
def test_bad_input_names_its_field(acme, path, body, status, field):
    assert acme.bot
    response = acme.admin.api.post(path, **body)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (status, field)
