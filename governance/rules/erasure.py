"""What becomes of rules when a subject is erased, or a sentence of theirs is forgotten."""

from uuid import UUID

from django.db.models import Q, QuerySet

from foundation.access.actors import Actor
from foundation.spaces.models import Space
from foundation.text.copies import Copies
from foundation.text.gaps import GAP
from governance.reviews.models import Review
from governance.rollouts.models import Rollout
from governance.rules.checks import Check
from governance.rules.decisions import audit_rule
from governance.rules.features import Features
from governance.rules.learning.comments import statements_in
from governance.rules.meaning import meaning_of
from governance.rules.mining.habits import Habit, is_chinese
from governance.rules.mining.wording import instruction_for
from governance.rules.models import Attention, Basis, Evidence, Rule, RuleVersion, Status
from governance.rules.revisions import Content, revise, send_back, stop_rollout, stricter_risk
from governance.rules.voting import remove_evidence, rescore

_MOST_READ = 200


def withdraw_space(actor: Actor, space: Space) -> None:
    """Call inside a change. Rules about the subject go; wider ones lose its votes and its words."""
    _delete(actor, Rule.objects.filter(current__target_id=space.id))
    remove_evidence(Q(space=space))
    worded = _withdraw_wording(actor, space, RuleVersion.including_erased.filter(_worded_from(space)))
    for rule in Rule.objects.filter(id__in=worded):
        rescore(rule)


def withdraw_copies(actor: Actor, space: Space, copies: Copies) -> None:
    """Call inside a change. As `withdraw_space`, for only the rules that quote these words of the subject."""
    ids = [
        version.id
        for version in RuleVersion.objects.filter(_worded_from(space) | Q(target_id=space.id))
        if copies.spans_in(version.text) or copies.spans_in((version.machine_check or {}).get("phrase", ""))
    ]
    if ids:
        _delete(actor, Rule.objects.filter(current__in=ids, current__target_id=space.id))
        worded = _withdraw_wording(actor, space, RuleVersion.objects.filter(id__in=ids))
        for rule in Rule.objects.filter(id__in=worded):
            rescore(rule)


def _worded_from(space: Space) -> Q:
    return Q(space=space) | Q(other_sources__contains=[space.id])


def _delete(actor: Actor, rules: QuerySet[Rule]) -> None:
    for rule in rules:
        stop_rollout(actor, rule)
        audit_rule(actor, "erased", rule)
        _blank_reasons([rule.id])
        rule.delete()


def _withdraw_wording(actor: Actor, space: Space, versions: QuerySet[RuleVersion]) -> set[UUID]:
    """Says which rules these were versions of."""
    worded = set(versions.values_list("head", flat=True))
    for rule in Rule.objects.filter(current__in=versions.exclude(text="")):
        _reword(actor, rule, space)
    versions.update(text="", machine_check=None)
    _blank_reasons(list(worded))
    return worded


def _blank_reasons(rule_ids: list[UUID]) -> None:
    """A reviewer's reason may quote the wording."""
    Review.including_erased.filter(target_id__in=rule_ids).update(reason="")


def _reword(actor: Actor, rule: Rule, space: Space) -> None:
    send_back(actor, rule, Attention.ERASED)
    old = rule.current
    others = Evidence.objects.filter(rule=rule, supports=True).select_related("feedback")
    support = list(others.order_by("feedback__created_at")[:_MOST_READ])
    content = _from_a_comment(old, support) or _from_the_check(old, support)
    if content is None and rule.status == Status.CANDIDATE and not _was_live(rule):
        rule.delete()
        return
    revise(rule, content or Content("", old.reach, risk=old.risk))
    audit_rule(actor, "reworded", rule, erased=space.id)


def _was_live(rule: Rule) -> bool:
    return Rollout.objects.filter(target_id=rule.id).exists()


def _from_a_comment(old: RuleVersion, support: list[Evidence]) -> Content | None:
    said = [
        (statement, each.feedback)
        for each in support
        for statement in statements_in(each.feedback)
        if statement.basis == each.basis
        and GAP not in statement.text
        and not statement.meaning.contradicts(old.meaning)
    ]
    if not said:
        return None
    statement, feedback = max(said, key=lambda pair: pair[0].meaning.is_same_as(old.meaning))
    check = old.parsed_check
    if check and check.phrase:
        check = meaning_of(statement.text).check
    risk = stricter_risk(old, statement.text)
    return Content(statement.text, old.reach, check, risk, (feedback.space_id,), feedback.user_id)


def _from_the_check(old: RuleVersion, support: list[Evidence]) -> Content | None:
    """A phrase that another subject's edit bears out is in that subject's text too."""
    check: Check | None = old.parsed_check
    witness = next((each.feedback for each in support if each.basis == Basis.CHECK), None)
    if not check or not witness:
        return None
    shown = Features(witness.draft if check.at_most is not None else witness.accepted)
    if check.phrase and not check.count_in(shown):
        return None
    text = instruction_for(Habit(check, in_chinese=is_chinese(shown)))
    return Content(text, old.reach, check, old.risk, (witness.space_id,) if check.phrase else ())
