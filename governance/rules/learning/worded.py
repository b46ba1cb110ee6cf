"""From a language model's reading of edits to candidates. It words them; the edits are the votes."""

from dataclasses import replace

from foundation.access.actors import SYSTEM, Actor
from foundation.audit.log import change
from foundation.spaces.models import Space
from foundation.tenants.models import Agent
from foundation.text.redaction import redact
from governance.feedback.models import Feedback, Verdict
from governance.policies.serving import policy_in_force
from governance.rules.evidence import evidence_from
from governance.rules.learning.known import KnownRules
from governance.rules.meaning import meaning_of
from governance.rules.models import CLOSED, Basis, Evidence, Origin, Rule
from governance.rules.reach import Level, Reach
from governance.rules.revisions import Content, create_rule, revise
from governance.rules.stages import MOST_EDITS, RULE, material_of
from governance.rules.voting import add_new_votes, electorate
from prompts_registry.generation import generate
from prompts_registry.lineage import record_outputs
from prompts_registry.refs import Ref

FEWEST_EDITS = 4
_MOST_KNOWN_RULES = 40


def word_habits(agent: Agent, reach: Reach) -> bool:
    """Has the model read the next few edits. Says whether it did."""
    with_say = Feedback.objects.filter(electorate(reach, policy_in_force(agent).document.rules))
    edited = with_say.filter(verdict=Verdict.EDITED, is_read_by_model=False).exclude(draft_key="")
    feedback = list(edited.exclude(final="").order_by("created_at")[:MOST_EDITS])
    if len(feedback) < FEWEST_EDITS:
        return False
    space = Space.objects.get(id=reach.target_id) if reach.level == Level.SUBJECT else None
    shown = [rule for rule in KnownRules(agent, [reach.target_id]).within(reach) if rule.status not in CLOSED]
    shown = sorted(shown, key=lambda rule: -rule.support)[:_MOST_KNOWN_RULES]
    material, inputs = material_of(feedback, [rule.current.text for rule in shown])
    generated = generate(RULE, material, owner=agent, space=space, inputs=inputs)

    sources = [item.space_id for item in feedback]
    sources += [source for rule in shown for source in Content.of(rule.current).sources]
    with change(Actor.system(), SYSTEM):
        if Space.objects.filter(id__in=sources).count() < len(set(sources)):
            return True  # One of them was erased meanwhile, and the answer may hold their words.
        known, outputs = KnownRules(agent, [reach.target_id]), {}
        for habit in generated.answer.rules:
            cited = [feedback[number - 1] for number in set(habit.edits)]
            content = Content(redact(" ".join(habit.text.split())), reach, sources=tuple(sources))
            if rule := _supported(known, content, cited):
                outputs[Ref("rule", rule.current.id)] = [Ref("feedback", item.id) for item in cited]
        record_outputs(generated.generation, outputs)
        Feedback.objects.filter(id__in=[item.id for item in feedback]).update(is_read_by_model=True)
    return True


def _supported(known: KnownRules, content: Content, cited: list[Feedback]) -> Rule | None:
    scenes = {item.scene for item in cited}
    scene = next(iter(scenes)) if len(scenes) == 1 else ""
    rule = next(iter(known.saying(meaning_of(content.text), content.reach)), None)
    if rule is None:
        if len({item.draft_key for item in cited}) < 2:
            return None
        content = replace(content, reach=replace(content.reach, scene=scene))
        rule = create_rule(known.agent, Origin.MODEL, content, is_learning=True)
        known.add(rule)
    elif rule.current.parsed_check or not cited:
        return None  # Its check reads the edits better than the model does.
    elif rule.is_learning and rule.current.scene not in ("", scene):
        revise(rule, Content.of(rule.current, reach=replace(rule.current.reach, scene="")))
    Evidence.objects.bulk_create(
        [evidence_from(item, rule, Basis.MODEL) for item in cited], ignore_conflicts=True
    )
    add_new_votes(rule)
    return rule
