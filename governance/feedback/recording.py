"""Taking a person's verdict. What it teaches is worked out afterwards, by a job."""

import unicodedata
from collections.abc import Sequence
from datetime import datetime
from hashlib import blake2b

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.access.actors import WRITERS, Actor
from foundation.errors import Invalid, NotFound
from foundation.jobs.queue import enqueue
from foundation.spaces.models import Space
from foundation.spaces.scope import Scope, Subject, ensure_space
from governance.feedback.models import ActorRole, Feedback, Verdict
from governance.policies.masking import mask
from governance.policies.serving import policy_in_force
from governance.runs.models import Outcome, Run

LONGEST_COMMENT = 10_000
MOST_TAGS = 20


def record_feedback(
    actor: Actor,
    about: Scope | Run,
    *,
    person: str,
    role: str,
    verdict: str,
    draft: str = "",
    final: str = "",
    comment: str = "",
    tags: Sequence[str] = (),
    scene: str = "",
    subject: Subject | None = None,
    given_at: datetime | None = None,
) -> Feedback:
    """About a run, the draft defaults to that run's reported output and the scene to its scene."""
    actor.require_write(WRITERS)
    if actor.agent and actor.agent != about.agent:
        raise NotFound(_("There is no such run."), field="run_id")
    _check_limits(comment, tags, given_at)
    run = about if isinstance(about, Run) else None
    if run and not draft:
        draft = Outcome.objects.filter(run=run).values_list("output", flat=True).first() or ""
    privacy = policy_in_force(about.agent).document.privacy
    draft, final, comment = (mask(text, privacy).text for text in (draft, final, comment))
    with transaction.atomic():
        feedback = Feedback.objects.create(
            space=_space_for(about, subject, person, role),
            agent=about.agent,
            run=run,
            had_recall=run.has_recall if run else None,
            scene=scene or about.scene,
            actor=person,
            actor_role=ActorRole(role),
            user_id=actor.user_id,
            verdict=Verdict(verdict),
            draft=draft,
            final=final,
            comment=comment,
            tags=[mask(tag, privacy).text for tag in dict.fromkeys(tags)],
            person_key=_key(person),
            draft_key=_key(draft) if draft.strip() else "",
            created_at=given_at or timezone.now(),
        )
        enqueue("learn_from_feedback", agent=about.agent.id)
    return feedback


def _check_limits(comment: str, tags: Sequence[str], given_at: datetime | None) -> None:
    if len(comment) > LONGEST_COMMENT:
        raise Invalid(_("Use %(most)d characters at most.") % {"most": LONGEST_COMMENT}, field="comment")
    if len(tags) > MOST_TAGS:
        raise Invalid(_("Give %(most)d tags at most.") % {"most": MOST_TAGS}, field="tags")
    if given_at and (given_at - timezone.now()).days >= 1:
        raise Invalid(_("This time is in the future."), field="created_at")


def _space_for(about: Scope | Run, named: Subject | None, person: str, role: str) -> Space:
    """A verdict on what the agent said to everyone stays with the subject named, or the end user."""
    account = Subject.account_of(about.agent)
    subject = Subject.of(about.space) if isinstance(about, Run) else about.subject
    if named and subject not in (named, account):
        raise Invalid(_("The run is about another subject."), field="subject")
    subject = named or subject
    if role == ActorRole.END_USER and subject == account:
        if isinstance(about, Scope):
            raise Invalid(_("An end user's feedback needs a subject or a run."), field="subject")
        subject = Subject(person)
    return ensure_space(about.agent, subject)


def _key(text: str) -> str:
    """Blind to case, spacing, punctuation and invisible characters."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    kept = "".join(character for character in folded if unicodedata.category(character)[0] not in "PZC")
    return blake2b((kept or folded).encode(), digest_size=16).hexdigest()
