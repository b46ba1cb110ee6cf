from foundation.tenants.teams import set_sharing
from tests.memory_core.profiles.steps import set_profile_policy


def plant(cast, subject, marker, run_jobs):
    """Topics, an agent's profile, a team's shared one, a doctrine, a rollback and a trial."""
    coder = cast.agent_named("coder", team="engineering")
    set_sharing(cast.admin.actor, coder.agent.team, shares_memory=True)
    set_profile_policy(cast, coder, mode="code")
    for player in (cast.bot, coder):
        for text in (f"I love {marker} tea.", f"Our team requires two {marker} approvals."):
            assert player.api.post("/memories", subject=subject, text=text).status_code == 201
        run_jobs(timers=True)
        profile = player.api.get("/profile", subject=subject).json()
        assert marker in profile["text"]
        back = {"version": profile["version"], "to": profile["version"]}
        path = f"/profiles/{profile['id']}/rollback"
        assert cast.reviewer.api.post(path, {"Idempotency-Key": marker}, **back).status_code == 200
    assert marker in cast.reviewer.api.get("/doctrine", agent="coder").json()["waiting"]["text"]
    trial = cast.admin.api.post("/prompts/try", stage="l3", text="Tea", agent="bot", subject=subject)
    assert marker in trial.json()["draft"]["output"]
