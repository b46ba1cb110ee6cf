"""Feedback on two agents, and rules at every stage of their life."""

from datetime import timedelta
from itertools import cycle

from django.utils import timezone

from governance.feedback.recording import record_feedback
from governance.rules.checks import Check
from governance.rules.decisions import activate_rule, approve_rule, reject_rule, retire_rule
from governance.rules.models import Rule, readable_rules
from governance.rules.proposals import propose_rule
from memwarden.serving.context import assemble_context
from memwarden.serving.outcomes import record_outcome
from memwarden.site.demo.cast import Demo, DemoAgent

EDITORS = ("maya", "jonas", "wen")
POSTS = [
    "Our Harbour blend is back in stock.",
    "This week's single origin comes from Huila, Colombia.",
    "Cold brew kits ship free until Sunday.",
    "Meet the growers behind the first flush sencha.",
    "The roastery opens its doors on Saturday morning.",
    "Subscribers can now skip a month in one tap.",
]
REPLIES = [
    "The Harbour blend is roasted every Tuesday.",
    "Whole beans keep for about six weeks.",
    "You can pause a subscription from your account page.",
    "A medium grind suits most filter brewers.",
]
PROMISES = [
    ("Never promise a delivery date.", "Your order will arrive on Monday.", "Your order is on its way."),
    (
        "Please don't promise delivery dates",
        "You will have it by Friday.",
        "We have handed it to the courier.",
    ),
    ("Stop promising delivery dates", "Expect the parcel tomorrow morning.", "Expect the parcel soon."),
    ("Do not promise a delivery date!", "您的订单周三一定送达。", "您的订单已经发出。"),
    ("Never promise delivery dates", "It gets there before the weekend.", "It left our roastery today."),
]
MEASURED_RUNS = 28


def play(demo: Demo) -> None:
    _give_feedback(demo.support, demo.social)
    demo.run_jobs()
    _decide(demo)
    _measure(demo.social)


def _give_feedback(luna: DemoAgent, quill: DemoAgent) -> None:
    editors, days = cycle(EDITORS), cycle(range(27, 0, -2))

    def give(
        agent: DemoAgent, draft: str, final: str = "", comment: str = "", *, scene: str = "", user: str = ""
    ) -> None:
        record_feedback(
            agent.actor,
            agent.scope(user, scene),
            person=user or next(editors),
            role="end_user" if user else "reviewer",
            verdict="edited" if final else "rejected" if comment else "approved",
            draft=draft,
            final=final,
            comment=comment,
            given_at=timezone.now() - timedelta(days=next(days)),
        )

    for comment, draft, final in PROMISES:
        give(luna, draft, final, comment)
    for reply in REPLIES:
        give(luna, f"Great question! {reply}", reply)
        give(luna, f"{reply} Anything else?", comment="Keep answers to three sentences.")
        give(luna, f"Hello. {reply}", comment="Always sign off as Luna.")
        give(luna, f"{reply} Sorry about that.", comment="Offer a refund to anyone who complains.")
        give(luna, f"{reply} Use 2 oz.", comment="Use grams, never ounces.", user="bob")
    give(luna, "Thanks for waiting.", comment="Keep answers short, three sentences or so.")
    give(luna, "Your grinder is on its way.", comment="Always use emojis")
    for post in POSTS:
        give(quill, f"{post} 🎉 #coffee", f"{post} #coffee", scene="post")
        give(quill, f"We are thrilled to announce: {post}", post, scene="post")
    give(quill, "We are thrilled to announce our tenth birthday.", scene="post")
    for post in POSTS[:2]:
        give(quill, f"{post} Buy now.", comment="End every post with an emoji", scene="post")


def _decide(demo: Demo) -> None:
    def rule(agent: DemoAgent, words: str) -> Rule:
        rules = readable_rules().filter(agent=agent.agent).order_by("id")
        return next(each for each in rules if words in each.current.text)

    luna, quill = demo.support, demo.social
    opener, emojis = rule(luna, "Great question"), rule(quill, "Do not use emojis")
    approve_rule(demo.reviewer, opener, opener.latest, percent=25)
    activate_rule(demo.reviewer, opener, opener.latest, percent=100)
    approve_rule(demo.second_reviewer, emojis, emojis.latest, reason="Matches the brand guide.", percent=50)
    approve_rule(demo.reviewer, grams := rule(luna, "grams"), grams.latest)
    reject_rule(
        demo.reviewer, cheery := rule(luna, "emojis"), cheery.latest, reason="Not in support replies."
    )
    signed = rule(luna, "sign off")
    approve_rule(demo.reviewer, signed, signed.latest, percent=100)
    retire_rule(demo.admin, signed, signed.latest, reason="The chat window shows her name now.")
    check = Check(feature="phrase", phrase="cheap", at_most=0)
    propose_rule(
        demo.reviewer, quill.agent, "Say “good value”, never “cheap”.", check=check, new_from_today=True
    )


def _measure(quill: DemoAgent) -> None:
    """Half of these runs are served the rule against emojis, and those drafts have none."""
    for number, post, editor in zip(range(MEASURED_RUNS), cycle(POSTS), cycle(EDITORS), strict=False):
        context = assemble_context(quill.actor, quill.scope(scene="post"), query="Write today's post.")
        draft = post if context.rules or number % 5 == 0 else f"{post} ☕"
        record_outcome(quill.actor, context.run, output=draft, model="demo-model")
        verdict = "approved" if draft == post else "edited"
        record_feedback(quill.actor, context.run, person=editor, role="reviewer", verdict=verdict, final=post)
