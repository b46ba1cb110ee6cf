"""What `growth` measures. Each case's docstring names its input. Rows are copied in where that is no step."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import partial
from itertools import count, islice
from typing import Any
from uuid import uuid4

from django.utils import timezone

from benchmarks.growth_meter import Trial
from foundation.access.actors import ADMINS, Actor
from foundation.audit.log import change
from foundation.compiled import insert_all
from foundation.ids import new_id
from foundation.jobs.queue import KINDS, enqueue
from foundation.spaces.models import Space
from foundation.spaces.scope import Subject, ensure_space
from foundation.tenants.models import Membership
from governance.feedback.models import Feedback
from governance.rollouts.models import Rollout
from governance.rollouts.phases import change_rollout
from governance.rules.checks import Check
from governance.rules.decisions import approve_rule
from governance.rules.models import Origin, Rule
from governance.rules.reach import Reach
from governance.rules.revisions import Content, create_rule
from governance.runs.models import Outcome, Run

# Of every draft's habits, what it has and what editors put in its place.
_HABITS = [("Needless to say,", ""), ("🎉", ""), ("We utilize it.", "We use it.")]
_FOLLOWED = 0.9
_FACT = "I am allergic to quinces."


def _copy(rows: Iterable[Any]) -> None:
    remaining = iter(rows)
    while batch := list(islice(remaining, 2000)):
        insert_all(batch)


def _spaces(trial: Trial, number: int) -> list[Space]:
    spaces = [Space(agent=trial.agent, subject_type="user", subject=f"user-{n}") for n in range(number)]
    _copy(spaces)
    return spaces


def _edit(trial: Trial) -> dict[str, str]:
    before, after, (drafted, fixed) = trial.text(1), trial.text(1), trial.chance.choice(_HABITS)
    kept = fixed if trial.chance.random() < _FOLLOWED else drafted
    texts = {"draft": f"{before} {drafted} {after}", "final": f"{before} {kept} {after}"}
    return texts | {
        "actor": f"editor-{trial.chance.randrange(20)}",
        "actor_role": "reviewer",
        "verdict": "edited",
    }


def _live_rule(trial: Trial, phrase: str, percent: int = 100) -> Any:
    check = {"feature": "phrase", "phrase": phrase, "at_most": 0}
    rule = trial.call("POST", "/rules", admin=True, agent="bot", text=f"Never write “{phrase}”.", check=check)
    approval = {"revision": 1, "reason": "House style", "percent": percent}
    return trial.call("POST", f"/rules/{rule['id']}/approve", admin=True, **approval)


def _say(trial: Trial, thread: str, turns: int) -> None:
    messages = [{"role": ("user", "assistant")[n % 2], "content": trial.text()} for n in range(turns)]
    trial.call("POST", "/messages", subject="sam", thread=thread, messages=messages)


def _context(trial: Trial, **body: Any) -> Any:
    return trial.call("POST", "/context", subject="sam", query=trial.text(1), **body)


def _chore(trial: Trial, kind: str) -> None:
    enqueue(kind)
    trial.run_jobs()


def feedback(trial: Trial) -> None:
    """edits"""
    space, get = ensure_space(trial.agent, Subject("sam")), partial(trial.call, "GET", admin=True)

    def store(number: int) -> None:
        edits = (_edit(trial) for _ in range(number))
        _copy(
            Feedback(
                space=space,
                agent=trial.agent,
                person_key=edit["actor"],
                draft_key=uuid4().hex,
                tags=[],
                **edit,
            )
            for edit in edits
        )
        enqueue("learn_from_feedback", agent=trial.agent.id)

    def one_more() -> None:
        trial.call("POST", "/feedback", **_edit(trial))
        trial.run_jobs("learn_from_feedback")

    store(200)
    trial.run_jobs()
    store(trial.size - 200)
    trial.step("Count and mine them all", trial.run_jobs)
    trial.settle()
    trial.step("One more edit, posted and counted", one_more, times=10)
    trial.step("Mining after it", trial.run_jobs)
    rules = trial.step("`GET /rules`", lambda: get("/rules"), times=5)["results"]
    rule = max(rules, key=lambda rule: rule["support"])
    trial.step("A page of a rule's evidence", lambda: get(f"/rules/{rule['id']}/evidence"), times=3)
    trial.step("Its replay and conflicts", lambda: get(f"/rules/{rule['id']}/review"), times=3)
    approve = partial(trial.call, "POST", f"/rules/{rule['id']}/approve", admin=True)
    trial.step("Approving it, with a full recount", lambda: approve(revision=rule["revision"]))
    trial.step("Calibration", lambda: get("/rules/calibration"), times=3)


def rules(trial: Trial) -> None:
    """live rules, a tenth in shadow"""
    numbers, admin = count(), Actor.of(Membership.objects.get())
    for place in range(trial.size):  # Without the searches for a twin and a rival, which are timed below.
        check = Check(feature="phrase", phrase=f"stock phrase {place}", at_most=0)
        content = Content(f"Never write “{check.phrase}”.", Reach.of(trial.agent), check)
        approve_rule(admin, rule := create_rule(trial.agent, Origin.PERSON, content), 1, reason="House style")
        if place % 10:
            with change(admin, ADMINS):
                change_rollout(admin, Rollout.objects.get(target_id=rule.id), percent=100)
                rule.activate()
                rule.save()
    in_shadow = Rule.objects.filter(status="approved").earliest("id")
    trial.settle()
    trial.step(
        "Proposing and activating one more", lambda: _live_rule(trial, f"cliché {next(numbers)}"), times=3
    )
    trial.step("`/context`, first after a change", lambda: _context(trial))
    trial.step("`/context`, warm", lambda: _context(trial), times=20)
    trial.step("`/check`", lambda: trial.call("POST", "/check", subject="sam", text=trial.text(6)), times=20)
    paths = [f"/runs/{_context(trial)['run_id']}/outcome" for _ in range(50)]
    trial.step("An outcome", lambda: trial.call("POST", paths.pop(), output=trial.text(6)), times=50)
    review = partial(trial.call, "GET", f"/rules/{in_shadow.id}/review", admin=True)
    trial.step("Shadow results and conflicts of one", review, times=3)
    trial.step("Watching every rollout, with news", lambda: _chore(trial, "rollouts.watch"))
    trial.step("Watching every rollout, with none", lambda: _chore(trial, "rollouts.watch"))
    trial.call("POST", "/feedback", **_edit(trial))
    trial.step("Counting one edit", lambda: trial.run_jobs("learn_from_feedback"))


def thread(trial: Trial) -> None:
    """turns in one thread"""
    trial.call(
        "POST", "/messages", subject="sam", thread="long", messages=[{"role": "user", "content": _FACT}]
    )
    for _ in range(trial.size // 100):
        _say(trial, "long", 100)
    trial.step("Extracting memories", lambda: trial.run_jobs("memories.extract"))
    trial.step("Summarising it all", lambda: trial.run_jobs("summaries.summarise"))
    trial.run_jobs()
    trial.settle()
    _context(trial, thread="long")
    trial.step("One more `POST /messages`", lambda: _say(trial, "long", 2), times=20)
    trial.step("The next summary", lambda: trial.run_jobs("summaries.summarise"))
    _context(trial, thread="long")  # It embeds the newest passages, since no worker does.
    trial.step("`/context` in it", lambda: _context(trial, thread="long"), times=20)
    trial.run_jobs()
    [memory] = trial.call("POST", "/search", subject="sam", query=_FACT, kinds=["memory"], limit=1)["results"]
    trial.step("Forgetting its first memory", lambda: trial.call("DELETE", f"/memories/{memory['id']}"))
    trial.step("Rebuilding what held it", trial.run_jobs)


def threads(trial: Trial) -> None:
    """threads of 25 messages"""
    for number in range(trial.size):
        _say(trial, f"thread-{number}", 25)
    trial.step("Extracting memories", lambda: trial.run_jobs("memories.extract"))
    trial.step("Summarising", lambda: trial.run_jobs("summaries.summarise"))


def memories(trial: Trial) -> None:
    """memories"""
    openings = [
        "I like",
        "I often talk about",
        "I have",
        "My friend collects",
        "I never eat",
        "I am learning",
    ]
    words = sorted({word for word in trial.text(5000).split() if word.isalpha() and len(word) > 4})

    def fact() -> str:
        return f"{trial.chance.choice(openings)} {' '.join(trial.chance.sample(words, 3)).lower()}."

    def one_more() -> None:
        trial.call("POST", "/memories", subject="sam", text=fact(), importance=0.9)

    for _ in range(trial.size // 100):
        said = [{"role": "user", "content": fact()} for _ in range(100)]
        trial.call("POST", "/messages", subject="sam", thread="facts", messages=said)
    trial.step("Extracting them", lambda: trial.run_jobs("memories.extract"))
    trial.step("Topics and profile", lambda: trial.run_jobs("file_topics", "write_profile"))
    trial.settle()
    trial.step("One more `POST /memories`", one_more, times=10)
    trial.step("Topics and profile after it", lambda: trial.run_jobs("file_topics", "write_profile"))


def runs(trial: Trial) -> None:
    """runs with outcomes"""
    _live_rule(trial, "awesome", percent=50)
    first, rollout = _context(trial)["run_id"], Rollout.objects.get()
    model, spaces = Run.objects.values().get(), _spaces(trial, trial.size // 10)

    def store(number: int) -> None:
        made = []
        for space in trial.chance.choices(spaces, k=number):
            arms = {str(rollout.id): rollout.arm_of(trial.agent.id, space.id).value}
            own = {"id": new_id(), "created_at": timezone.now(), "space_id": space.id, "unit": space.id}
            made.append(Run(**model | own | {"arms": arms}))
        insert_all(made)
        insert_all([Outcome(space_id=run.space_id, run_id=run.id, output=trial.text(4)) for run in made])
        judged = {"actor": "ann", "actor_role": "reviewer", "verdict": "approved", "is_counted": True}
        _copy(
            Feedback(space_id=run.space_id, agent=trial.agent, run_id=run.id, **judged) for run in made[::20]
        )

    for _ in range(trial.size // 500):
        store(500)
    trial.settle()
    trial.step("Measuring a rollout", lambda: _chore(trial, "rollouts.watch"))
    store(5)
    trial.step("Watching it, five runs later", lambda: _chore(trial, "rollouts.watch"))
    trial.step(
        "`GET /rollouts/{id}`", lambda: trial.call("GET", f"/rollouts/{rollout.id}", admin=True), times=5
    )
    trial.step("Watching for drift", lambda: _chore(trial, "drift.watch"))
    diff = partial(trial.call, "GET", f"/runs/{first}/diff/{_context(trial)['run_id']}", admin=True)
    trial.step("Comparing two runs", diff, times=5)


def document(trial: Trial) -> None:
    """pages of a document"""
    text = "\n\n".join(f"# Page {number}\n\n{trial.text(60)}" for number in range(trial.size))
    put = partial(trial.call, "POST", "/documents", source="manual.md")
    trial.step("Adding it", lambda: put(text=text))
    stored = trial.step("A new version", lambda: put(text=f"{text} The end."))
    trial.step("Removing it", lambda: trial.call("DELETE", f"/documents/{stored['id']}"))


def chores(trial: Trial) -> None:
    """subjects, with nothing to do"""
    _spaces(trial, trial.size)
    trial.settle()
    for kind in sorted(KINDS.values(), key=lambda kind: kind.every or timedelta()):
        if kind.every:
            trial.step(f"`{kind.name}`", partial(_chore, trial, kind.name), times=3)


# With the small size of each.
CASES: dict[str, tuple[Callable[[Trial], None], int]] = {
    case.__name__: (case, size)
    for case, size in [
        (feedback, 10_000),
        (rules, 50),
        (thread, 1000),
        (threads, 40),
        (memories, 1000),
        (runs, 10_000),
        (document, 50),
        (chores, 10_000),
    ]
}
