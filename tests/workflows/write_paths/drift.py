from foundation.jobs.queue import enqueue
from governance.authored.lifecycle import approve, draft
from governance.drift.models import Alert
from governance.personas.setup import ensure_persona
from tests.governance.drift.traffic import turn


def plant(cast, subject, marker, run_jobs):
    """An alert that is raised on the subject's outputs."""
    persona = ensure_persona(cast.admin.actor, cast.bot.agent)
    version = draft(cast.admin.actor, persona, {"limits": {"most_characters": persona.latest}})
    approve(cast.reviewer.actor, persona, version.number)
    for _ in range(3):
        turn(cast, f"Dear {marker}, here it is.", subject=subject)
    enqueue("drift.watch")
    run_jobs()
    assert Alert.objects.filter(persona_version=version).exists()
