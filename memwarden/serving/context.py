"""Assembling a context, and leaving its run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from foundation.access.actors import SYSTEM, WRITERS, Actor
from foundation.audit.caching import configuration_as_of_now
from foundation.compiled import insert
from foundation.errors import Invalid
from foundation.ids import new_id
from foundation.spaces.models import Space
from foundation.spaces.scope import Scope, ensure_space, readable_spaces
from governance.personas.serving import ServedPersona, persona_for
from governance.policies.document import PolicyDocument
from governance.policies.sections.budgets import Budgets
from governance.policies.serving import ServedPolicy, policy_for
from governance.rules.serving import ServedRule, rules_for
from governance.runs.models import Run
from memory_core.gate.screening import screen
from memory_core.profiles.serving import profiles_for
from memory_core.threads.models import Thread
from memory_core.threads.posting import find_thread
from memwarden.serving import framing
from memwarden.serving.budgeting import Allocation, Claim
from memwarden.serving.gathering import gather, in_reading_order
from memwarden.serving.pieces import SLOTS, Manifest, Piece, checksum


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
    with configuration_as_of_now():
        spaces = readable_spaces(scope)
        own = next((each for each in spaces if each.agent_id == scope.agent.id and not each.is_library), None)
        space = own or ensure_space(scope.agent, scope.subject)
        run_id = new_id()
        unit = run_id if scope.is_own_account else space.id
        policy, persona = policy_for(scope.agent, unit), persona_for(scope.agent, unit)
        rules = rules_for(scope, space.id, unit)
        profiles = [
            Piece("profile", "profile", profile.version_id, text=profile.text)
            for profile in profiles_for(scope, spaces)
        ]
    settings = policy.document
    query = screen(query, "user", settings.privacy).text
    budget = _input_budget(settings.budgets, budget)
    home = find_thread(space, thread) if thread else None

    stable, stable_cut = _fit_system(policy, persona, rules.rules, profiles, query, budget)
    messages, varying, cut = _fit_the_rest(scope, space, spaces, home, settings, stable, query, budget)

    served = stable + varying
    pieces = [*served, *stable_cut, *cut]
    total = framing.total_tokens(messages)
    rule_version_ids = [piece.id for piece in stable if piece.kind == "rule"]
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
        served_ids=[piece.id for piece in served if piece.kind in ("memory", "document", "profile")],
        manifest=Manifest(framing.RENDERER, checksum(messages), pieces).packed(),
        budget=budget,
        total_tokens=total,
        slot_tokens=_slot_tokens(served, messages, total),
        cut_count=sum(piece.cut == "budget" for piece in pieces),
    )
    insert(run)
    served_rules = [rule for rule in rules.rules if rule.version_id in rule_version_ids]
    return Context(run, messages, served_rules, pieces, settings.budgets.output_reserve)


def _input_budget(budgets: Budgets, asked: int | None) -> int:
    return min(budgets.total if asked is None else asked, budgets.model_window - budgets.output_reserve)


def _fit_system(
    policy: ServedPolicy,
    persona: ServedPersona,
    rules: Sequence[ServedRule],
    profiles: Sequence[Piece],
    query: str,
    budget: int,
) -> tuple[list[Piece], list[Piece]]:
    """Depends on the versions and the budget alone, unless the query is so long that it must give way."""
    whole_policy = Piece("policy", "policy", policy.version_ids[0], text=policy.text)
    whole_policy.tokens = framing.piece_tokens(whole_policy)
    system, asked = (framing.total_tokens([message]) for message in framing.render([whole_policy], query))
    if system + asked > budget:
        raise Invalid(
            f"The policy and the query are never cut, and need {system + asked} tokens, not {budget}.",
            field="budget",
        )
    shares = policy.document.budgets
    theirs = (budget - system) * min(100, shares.persona + shares.rules + shares.profile) // 100
    allocation = Allocation(min(theirs, budget - system - asked))
    candidates = [
        [Piece("persona", "persona", persona.version_id, text=persona.text)],
        [Piece("rules", "rule", rule.version_id, rule.revision, text=rule.text) for rule in rules],
        profiles,
    ]
    persona_claim, rules_claim, profile_claim = (
        Claim([[piece] for piece in pieces], share, longest=allocation.room)
        for pieces, share in zip(candidates, (shares.persona, shares.rules, shares.profile), strict=True)
    )
    allocation.fill([rules_claim, persona_claim, profile_claim])
    while True:
        kept = [whole_policy, *(piece for pieces in candidates for piece in pieces if not piece.cut)]
        # Counts of parts are only nearly the count of the whole.
        if allocation.room > len(kept) or framing.total_tokens(framing.render(kept, query)) <= budget:
            return kept, allocation.cut
        allocation.give_back_last()


def _fit_the_rest(
    scope: Scope,
    space: Space,
    spaces: Sequence[Space],
    thread: Thread | None,
    settings: PolicyDocument,
    stable: list[Piece],
    query: str,
    budget: int,
) -> tuple[list[framing.ChatMessage], list[Piece], list[Piece]]:
    room = budget - framing.total_tokens(framing.render(stable, query)) - framing.block_tokens()
    allocation = Allocation(max(room, 0), query)
    claims, unusable = gather(scope, space, spaces, thread, settings, query)
    allocation.fill(claims)
    while True:
        varying = in_reading_order(allocation.taken)
        messages = framing.render(stable + varying, query)
        if framing.total_tokens(messages) <= budget:
            return messages, varying, allocation.cut + unusable
        allocation.give_back_last()


def _slot_tokens(
    served: Sequence[Piece], messages: Sequence[framing.ChatMessage], total: int
) -> dict[str, int]:
    tokens = dict.fromkeys(SLOTS, 0)
    for piece in served:
        tokens[piece.slot] += piece.tokens
    tokens["query"] = framing.total_tokens(messages[-1:])
    tokens["framing"] = total - sum(tokens.values())
    return tokens
