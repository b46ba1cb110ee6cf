"""Assembling a context, and leaving its run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from foundation.access.actors import SYSTEM, WRITERS, Actor
from foundation.audit.caching import configuration_as_of_now
from foundation.compiled import insert
from foundation.ids import new_id
from foundation.spaces.scope import Scope, ensure_space, readable_spaces
from governance.personas.serving import persona_for
from governance.policies.serving import policy_for
from governance.rules.serving import ServedRule, rules_for
from governance.runs.models import Run
from memory_core.gate.screening import screen
from memory_core.profiles.serving import profiles_for
from memory_core.search.finding import HeadStart, Inquiry
from memory_core.threads.posting import find_thread
from memwarden.serving import framing
from memwarden.serving.budgeting import Allocation
from memwarden.serving.gathering import gather, in_reading_order
from memwarden.serving.pieces import SLOTS, Manifest, Piece, checksum
from memwarden.serving.system_message import fit_system_message


@dataclass(frozen=True, slots=True)
class Context:
    run: Run
    messages: list[framing.ChatMessage]
    rules: list[ServedRule]
    pieces: list[Piece]
    """Those served, in order, and then those cut."""
    output_reserve: int


def assemble_context(
    actor: Actor,
    scope: Scope,
    *,
    query: str,
    thread: str | None = None,
    budget: int | None = None,
    caller_versions: Mapping[str, str] | None = None,
) -> Context:
    actor.require(WRITERS | SYSTEM)
    head_start = HeadStart(scope, query)
    with configuration_as_of_now():
        spaces = readable_spaces(scope)
        own = next((each for each in spaces if each.agent_id == scope.agent.id and not each.is_library), None)
        space = own or ensure_space(scope.agent, scope.subject)
        run_id = new_id()
        unit = run_id if scope.is_own_account else space.id
        policy = policy_for(scope.agent, unit)
        query = screen(query, "user", policy.document.privacy).text
        inquiry = Inquiry(spaces, query, head_start=head_start)
        persona, rules = persona_for(scope.agent, unit), rules_for(scope, space.id, unit)
        profiles = profiles_for(scope, spaces)
    settings, budgets = policy.document, policy.document.budgets
    budget = min(budget or budgets.total, budgets.model_window - budgets.output_reserve)
    asked = framing.query_tokens(query)
    standing = [
        Piece("policy", "policy", policy.version_ids[0], text=policy.text),
        Piece("persona", "persona", persona.version_id, text=persona.text),
        *(
            Piece("rules", "rule", rule.version_id, rule.revision, rule.weight, text=rule.text)
            for rule in rules.rules
        ),
        *(Piece("profile", "profile", profile.version_id, text=profile.text) for profile in profiles),
    ]
    system = fit_system_message(standing, budgets, budget, asked)

    home = find_thread(space, thread) if thread else None
    allocation = Allocation(max(0, budget - system.tokens - asked - framing.block_tokens()), query)
    claims, passed_over = gather(scope, space, inquiry, home, settings, query, allocation.room)
    allocation.fill(claims)
    varying = in_reading_order(allocation.taken)
    served, total = system.served + varying, system.tokens + framing.varying_tokens(varying) + asked
    messages = framing.render(served, query)

    pieces = [*served, *system.cut, *allocation.cut, *passed_over]
    rule_version_ids = [piece.id for piece in system.served if piece.kind == "rule"]
    run = Run(
        id=run_id,
        space_id=space.id,
        agent_id=scope.agent.id,
        thread_id=home.id if home else None,
        in_thread=bool(thread),
        scene=scope.scene,
        query=query,
        caller_versions=caller_versions,
        unit=unit,
        arms=policy.arms | persona.arms | rules.arms,
        persona_version_id=persona.version_id,
        policy_version_ids=policy.version_ids,
        rule_version_ids=rule_version_ids,
        shadow_rule_version_ids=[rule.version_id for rule in rules.shadow],
        served_ids=[
            piece.id
            for piece in pieces
            # A memory that is a duplicate was served too, inside its message.
            if piece.kind in ("memory", "document", "profile") and piece.cut in ("", "duplicate")
        ],
        manifest=Manifest(framing.RENDERER, checksum(messages), pieces).packed(),
        budget=budget,
        total_tokens=total,
        slot_tokens=_slot_tokens(served, asked, total),
        cut_count=sum(piece.cut == "budget" for piece in pieces),
    )
    insert(run)
    served_rules = [rule for rule in rules.rules if rule.version_id in rule_version_ids]
    return Context(run, messages, served_rules, pieces, budgets.output_reserve)


def _slot_tokens(served: Sequence[Piece], asked: int, total: int) -> dict[str, int]:
    tokens = dict.fromkeys(SLOTS, 0) | {"query": asked}
    for piece in served:
        tokens[piece.slot] += piece.tokens
    return tokens | {"framing": total - sum(tokens.values())}
