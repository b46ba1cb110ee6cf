"""Random feedback, edits, decisions and rollouts, against a record kept from people's calls alone."""

from contextlib import ExitStack

from django.db import transaction
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.governance.rules.steps import comment, context, edit, rules_of, step

WORDINGS = ["Never use emojis", "No emoji please", "Always use emojis", "Use metric units", "Offer a refund"]
SUBJECTS = st.sampled_from(["alice", "bob"])
SCENES = st.sampled_from([None, None, "post"])
LAST_PICK = 5
PICK = st.integers(0, LAST_PICK)
PERCENTS = st.sampled_from([100, 100, 50])


def test_nothing_unapproved_is_ever_served(acme, run_jobs):
    bot, people = acme.bot, st.sampled_from([acme.admin, acme.admin, acme.reviewer, acme.auditor, acme.bot])
    assert all(player.api for player in (bot, acme.admin, acme.reviewer, acme.auditor))
    ever_served = set()

    class Governance(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.example = ExitStack()
            self.example.enter_context(transaction.atomic())
            self.approved = {}  # By id: the rule as a person approved it.
            self.percent = {}

        def teardown(self):
            transaction.set_rollback(True)
            self.example.close()

        @initialize()
        def rules_start_at_every_stage(self):
            comment(bot, "Always use emojis", subject="bob")
            comment(bot, "Sign off as Luna")
            comment(bot, "Use metric units", subject="bob", scene="post")
            comment(bot, "Use metric units", subject="bob", actor_role="end_user")
            comment(bot, "Never use emojis", subject="alice")
            run_jobs()
            for percent in (100, 100, 100, None):
                self.someone_approves(0, acme.reviewer, percent, "")

        def chosen(self, pick, *fitting):
            """Mostly a rule that the step is open to; for the last pick, any."""
            rules = rules_of(acme)
            rules = [each for each in rules if each["status"] in fitting and pick < LAST_PICK] or rules
            return rules[pick % len(rules)] if rules else None

        def withdraw(self, rule_id):
            self.approved.pop(rule_id, None)
            self.percent.pop(rule_id, None)

        @rule(
            text=st.sampled_from(WORDINGS), subject=SUBJECTS, scene=SCENES, is_user=st.booleans(), start=PICK
        )
        def comments_arrive(self, text, subject, scene, is_user, start):
            role = "end_user" if is_user else "reviewer"
            comment(bot, text, start=start, subject=subject, scene=scene, actor_role=role)
            run_jobs()

        @rule(draft=st.sampled_from(["{} 🎉", "Great question! {}"]), subject=SUBJECTS, start=PICK)
        def edits_arrive(self, draft, subject, start):
            edit(bot, draft, "{}", start=start, subject=subject)
            run_jobs()

        @rule(pick=PICK, person=people, percent=st.none() | PERCENTS, reason=st.sampled_from(["Why not", ""]))
        def someone_approves(self, pick, person, percent, reason):
            seen = self.chosen(pick, "candidate")
            if seen and step(person, seen, "approve", percent=percent, reason=reason).status_code == 200:
                assert person in (acme.admin, acme.reviewer)
                assert person is acme.admin or (seen["ready"] and seen["risk"] == "low")
                assert seen["ready"] or reason
                self.approved[seen["id"]], self.percent[seen["id"]] = seen, percent

        @rule(pick=PICK, person=people, percent=PERCENTS, lag=st.sampled_from([0, 0, 1]))
        def someone_activates(self, pick, person, percent, lag):
            if seen := self.chosen(pick, "approved", "active"):
                answer = step(person, seen, "activate", percent=percent, revision=seen["revision"] - lag)
                if answer.status_code == 200:
                    assert not lag
                    self.percent[seen["id"]] = percent

        @rule(pick=PICK, person=people, name=st.sampled_from(["reject", "retire", "reopen"]))
        def someone_closes_or_reopens(self, pick, person, name):
            if (seen := self.chosen(pick)) and step(person, seen, name, reason="No").status_code == 200:
                self.withdraw(seen["id"])

        @rule(
            pick=PICK,
            person=people,
            change=st.sampled_from(
                [*({"text": text} for text in WORDINGS), {"scene": "post"}, {"level": "team"}]
            ),
        )
        def someone_edits(self, pick, person, change):
            if seen := self.chosen(pick):
                answer = person.api.patch(f"/rules/{seen['id']}", revision=seen["revision"], **change)
                if answer.status_code == 200 and answer.json()["revision"] != seen["revision"]:
                    self.withdraw(seen["id"])

        @rule(subject=SUBJECTS, path=st.sampled_from(["/subjects/erase", "/rules/reset"]))
        def a_subject_leaves_or_resets(self, subject, path):
            assert bot.api.post(path, subject=subject).status_code in (200, 202)
            run_jobs()
            still_live = {each["id"] for each in rules_of(acme) if each["percent"] is not None}
            for rule_id, seen in list(self.approved.items()):
                if seen["subject"] == subject or (path.endswith("erase") and rule_id not in still_live):
                    self.withdraw(rule_id)

        @invariant()
        def what_is_served_is_what_people_approved_and_activated(self):
            for subject, scene in [("alice", "post"), ("bob", None)]:
                answer = context(bot, subject, scene=scene)
                allowed = {
                    (seen["id"], seen["revision"], seen["text"]): self.percent[seen["id"]]
                    for seen in self.approved.values()
                    if self.percent[seen["id"]]
                    and seen["subject"] in (None, subject)
                    and seen["scene"] in (None, scene)
                }
                served = {(each["id"], each["revision"], each["text"]) for each in answer["rules"]}
                assert {key for key, percent in allowed.items() if percent == 100} <= served <= set(allowed)
                texts = {text for *_, text in served}
                assert {text for text in WORDINGS if text in str(answer["messages"])} <= texts
                assert not ("Always use emojis" in texts and texts & set(WORDINGS[:2]))
                ever_served.update(texts)

    limits = {"max_examples": 5, "stateful_step_count": 20, "deadline": None, "database": None}
    run_state_machine_as_test(
        Governance, settings=settings(derandomize=True, suppress_health_check=list(HealthCheck), **limits)
    )
    assert ever_served
