"""Personas and policies: live ones, a team's floor, a split, an alert and drafts that wait."""

from typing import Any

from foundation.access.actors import Actor
from foundation.jobs.queue import enqueue
from governance.authored.lifecycle import approve, draft
from governance.authored.models import Authored
from governance.feedback.recording import record_feedback
from governance.personas.setup import ensure_persona
from governance.policies.setup import ensure_policy, team_policy
from memwarden.serving.context import assemble_context
from memwarden.serving.outcomes import record_outcome
from memwarden.site.demo.cast import Demo

LUNA: dict[str, Any] = {
    "persona_id": "luna",
    "name": "Luna",
    "description": "You answer the customers of a small coffee roaster, in their own language.",
    "core_traits": ["warm", "curious", "practical"],
    "linguistic_style": {
        "tone": "friendly and calm",
        "formality": "first names",
        "vocabulary": "everyday words; explain any coffee term",
        "sentence_structure": "short sentences",
        "common_phrases": ["Happy to help."],
    },
    "interaction_patterns": {
        "proactivity": "suggest one thing at most",
        "questioning_style": "one question at a time",
        "error_handling": "say so plainly, then put it right",
    },
    "knowledge_domain": ["coffee and tea", "brewing", "orders and delivery"],
    "values_and_principles": ["honesty before a sale"],
    "constraints": ["Never guess at an order's state"],
    "limits": {"avoided_phrases": ["as an AI"]},
}
QUILL: dict[str, Any] = {
    "persona_id": "quill",
    "name": "Quill",
    "description": "You write the roaster's posts.",
    "core_traits": ["observant", "dry-witted"],
    "linguistic_style": {"tone": "understated", "sentence_structure": "two sentences, one idea"},
    "limits": {"most_characters": 280},
}
ATLAS: dict[str, Any] = {
    "persona_id": "atlas",
    "name": "Atlas",
    "description": "You help the engineers who run the web shop.",
    "core_traits": ["precise", "brief"],
    "knowledge_domain": ["Python", "PostgreSQL"],
    "limits": {"no_emoji": True},
}
ANSWERS = [
    ("Why is checkout slow?", "The basket query has no index on its customer column."),
    ("Is the migration safe?", "Yes. It adds a nullable column and rewrites nothing."),
    ("Why did the build fail?", "A test reads the clock. Freeze the time in it."),
    ("Can we drop the old price table?", "Not yet: the invoice export still reads it."),
]
CLAIMS = {"forbidden_topics": ["politics"], "forbidden_claims": ["cures", "burns fat"]}


def play(demo: Demo) -> None:
    def go_live(head: Authored, document: dict[str, Any], note: str, approver: Actor) -> None:
        approve(approver, head, draft(demo.admin, head, document, note=note).number)

    luna, quill, atlas = (
        ensure_persona(demo.admin, each.agent) for each in (demo.support, demo.social, demo.coder)
    )
    for persona, document in ((luna, LUNA), (quill, QUILL), (atlas, ATLAS)):
        go_live(persona, document, "A voice of its own.", demo.reviewer)

    go_live(
        team_policy(demo.social.agent.team), {"conduct": CLAIMS}, "No health claims in public.", demo.admin
    )
    support = ensure_policy(demo.admin, demo.support.agent)
    conduct = CLAIMS | {"actions_needing_approval": ["refund", "payment"]}
    go_live(support, {"conduct": conduct}, "A person signs off refunds.", demo.admin)

    style = LUNA["linguistic_style"] | {"tone": "friendly, calm and a little playful"}
    playful = LUNA | {
        "linguistic_style": style,
        "constraints": [*LUNA["constraints"], "Never joke about a complaint"],
    }
    draft(demo.admin, luna, playful, note="Customers say that she sounds stiff.")
    stricter = conduct | {"forbidden_claims": [*CLAIMS["forbidden_claims"], "guaranteed delivery"]}
    draft(demo.admin, support, {"conduct": stricter}, note="The courier gives no guarantee.")
    _split(demo, atlas)


def _split(demo: Demo, atlas: Authored) -> None:
    """Half of the runs get a second version; towards the end, emoji creep into both halves."""
    explaining = ATLAS | {"interaction_patterns": {"response_speed": "answer first, then say why"}}
    version = draft(demo.admin, atlas, explaining, note="Does the answer belong first?")
    approve(demo.reviewer, atlas, version.number, percent=50)
    coder = demo.coder
    for number, (query, answer) in enumerate(ANSWERS * 10):
        run = assemble_context(coder.actor, coder.scope(), query=query).run
        record_outcome(coder.actor, run, output=answer if number < 32 else f"{answer} 🚀")
        liked = number % (7 if run.persona_version_id == version.id else 3)
        record_feedback(
            coder.actor, run, person="kit", role="reviewer", verdict="approved" if liked else "rejected"
        )
    enqueue("drift.watch")
