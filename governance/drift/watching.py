"""The watch over what agents say: against the persona version's first outputs, its limits and the judge."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from foundation.access.actors import SYSTEM, Actor
from foundation.audit.log import change
from foundation.versions import IS_LIVE
from governance.drift.alerts import RUNS_SHOWN, open_alerts, raise_alert
from governance.drift.models import Alert
from governance.drift.outputs import Output, first, last, reported
from governance.drift.stages import JUDGE, OUTPUTS_JUDGED, hearing_of
from governance.drift.style import BASELINE_OUTPUTS, WINDOWS, Finding, style_shift
from governance.personas.limits import broken_limits
from governance.personas.models import PersonaVersion
from governance.rollouts.models import Rollout
from governance.runs.models import Outcome
from prompts_registry.generation import generate
from prompts_registry.models import Generation
from prompts_registry.refs import Ref

# Of the latest 30 outputs.
FEWEST_BREAKING_A_LIMIT = 3
FEWEST_OUT_OF_CHARACTER = 6
_STILL_ACTIVE = timedelta(days=1)
_MOST_SCENES = 20


def served_versions() -> QuerySet[PersonaVersion]:
    in_a_split = Rollout.objects.filter(ended_at=None, percent__gt=0).values("version_id")
    return PersonaVersion.objects.filter(IS_LIVE | Q(id__in=in_a_split)).select_related("head__agent")


def look_for_drift(version: PersonaVersion) -> None:
    """Scene by scene: a post and a reply may differ without either having changed."""
    recent = reported(version, timezone.now() - _STILL_ACTIVE).order_by("-run__created_at")
    scenes = Counter(recent.values_list("run__scene", flat=True)[:1000])
    for scene, _count in scenes.most_common(_MOST_SCENES):
        _look_at_scene(version, scene)


def ask_the_judge(version: PersonaVersion) -> None:
    """One call for the latest 30 outputs, once that many have come since it last ruled."""
    rulings = Generation.objects.filter(
        stage=JUDGE.name,
        status=Generation.Status.SUCCEEDED,
        trial=False,
        agent=version.head.agent,
        input_refs__contains=[Ref("persona", version.id).as_json()],
    )
    ruled_at = rulings.aggregate(at=Max("created_at"))["at"] or version.created_at
    outputs = last(_unreviewed(version, "").filter(run__created_at__gt=ruled_at), OUTPUTS_JUDGED)
    if len(outputs) < OUTPUTS_JUDGED:
        return
    hearing, refs = hearing_of(version, outputs)
    ruling = generate(JUDGE, hearing, owner=version.head.agent, space=None, inputs=refs).answer
    flagged = [outputs[number - 1] for number in ruling.out_of_character]
    if len(flagged) >= FEWEST_OUT_OF_CHARACTER:
        finding = Finding("judge", None, len(flagged) / len(outputs))
        _alert(version, "", [finding], [output for output in outputs if output not in flagged], flagged)


def _look_at_scene(version: PersonaVersion, scene: str) -> None:
    outcomes = _unreviewed(version, scene).filter(run__scene=scene)
    baseline, latest = first(outcomes, BASELINE_OUTPUTS), last(outcomes, max(WINDOWS))
    in_baseline = set(baseline)
    later = [output for output in latest if output not in in_baseline]
    findings = style_shift([output.text for output in baseline], [output.text for output in later])

    broken = {output: broken_limits(version.parsed.limits, output.text) for output in latest[-min(WINDOWS) :]}
    counts = Counter(name for names in broken.values() for name in names)
    breaches = [
        Finding(name, None, count / len(broken))
        for name, count in counts.items()
        if count >= FEWEST_BREAKING_A_LIMIT
    ]
    if breaches:
        keeping = [output for output in baseline if not broken_limits(version.parsed.limits, output.text)]
        _alert(version, scene, breaches + findings, keeping, [output for output in broken if broken[output]])
    elif findings:
        _alert(version, scene, findings, baseline, later)


def _unreviewed(version: PersonaVersion, scene: str) -> QuerySet[Outcome]:
    """The outputs since a person last closed an alert here; none while one is open."""
    latest = Alert.objects.filter(persona_version=version, scene=scene).order_by("created_at").last()
    if latest and not latest.closed_at:
        return Outcome.objects.none()
    return reported(version, latest.closed_at if latest else None)


def _alert(
    version: PersonaVersion,
    scene: str,
    findings: list[Finding],
    before: Sequence[Output],
    after: Sequence[Output],
) -> None:
    actor = Actor.system()
    with change(actor, SYSTEM):
        if not open_alerts().filter(persona_version=version, scene=scene).exists():
            raise_alert(
                actor,
                Alert.Kind.DRIFT,
                findings,
                agent=version.head.agent,
                persona_version=version,
                scene=scene,
                before_run_ids=[output.run_id for output in reversed(before[-RUNS_SHOWN:])],
                after_run_ids=[output.run_id for output in reversed(after[-RUNS_SHOWN:])],
            )
