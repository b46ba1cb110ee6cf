def turn(cast, output, *, subject=None, scene=None, verdict=None, status="ok"):
    """One context with its outcome, and perhaps a reviewer's verdict. Returns the run's id."""
    api = cast.bot.api
    named = {name: value for name, value in {"subject": subject, "scene": scene}.items() if value}
    context = api.post("/context", query="Write the next one.", **named).json()
    served = context["messages"][0]["content"]
    output, verdict, status = (each(served) if callable(each) else each for each in (output, verdict, status))
    assert api.post(f"/runs/{context['run_id']}/outcome", output=output, status=status).status_code < 300
    if verdict:
        given = api.post(
            "/feedback", actor="ann", actor_role="reviewer", verdict=verdict, run_id=context["run_id"]
        )
        assert given.status_code == 201, given.content
    return context["run_id"]
