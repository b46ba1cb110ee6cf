"""Draft, approval, rollout and rollback of a persona or a policy."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from foundation.access.actors import ADMINS, REVIEWERS, SYSTEM, Actor, Role
from foundation.audit.log import audit, change
from foundation.errors import Conflict, Invalid
from foundation.tenants.models import Agent
from governance.authored.files import parse
from governance.authored.models import Authored, AuthoredVersion
from governance.authored.standing import Standing, standing_of
from governance.reviews.decisions import decide
from governance.reviews.models import Decision, Risk
from governance.rollouts.models import Rollout
from governance.rollouts.phases import change_rollout, end_rollout, open_rollout, start_rollout

LONGEST_NOTE = 300


def deciders(head: Authored) -> frozenset[Role]:
    return ADMINS if head.risk == Risk.HIGH else REVIEWERS


def start_with_defaults(actor: Actor, head: Authored) -> None:
    """Version 1 is ours, so it needs no approval. Call inside `change`."""
    head.save()
    _audit(actor, "created", head.revise(publish=True, document=head.schema().model_dump(mode="json")))


def draft(actor: Actor, head: Authored, document: Any, *, seen: int | None = None, note: str = "") -> Any:
    """A new version that serves nobody. It takes the place of any draft that still waits."""
    with change(actor, ADMINS | SYSTEM):
        _reread(head)
        if seen is not None:
            head.expect(seen)
        content = parse(head.schema, document).model_dump(mode="json")
        if len(note) > LONGEST_NOTE:
            raise Invalid(_("Use %(most)d characters at most.") % {"most": LONGEST_NOTE}, field="note")
        if head.latest:
            latest = head.version(head.latest)
            if latest.parsed.model_dump(mode="json") == content and standing_of(latest).is_current:
                raise Conflict(_("This is the same as version %(number)d.") % {"number": head.latest})
        version = head.revise(document=content, note=note.replace("\0", ""), author_id=actor.user_id)
        _audit(actor, "drafted", version)
    return version


def approve(
    actor: Actor,
    head: Authored,
    number: int,
    *,
    percent: int = 100,
    agents: Sequence[Agent] = (),
    reason: str = "",
) -> Any:
    """Approves the draft and starts its rollout, in place of any other: 0 is shadow, 100 is live."""
    with change(actor, deciders(head)):
        version = _waiting_draft(head, number)
        decide(actor, version, Decision.APPROVED, risk=head.risk, reason=reason)
        _audit(actor, "approved", version)
        chosen = _narrowed(head, agents)
        rollout = start_rollout(actor, version, baseline=head.live_version(), percent=percent, agents=chosen)
        _publish_if_complete(actor, version, rollout)
    return version


def reject(actor: Actor, head: Authored, number: int, *, reason: str) -> Any:
    with change(actor, deciders(head)):
        version = _waiting_draft(head, number)
        decide(actor, version, Decision.REJECTED, risk=head.risk, reason=reason)
        _audit(actor, "rejected", version)
    return version


def roll_out(actor: Actor, head: Authored, number: int, *, percent: int, agents: Sequence[Agent] = ()) -> Any:
    with change(actor, deciders(head)):
        version, rollout = _on_trial(head, number)
        change_rollout(actor, rollout, percent=percent, agents=_narrowed(head, agents))
        _publish_if_complete(actor, version, rollout)
    return version


def withdraw(actor: Actor, head: Authored, number: int, *, reason: str) -> Any:
    """Ends a shadow or a split; everyone is served the live version again."""
    with change(actor, deciders(head)):
        version, rollout = _on_trial(head, number)
        decide(actor, version, Decision.RETIRED, risk=head.risk, reason=reason)
        end_rollout(actor, rollout)
        _audit(actor, "withdrawn", version)
    return version


def roll_back(actor: Actor, head: Authored, number: int, *, seen: int | None = None) -> Any:
    """Makes live, at once, what was live before. That was approved then, so it waits for nobody."""
    with change(actor, ADMINS):
        _reread(head)
        if seen is not None:
            head.expect(seen)
        if standing_of(head.version(number)) != Standing.EARLIER:
            raise Conflict(_("Only a version that was live before can be brought back."), field="to")
        if rollout := open_rollout(head):
            end_rollout(actor, rollout)
        version = head.roll_back(number, author_id=actor.user_id, restores=number)
        _audit(actor, "rolled_back", version, to=number)
    return version


def _reread(head: Authored) -> None:
    """A team's policy has no row until its first draft."""
    if head._state.adding:
        if type(head).objects.filter(team=head.owner).exists():  # type: ignore[misc]
            raise Conflict(
                _("Someone else has just written a first version. Read it again."), field="version"
            )
        head.save()
    head.refresh_from_db()


def _waiting_draft(head: Authored, number: int) -> Any:
    _reread(head)
    version = head.version(number)
    head.expect(number)
    if standing_of(version) != Standing.DRAFT:
        raise Conflict(_("This version has been decided on already."), field="version")
    return version


def _on_trial(head: Authored, number: int) -> tuple[Any, Rollout]:
    _reread(head)
    version, rollout = head.version(number), open_rollout(head)
    if not rollout or rollout.version_id != version.id or head.live == number:
        raise Conflict(_("This version is neither in shadow nor in a split."), field="version")
    return version, rollout


def _narrowed(head: Authored, agents: Sequence[Agent]) -> set[Agent]:
    """Naming every agent is naming none."""
    named, reached = set(agents), set(head.agents())
    if named - reached:
        raise Invalid(_("It does not apply to one of these agents."), field="agents")
    return set() if named == reached else named


def _publish_if_complete(actor: Actor, version: AuthoredVersion, rollout: Rollout) -> None:
    """The rollout stays open, so that after is still compared with before."""
    if rollout.percent == 100 and not rollout.agent_ids:
        version.head.publish(version.number)
        _audit(actor, "published", version)


def _audit(actor: Actor, verb: str, version: AuthoredVersion, **details: Any) -> None:
    head = version.head
    audit(actor, f"{head.kind}.{verb}", head, agent=head.agent, version=version.number, **details)
