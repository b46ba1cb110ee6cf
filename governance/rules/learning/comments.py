"""From comments and tags to candidates and their evidence."""

from dataclasses import dataclass, replace
from functools import cached_property

from governance.feedback.models import Feedback, Verdict
from governance.rules.evidence import evidence_from, vote_by_check
from governance.rules.features import Features
from governance.rules.instructions import instruction_for_tag, instruction_in
from governance.rules.learning.known import KnownRules, reach_of
from governance.rules.meaning import Meaning, meaning_of
from governance.rules.models import Basis, Evidence, Origin, Rule
from governance.rules.revisions import Content, create_rule, revise


@dataclass(frozen=True)
class Statement:
    text: str
    basis: Basis

    @cached_property
    def meaning(self) -> Meaning:
        return meaning_of(self.text)


def statements_in(feedback: Feedback) -> list[Statement]:
    """The comment's instruction, if it gives one, then each tag's."""
    is_complaint = feedback.verdict != Verdict.APPROVED
    said = [Statement(instruction_in(feedback.comment), Basis.COMMENT)] + [
        Statement(instruction_for_tag(tag, is_complaint=is_complaint), Basis.TAG)
        for tag in feedback.tags or ()
    ]
    return [statement for statement in said if statement.text]


def learn_from_words(known: KnownRules, batch: list[Feedback]) -> None:
    """Tags beside an instruction only label it, and start no rule."""
    found = []
    for feedback in batch:
        statements = statements_in(feedback)
        for statement in statements:
            rules = _rules_for(known, statement, feedback, may_start=statement.basis == statements[0].basis)
            found += [evidence_from(feedback, rule, statement.basis) for rule in rules]
    Evidence.objects.bulk_create(found, ignore_conflicts=True)


def _rules_for(known: KnownRules, statement: Statement, feedback: Feedback, *, may_start: bool) -> list[Rule]:
    reach = reach_of(feedback)
    same = known.saying(statement.meaning, reach)
    if covering := [rule for rule in same if rule.current.scene in ("", reach.scene)]:
        return covering
    if rule := next((rule for rule in same if rule.is_learning), None):
        revise(rule, Content.of(rule.current, reach=replace(rule.current.reach, scene="")))
        return [rule]
    if not may_start:
        return []
    # The wording gets a check only where the person's own edit shows that they mean just that.
    check = statement.meaning.check
    if check and not vote_by_check(check, Features(feedback.draft), Features(feedback.accepted)):
        check = None
    content = Content(statement.text, reach, check, sources=(feedback.space_id,), author_id=feedback.user_id)
    rule = create_rule(known.agent, Origin(statement.basis), content, is_learning=True)
    known.add(rule)
    return [rule]
