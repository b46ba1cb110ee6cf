"""A tenant with some history, made through the same functions as any other."""

from foundation.access.keys import issue_key
from foundation.tenants.models import Tenant
from memwarden.site.demo import (
    console,
    conversations,
    history,
    library,
    memories,
    personas,
    prompts,
    rules,
    runs,
)
from memwarden.site.demo.cast import Demo, gather
from memwarden.workflows.provisioning import operating

TENANT = "demo"
EXAMPLE = {"subject": "alice", "query": "What should I order to drink?"}

CHAPTERS = (history, personas, conversations, memories, prompts, library, rules, runs, console)


def ensure_demo() -> str | None:
    """Builds the demo once, all or nothing, and returns a key for its support agent then."""
    if Tenant.objects.filter(slug=TENANT).exists():
        return None
    with operating(TENANT) as operator:
        demo = build_demo(TENANT)
        return issue_key(operator, demo.support.agent, label="Demo", trusted_writer=True)[1]


def build_demo(tenant: str) -> Demo:
    with operating(tenant) as operator:
        demo = gather(operator, tenant)
        for chapter in CHAPTERS:
            chapter.play(demo)
            demo.run_jobs()
    return demo
