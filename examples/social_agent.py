"""Editors keep taking the hashtags out of an agent's posts, and that becomes a rule.

It needs no language model: the drafts below stand for what yours wrote.

    pip install ./client
    export MEMWARDEN_KEY=$(memwarden key create --tenant studio --agent poster)
    export MEMWARDEN_REVIEWER_TOKEN=$(memwarden key create --tenant studio --user lead --role reviewer)
    python examples/social_agent.py
"""

import os
import time

from memwarden_client import Memwarden

# The editor, the task, the agent's draft, and what was published.
EDITS = [
    ("maya", "Announce dark mode", "Dark mode is here. #design #launch", "Dark mode is here."),
    ("omar", "Announce faster sync", "Sync now takes half as long. #speed", "Sync now takes half as long."),
    ("maya", "Invite to the meetup", "Meet us in Lisbon on Friday. #meetup", "Meet us in Lisbon on Friday."),
    ("omar", "Announce exports", "You can export to CSV today. #data #new", "You can export to CSV today."),
    ("ines", "Thank the testers", "Thank you to all our testers. #grateful", "Thank you to all our testers."),
    (
        "ines",
        "Share the roadmap",
        "Our plans for spring are online. #roadmap",
        "Our plans for spring are online.",
    ),
]


def draft_and_edit(agent: Memwarden) -> None:
    for editor, task, draft, final in EDITS:
        context = agent.context(task, scene="post")  # Your model is sent `context.messages`.
        agent.report_outcome(context.run_id, draft)
        agent.give_feedback("edited", actor=editor, actor_role="reviewer", run_id=context.run_id, final=final)
    while agent.status().pending_jobs:
        time.sleep(0.2)


def review(reviewer: Memwarden) -> None:
    """A person does this in the console, with the evidence before them. An agent's key cannot."""
    for rule in reviewer.rules(agent="poster", status="candidate", ready=True).results:
        print(f"Proposed: {rule.text} ({rule.support} for, {rule.oppose} against, score {rule.score:.2f})")
        reviewer.decide_rule(rule.id, "approve", revision=rule.revision)
        reviewer.activate_rule(rule.id, revision=rule.revision, percent=100)


def show_rules(agent: Memwarden, when: str) -> None:
    rules = agent.context("Announce the new calendar view", scene="post").rules
    print(f"Served {when}: {' '.join(rule.text for rule in rules) or 'no rules'}")


def main() -> None:
    with Memwarden() as agent, Memwarden(key=os.environ["MEMWARDEN_REVIEWER_TOKEN"]) as reviewer:
        draft_and_edit(agent)
        show_rules(agent, "before review")
        review(reviewer)
        show_rules(agent, "after review")
        for violation in agent.check("The calendar view is live. #calendar", scene="post").violations:
            print(f"Caught before publishing: {violation.detail}")


if __name__ == "__main__":
    main()
