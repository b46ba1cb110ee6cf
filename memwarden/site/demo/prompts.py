from foundation.access.actors import Actor
from foundation.spaces.scope import find_space
from governance.authored.lifecycle import approve, draft
from governance.policies.models import Policy
from memory_core.memories.writing import write_memory
from memory_core.profiles.decisions import review_doctrine
from memory_core.profiles.finding import doctrine_of
from memwarden.site.demo.cast import Demo
from memwarden.workflows.rebuilding import rebuild_outdated
from prompts_registry.prompts import bind, create_prompt, edit_prompt
from prompts_registry.trials import try_draft


def play(demo: Demo) -> None:
    _prompts(demo)
    _doctrine(demo)


def _prompts(demo: Demo) -> None:
    admin, luna = demo.admin, demo.support
    tastes = create_prompt(admin, name="Tastes and needs", stage="l3", text="Focus on food and drink.")
    edit_prompt(admin, tastes, version=1, text="Focus on food and drink, health and allergies.")
    bind(admin, tastes, luna.agent.team)
    voice = create_prompt(
        admin, name="Campaigns", stage="l2", text="Focus on products, audiences and launches."
    )
    bind(admin, voice, demo.social.agent, pinned=1)
    outcomes = create_prompt(admin, name="Outcomes", stage="summary", text="Focus on orders and decisions.")
    bind(admin, outcomes, None)

    rebuild_outdated(admin, "l3")
    demo.run_jobs()
    alice = find_space(luna.agent, luna.scope("alice").subject)
    assert alice
    try_draft(admin, stage="l3", text="Focus on sport.", space=alice)


def _doctrine(demo: Demo) -> None:
    atlas = demo.coder
    policy = Policy.objects.get(agent=atlas.agent)
    document = policy.version(policy.latest).document | {"profile": {"mode": "code"}}
    version = draft(Actor.system(), policy, document, note="Write the team's doctrine.")
    approve(demo.admin, policy, version.number, percent=100)

    def tell(*texts: str) -> None:
        for text in texts:
            write_memory(atlas.actor, atlas.scope("priya"), text)
        demo.run_jobs()

    tell("I work on the web shop.", "Our team requires two approvals.", "We never deploy on Fridays.")
    doctrine = doctrine_of(atlas.agent.team)
    assert doctrine
    review_doctrine(demo.reviewer, doctrine, version=doctrine.latest, approve=True)
    tell("We always squash commits before merging.")
