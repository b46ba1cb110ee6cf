"""Rules that people word themselves: proposing, editing and merging. And requests from conversations."""

from dataclasses import replace
from datetime import datetime
from enum import Enum
from typing import Literal
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.access.actors import REVIEWERS, Actor, Role
from foundation.audit.log import change
from foundation.errors import Conflict, Forbidden, Invalid
from foundation.spaces.models import Space
from foundation.spaces.scope import Subject, ensure_space
from foundation.tenants.models import Agent
from foundation.text.redaction import redact
from governance.reviews.models import Risk
from governance.rules.checks import Check
from governance.rules.decisions import audit_rule, close, deciding, reread
from governance.rules.evidence import share_evidence
from governance.rules.instructions import LONGEST_WORDING
from governance.rules.meaning import meaning_of
from governance.rules.models import CLOSED, LIVE, Basis, Evidence, Origin, Rule, Status, readable_rules
from governance.rules.neighbours import contradict
from governance.rules.reach import Level, Reach, targets_of
from governance.rules.revisions import Content, create_rule, revise, send_back, stricter_risk
from governance.rules.risk import risk_of
from governance.rules.voting import rescore

_MOST_OPEN_REQUESTS = 20


class _Kept(Enum):
    AS_IT_IS = 0


KEPT = _Kept.AS_IT_IS
Kept = Literal[_Kept.AS_IT_IS]


def propose_rule(
    actor: Actor,
    agent: Agent,
    text: str,
    *,
    check: Check | None = None,
    level: str = Level.AGENT,
    subject: Subject | None = None,
    scene: str = "",
    risk: str | None = None,
    new_from_today: bool = False,
    expires_at: datetime | None = None,
    replaces: Rule | None = None,
) -> Rule:
    """With a `subject`, it is about them alone. A rule that it `replaces` stays live meanwhile."""
    with change(actor, REVIEWERS):
        space = ensure_space(agent, subject) if subject else None
        text = _wording(text)
        sources: tuple[UUID, ...] = (space.id,) if space else ()
        least_risk: str = risk_of(text)
        if replaces:
            reread(replaces)
            if replaces.status not in LIVE:
                raise Conflict(_("Only an approved or active rule can be replaced."), field="replaces")
            sources += Content.of(replaces.current).sources
            least_risk = stricter_risk(replaces.current, text)
        reach = Reach.of(space, scene) if space else _wide_reach(agent, level, scene)
        content = Content(text, reach, _clean(check), _risk(actor, risk, least_risk), sources, actor.user_id)
        _require_new(content, replaces)
        rule = create_rule(
            agent,
            Origin.PERSON,
            content,
            new_since=timezone.now() if new_from_today else None,
            expires_at=_future(expires_at),
            replaces=replaces,
        )
        if replaces and not contradict(rule.current, replaces.current):
            share_evidence(replaces, rule)
        rescore(rule)
        audit_rule(actor, "proposed", rule)
    return rule


def edit_rule(
    actor: Actor,
    rule: Rule,
    revision: int,
    *,
    text: str | None = None,
    check: Check | Kept | None = KEPT,
    level: str | None = None,
    scene: str | None = None,
    risk: str | None = None,
    expires_at: datetime | Kept | None = KEPT,
) -> None:
    """A change of text, check, scope or risk makes a new revision, which is a candidate."""
    with deciding(actor, rule, revision):
        if rule.status in CLOSED:
            raise Conflict(_("Reopen this rule before editing it."))
        before, old = rule.current, Content.of(rule.current)
        text = old.text if text is None else _wording(text)
        reach = replace(old.reach, scene=old.reach.scene if scene is None else scene)
        if level and level != reach.level:
            reach = _wide_reach(rule.agent, level, reach.scene)
        new = replace(
            old,
            text=text,
            reach=reach,
            check=old.check if check is KEPT else _clean(check),
            risk=_risk(actor, risk, old.risk if text == old.text else stricter_risk(before, text)),
        )
        if expires_at is not KEPT and expires_at != rule.expires_at:
            if before.risk == Risk.HIGH and rule.status in LIVE and actor.role != Role.ADMIN:
                raise Forbidden(_("This rule is high-risk, so it needs an admin."))
            rule.expires_at = _future(expires_at)
            rule.save()
            audit_rule(actor, "expiry_changed", rule, expires_at=expires_at)
        if new == old:
            return
        send_back(actor, rule)
        is_reworded = (new.text, new.check) != (old.text, old.check)
        revise(rule, replace(new, author_id=actor.user_id) if is_reworded else new)
        if meaning_of(old.text).contradicts(meaning_of(new.text)):
            Evidence.objects.filter(rule=rule).exclude(basis=Basis.CHECK).delete()
        rescore(rule)
        audit_rule(actor, "edited", rule, fields=sorted(rule.current.changes_from(before)))


def merge_rule(actor: Actor, rule: Rule, revision: int, *, into: Rule) -> None:
    """Says that a candidate is another wording of `into`, which takes its evidence from now on."""
    with deciding(actor, rule, revision):
        reread(into)
        if rule.status != Status.CANDIDATE or into.status in CLOSED or into == rule:
            raise Conflict(
                _("Only a candidate can be merged, and only into another open rule."), field="into"
            )
        if rule.current.target_id != into.current.target_id:
            raise Conflict(_("These rules apply to different agents or subjects."), field="into")
        if contradict(rule.current, into.current):
            raise Conflict(_("These rules contradict each other."), field="into")
        if into.status == Status.CANDIDATE and into.current.scene not in ("", rule.current.scene):
            revise(into, Content.of(into.current, reach=replace(into.current.reach, scene="")))
        share_evidence(rule, into)
        close(actor, rule, _("Merged into another rule."), successor=into)
        rescore(into)


def propose_authority_request(space: Space, text: str) -> None:
    """Puts a request from a conversation before an admin. It needs only the space's lock."""
    wording = " ".join(text.split())[:LONGEST_WORDING]
    earlier = readable_rules().filter(current__target_id=space.id, origin=Origin.REQUEST)
    is_known = any(rule.current.text.casefold() == wording.casefold() for rule in earlier)
    if space.agent and not is_known and earlier.filter(status=Status.CANDIDATE).count() < _MOST_OPEN_REQUESTS:
        content = Content(wording, Reach.of(space), risk=Risk.HIGH, sources=(space.id,))
        create_rule(space.agent, Origin.REQUEST, content)


def _wording(text: str) -> str:
    wording = redact(" ".join(text.replace("\0", "").split()))
    if not 0 < len(wording) <= LONGEST_WORDING:
        raise Invalid(_("Use from 1 to %(most)d characters.") % {"most": LONGEST_WORDING}, field="text")
    return wording


def _clean(check: Check | None) -> Check | None:
    return check and Check.parse(check.model_dump() | {"phrase": redact(check.phrase)})


def _wide_reach(agent: Agent, level: str, scene: str) -> Reach:
    if level == Level.SUBJECT:
        raise Invalid(_("A rule about one subject is proposed for that subject."), field="level")
    return Reach(Level(level), targets_of(agent)[Level(level)], scene)


def _risk(actor: Actor, asked: str | None, least: str | None) -> str | None:
    if asked == Risk.LOW and least == Risk.HIGH and actor.role != Role.ADMIN:
        raise Forbidden(_("Only an admin lowers a rule's risk."), field="risk")
    return asked or least


def _future(moment: datetime | None) -> datetime | None:
    if moment and moment <= timezone.now():
        raise Invalid(_("Give a time in the future."), field="expires_at")
    return moment


def _require_new(content: Content, replaces: Rule | None) -> None:
    meaning = meaning_of(content.text)
    alike = readable_rules().filter(
        current__target_id=content.reach.target_id, current__scene=content.reach.scene, successor=None
    )
    for rule in alike.exclude(origin=Origin.REQUEST):
        if rule != replaces and meaning_of(rule.current.text).is_same_as(meaning):
            values = {"id": rule.id, "status": rule.status}
            raise Conflict(
                _("The rule %(id)s, which is %(status)s, says this already.") % values, field="text"
            )
