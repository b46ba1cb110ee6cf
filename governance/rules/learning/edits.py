"""From the latest edits to candidates. Each pass refines what earlier ones found from fewer edits."""

from collections import defaultdict
from dataclasses import dataclass, replace
from uuid import UUID

from governance.feedback.models import Feedback, Verdict
from governance.policies.sections.rules import RuleThresholds
from governance.rules.checks import Check
from governance.rules.evidence import vote_by_check
from governance.rules.features import Features
from governance.rules.instructions import LONGEST_WORDING, instruction_in
from governance.rules.learning.known import KnownRules
from governance.rules.meaning import meaning_of
from governance.rules.mining.edits import Edit
from governance.rules.mining.habits import Habit, mine
from governance.rules.mining.wording import instruction_for
from governance.rules.models import Basis, Evidence, Origin, Rule
from governance.rules.reach import Reach
from governance.rules.revisions import Content, create_rule, revise
from governance.rules.voting import add_new_votes, electorate

# Habits are looked for in this much of the latest feedback.
MOST_EDITS, MOST_CHARACTERS = 400, 400_000
_LONGEST_TEXT = 50_000


@dataclass(frozen=True)
class Finding:
    habit: Habit
    scene: str
    support: list[Feedback]


@dataclass(frozen=True)
class Mined:
    reach: Reach
    findings: list[Finding]
    read_ids: set[UUID]


def _latest_edits(reach: Reach, thresholds: RuleThresholds) -> list[Feedback]:
    """One per person and draft, oldest first. An edit that its comment explains needs no guessing at."""
    judged = Feedback.objects.filter(electorate(reach, thresholds)).exclude(draft_key="")
    latest: dict[tuple[str, str], Feedback] = {}
    room = MOST_CHARACTERS
    for item in judged.exclude(verdict=Verdict.REJECTED).order_by("-created_at", "-id")[:MOST_EDITS]:
        size = len(item.draft) + len(item.accepted)
        if item.accepted and size <= min(room, 2 * _LONGEST_TEXT) and not instruction_in(item.comment):
            latest.setdefault((item.person_key, item.draft_key), item)
            room -= size
    return list(latest.values())[::-1]


def find_habits(reach: Reach, thresholds: RuleThresholds) -> Mined:
    """Takes no lock. A habit of one scene can drown among the others, so each scene is also mined alone."""
    feedback = _latest_edits(reach, thresholds)
    by_scene = defaultdict(list)
    for item in feedback:
        by_scene[item.scene].append(item)
    findings = _findings_in(feedback)
    for scene, items in by_scene.items():
        if scene and len(by_scene) > 1:
            findings += [
                found
                for found in _findings_in(items)
                if not any(_is_covered(found, other.habit.check, other.scene) for other in findings)
            ]
    return Mined(reach, findings, {item.id for item in feedback})


def _findings_in(feedback: list[Feedback]) -> list[Finding]:
    edits = [Edit(item.draft, item.accepted) for item in feedback]
    findings = []
    for habit in mine(edits):
        pairs = zip(feedback, edits, strict=True)
        support = [item for item, edit in pairs if vote_by_check(habit.check, edit.draft, edit.final)]
        scenes = {item.scene for item in support}
        findings.append(Finding(habit, scenes.pop() if len(scenes) == 1 else "", support))
    return findings


def _is_covered(found: Finding, check: Check | None, scene: str) -> bool:
    return check is not None and scene in ("", found.scene) and _is_one_habit(found.habit.check, check)


def _is_one_habit(one: Check, other: Check) -> bool:
    alike = one.feature == other.feature and bool(one.at_least) == bool(other.at_least)
    return alike and (one.wording in other.wording or other.wording in one.wording)


def store_habits(known: KnownRules, mined: Mined) -> None:
    """Call inside a change."""
    rules = known.within(mined.reach)
    guesses = [rule for rule in rules if rule.is_learning and rule.origin == Origin.EDITS]
    settled = [rule for rule in rules if rule not in guesses]
    for found in mined.findings:
        if content := _content_of(found, replace(mined.reach, scene=found.scene)):
            _store(known, found, content, guesses, settled)
    for rule in guesses:
        if _was_luck(rule, mined):
            del known.rules[rule.id]
            rule.delete()


def _store(
    known: KnownRules, found: Finding, content: Content, guesses: list[Rule], settled: list[Rule]
) -> None:
    """Takes from `guesses` the one that it confirms or refines."""
    for rule in settled:
        if _is_covered(found, rule.current.meaning.check, rule.current.scene):
            said = meaning_of(rule.current.text).check
            if rule.is_learning and not rule.current.parsed_check and said:
                revise(rule, Content.of(rule.current, check=said))
                add_new_votes(rule)
            return
    kin = [
        rule
        for rule in guesses
        if _is_one_habit(found.habit.check, rule.current.parsed_check)
        and (rule.current.scene == found.scene or "" in (rule.current.scene, found.scene))
    ]
    if not kin:
        rule = create_rule(known.agent, Origin.EDITS, content, is_learning=True)
        known.add(rule)
    else:
        rule = max(kin, key=lambda rule: rule.current.text.casefold() == content.text.casefold())
        guesses.remove(rule)
        is_same = (rule.current.text.casefold(), rule.current.scene) == (content.text.casefold(), found.scene)
        if not is_same and not _is_spoken_for(rule):
            revise(rule, content)
    add_new_votes(rule)


def _content_of(found: Finding, reach: Reach) -> Content | None:
    """A phrase is filed under a subject whose text holds all of it. None if those have been erased."""
    habit, text = found.habit, instruction_for(found.habit)
    if not habit.check.phrase:
        return Content(text, reach, habit.check) if _still_there(found.support) else None
    written = Features(habit.replacement).wording
    holders = _still_there([item for item in found.support if written in Features(item.accepted).wording])
    if not holders or len(text) > LONGEST_WORDING:
        return None
    return Content(text, reach, habit.check, sources=(holders[0],))


def _still_there(feedback: list[Feedback]) -> list[UUID]:
    """The spaces of those not erased, oldest feedback first."""
    living = Feedback.objects.filter(id__in=[item.id for item in feedback])
    return list(living.order_by("created_at").values_list("space", flat=True))


def _is_spoken_for(rule: Rule) -> bool:
    return Evidence.objects.filter(rule=rule).exclude(basis=Basis.CHECK).exists()


def _was_luck(rule: Rule, mined: Mined) -> bool:
    """A guess that further edits no longer bear out. One that is outvoted stays, to show that."""
    support_read = Evidence.objects.filter(rule=rule, supports=True, feedback__in=mined.read_ids)
    is_absorbed = any(
        _is_one_habit(found.habit.check, rule.current.parsed_check)
        and found.scene in ("", rule.current.scene)
        for found in mined.findings
    )
    was_all_read = support_read.values("feedback").distinct().count() >= rule.support
    return (is_absorbed or (rule.ready and was_all_read)) and not _is_spoken_for(rule)
