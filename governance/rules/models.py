from functools import cached_property
from typing import Any, ClassVar

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, OuterRef, Q, Subquery
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_fsm import FSMField, transition

from foundation.spaces.models import Space, SpaceRecord, space_key, spaces_being_erased
from foundation.spaces.personal import PersonalJSON, PersonalText
from foundation.tenants.current import TenantManager
from foundation.tenants.history import history
from foundation.tenants.models import Agent, Team, TenantRecord
from foundation.versions import Head, Version
from governance.feedback.models import Feedback
from governance.reviews.models import Risk
from governance.rollouts.models import Rollout
from governance.rules.checks import Check
from governance.rules.meaning import Meaning, meaning_of
from governance.rules.reach import Level, Reach
from governance.rules.scoring import Tally


class Status(models.TextChoices):
    CANDIDATE = "candidate", gettext_lazy("Candidate")
    APPROVED = "approved", gettext_lazy("In shadow")
    ACTIVE = "active", gettext_lazy("Active")
    REJECTED = "rejected", gettext_lazy("Rejected")
    RETIRED = "retired", gettext_lazy("Retired")


LIVE = [Status.APPROVED.value, Status.ACTIVE.value]
CLOSED = [Status.REJECTED.value, Status.RETIRED.value]
STEPS = [
    ("candidate", "approved"),
    ("candidate", "rejected"),
    ("approved", "active"),
    *((status, "retired") for status in LIVE),
    *((status, "candidate") for status in LIVE + CLOSED),
]


class Origin(models.TextChoices):
    COMMENT = "comment", gettext_lazy("A comment")
    TAG = "tag", gettext_lazy("A tag")
    EDITS = "edits", gettext_lazy("Mined from edits")
    MODEL = "model", gettext_lazy("Worded by a language model")
    PERSON = "person", gettext_lazy("Proposed by a person")
    REQUEST = "request", gettext_lazy("Asked for in a conversation")


class Attention(models.TextChoices):
    """Why a rule that was decided on is before a reviewer again."""

    EXPIRED = "expired", gettext_lazy("It expired")
    STALE = "stale", gettext_lazy("No recent evidence")
    CLASH = "clash", gettext_lazy("It clashes with the policy")
    ERASED = "erased", gettext_lazy("Its wording was erased")
    REGROWN = "regrown", gettext_lazy("Its evidence has grown")


class RuleManager(TenantManager["Rule"]):
    def get_queryset(self) -> models.QuerySet["Rule"]:
        """A rule has no words without its current version."""
        return super().get_queryset().select_related("current", "agent")


class Rule(TenantRecord, Head):
    """A learned instruction. Its words and scope are in its versions; `latest` is its revision."""

    # Where it was learned. This agent's policy gives the thresholds, however wide the rule has become.
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", verbose_name=gettext_lazy("agent"))
    current: Any = models.ForeignKey("RuleVersion", models.DO_NOTHING, null=True, related_name="+")
    status = FSMField(gettext_lazy("status"), max_length=16, choices=Status, default=Status.CANDIDATE.value)
    origin = models.CharField(gettext_lazy("origin"), max_length=16, choices=Origin)
    # Learning may refine or drop a candidate until a person has edited it or decided on it.
    is_learning = models.BooleanField(default=False)
    attention = models.CharField(max_length=16, choices=Attention, blank=True)
    expires_at = models.DateTimeField(gettext_lazy("expires"), null=True)
    # Feedback from before this does not vote against it.
    new_since = models.DateTimeField(null=True)
    replaces = models.ForeignKey("self", models.SET_NULL, null=True, related_name="replacements")
    # The rule that it was merged into or replaced by, which takes its further evidence.
    successor = models.ForeignKey("self", models.SET_NULL, null=True, related_name="predecessors")
    # The support at which it comes back after being rejected or retired.
    returns_at = models.PositiveIntegerField(null=True)
    # The entries of the policy that it touched when it was approved.
    accepted_clashes = ArrayField(models.TextField(), default=list)
    decided_at = models.DateTimeField(null=True)

    support = models.PositiveIntegerField(gettext_lazy("for"), default=0)
    oppose = models.PositiveIntegerField(gettext_lazy("against"), default=0)
    drafts = models.PositiveIntegerField(default=0)
    people = models.PositiveIntegerField(default=0)
    score = models.FloatField(gettext_lazy("score"), default=0)
    ready = models.BooleanField(gettext_lazy("ready"), default=False)
    # When all its evidence was last counted. None when that is due.
    scored_at = models.DateTimeField(null=True)
    supported_at = models.DateTimeField(null=True)

    not_personal = ("accepted_clashes",)
    objects: ClassVar[RuleManager] = RuleManager()
    history = history(without=("scored_at", "supported_at"))

    class Meta:
        verbose_name = gettext_lazy("rule")
        verbose_name_plural = gettext_lazy("rules")
        indexes = [models.Index(fields=["tenant", "status"])]
        constraints = [
            models.CheckConstraint(
                condition=Q(status__in=LIVE, live__isnull=False, live=F("latest"))
                | (~Q(status__in=LIVE) & Q(live=None)),
                name="only_the_approved_revision_is_live",
            )
        ]
        triggers = [
            pgtrigger.FSM(name="life_cycle", field="status", transitions=STEPS),
            pgtrigger.Trigger(
                name="live_by_approval",
                when=pgtrigger.Before,
                operation=pgtrigger.Insert | pgtrigger.Update,
                condition=pgtrigger.Condition("NEW.live IS NOT NULL"),
                func="""
                    PERFORM 1 FROM reviews_review WHERE target_id = NEW.id AND version_id = NEW.current_id
                        AND number = NEW.live AND decision = 'approved';
                    IF NOT FOUND THEN
                        RAISE EXCEPTION 'nobody approved this revision';
                    END IF;
                    RETURN NEW;
                """,
            ),
        ]

    def __str__(self) -> str:
        return str(self.current)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        self.unlink("replaces")
        self.unlink("successor")
        return super().delete(*args, **kwargs)

    def unlink(self, field: str) -> None:
        """Clears `field` of the rules that point here. One by one, since a bulk write leaves no history."""
        for other in Rule.objects.filter(**{field: self}):
            setattr(other, field, None)
            other.save(update_fields=[field])

    @property
    def tally(self) -> Tally:
        return Tally(self.support, self.oppose, self.drafts, self.people)

    @transition(status, source="candidate", target="approved")
    def approve(self) -> None:
        self.live = self.latest

    @transition(status, source="approved", target="active")
    def activate(self) -> None:
        """The rollout says for whom."""

    @transition(status, source="candidate", target="rejected")
    def reject(self) -> None:
        """It keeps gathering evidence."""

    @transition(status, source=LIVE, target="retired")
    def retire(self) -> None:
        self.live = None

    @transition(status, source=LIVE, target="candidate")
    def return_for_review(self) -> None:
        self.live = None

    @transition(status, source=CLOSED, target="candidate")
    def reopen(self) -> None:
        self.successor, self.returns_at = None, None


class RuleVersion(SpaceRecord, Version):
    """`space` is the subject whose words the wording may hold, and `author` the member who wrote it."""

    head = models.ForeignKey(Rule, models.CASCADE, related_name="versions")
    space = space_key(null=True)
    # Further subjects whose words a language model had before it when it wrote this.
    other_sources = ArrayField(models.UUIDField(), default=list)
    text = PersonalText(gettext_lazy("wording"))
    machine_check = PersonalJSON(gettext_lazy("check"), null=True)
    risk = models.CharField(gettext_lazy("risk"), max_length=8, choices=Risk)
    level = models.CharField(gettext_lazy("applies to"), max_length=8, choices=Level)
    # The id of the space, agent, team or tenant that the level names.
    target_id = models.UUIDField(db_index=True)
    scene = models.CharField(gettext_lazy("scene"), max_length=64, blank=True)

    not_personal = ("scene",)
    content_fields = ("text", "machine_check", "risk", "level", "target_id", "scene")
    outlives_erasure = True

    class Meta(Version.Meta):
        pass

    def __str__(self) -> str:
        return self.text or _("(wording erased)")

    @cached_property
    def parsed_check(self) -> Check | None:
        return Check.model_validate(self.machine_check) if self.machine_check else None

    @cached_property
    def meaning(self) -> Meaning:
        return meaning_of(self.text, self.parsed_check)

    @property
    def reach(self) -> Reach:
        return Reach(Level(self.level), self.target_id, self.scene)


class Basis(models.TextChoices):
    COMMENT = "comment", gettext_lazy("By its comment")
    TAG = "tag", gettext_lazy("By its tag")
    CHECK = "check", gettext_lazy("By the machine check")
    MODEL = "model", gettext_lazy("As a language model read it")


class Evidence(SpaceRecord):
    """What one piece of feedback says of one rule. `voting` decides which of these count."""

    rule = models.ForeignKey(Rule, models.CASCADE, related_name="evidence", db_index=False)
    feedback = models.ForeignKey(Feedback, models.CASCADE, related_name="evidence")
    basis = models.CharField(max_length=8, choices=Basis)
    supports = models.BooleanField()
    # Whether the rule's tally counts it. None until it has been looked at.
    is_vote = models.BooleanField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rule", "feedback", "basis"], name="evidence_once")]
        indexes = [
            models.Index(fields=["rule", "id"], condition=Q(is_vote=True), name="votes_on_a_rule"),
            models.Index(fields=["rule"], condition=Q(is_vote=None), name="evidence_to_count"),
        ]


def readable_rules() -> models.QuerySet[Rule]:
    """Without those worded from a subject whose erasure is under way."""
    return Rule.objects.filter(current__isnull=False).exclude(current__space__in=spaces_being_erased())


def described_rules() -> models.QuerySet[Rule]:
    """With the `percent` of each one's rollout, and the `subject` or `team_name` that it is for."""
    target = OuterRef("current__target_id")
    return readable_rules().annotate(
        percent=Subquery(Rollout.objects.filter(target_id=OuterRef("id"), ended_at=None).values("percent")),
        subject=Subquery(Space.objects.filter(id=target).values("subject")),
        team_name=Subquery(Team.objects.filter(id=target).values("slug")),
    )
