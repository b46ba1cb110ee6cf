import json

from memwarden.workflows.importing.reading import read_batches
from memwarden.workflows.importing.uploads import start_import


def plant(cast, subject, marker, run_jobs):
    records = [
        {"messages": [{"role": "user", "content": f"I collect {marker}."}]},
        {"memory": f"Owns a {marker}."},
        {"actor": marker, "draft": marker, "final": f"{marker}!", "comment": f"Always say {marker}."},
    ]
    start_import(
        cast.admin.actor, cast.bot.agent, read_batches(json.dumps(records).encode(), subject=subject)
    )
    run_jobs()
