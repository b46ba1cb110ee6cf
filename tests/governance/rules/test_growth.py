"""What keeps a rule cheap when it has many votes, or many rules beside it."""

import random
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from governance.feedback.recording import record_feedback
from governance.rules.checks import Check
from governance.rules.features import Features
from governance.rules.learning.rounds import count_new_feedback
from governance.rules.proposals import propose_rule
from governance.rules.scoring import Tally
from governance.rules.serving import rules_for
from governance.rules.voting import count_votes, thresholds_of, votes_on
from tests.governance.rules.steps import context, live_rule

NO_AWESOME = Check(feature="phrase", phrase="awesome", at_most=0)


def vote(cast, person, draft, *, supports=True, subject="sam", **fields):
    text = f"Awesome news {draft}"
    said = {"draft": text, "final": f"News {draft}" if supports else text} if draft is not None else {}
    given = {"role": "reviewer", "verdict": "edited"} | said | fields
    record_feedback(cast.bot.actor, cast.bot.scope(subject), person=person, **given)


@pytest.fixture(autouse=True)
def bot(acme):
    return acme.bot


@pytest.fixture
def much_voted(acme):
    rule = propose_rule(acme.reviewer.actor, acme.bot.agent, "Never write “awesome”.", check=NO_AWESOME)
    for number in range(60):
        vote(acme, "ann", number)
    count_new_feedback(acme.bot.agent)
    rule.refresh_from_db()
    return rule


def test_votes_added_one_by_one_give_the_tally_of_a_full_count(acme, much_voted):
    chance, fully_counted_at = random.Random(3), much_voted.scored_at
    for _ in range(40):
        draft = chance.choice([None, 0, 1, 100, 101])
        vote(
            acme,
            chance.choice(["ann", "ben", "cho", "dev"]),
            draft,
            supports=chance.random() < 0.5,
            role=chance.choice(["reviewer"] * 5 + ["end_user"]),
            given_at=timezone.now() - timedelta(days=chance.choice([0, 0, 0, 5, 400])),
            comment=much_voted.current.text if draft is None else "",
        )
        count_new_feedback(acme.bot.agent)
        much_voted.refresh_from_db()
        assert much_voted.tally == count_votes(much_voted, thresholds_of(much_voted))
        assert votes_on(much_voted).count() == much_voted.support + much_voted.oppose
    assert much_voted.scored_at == fully_counted_at
    assert much_voted.oppose > 0


def test_one_more_edit_reads_the_evidence_on_its_own_draft_only(acme, much_voted):
    vote(acme, "ben", 60)
    with CaptureQueriesContext(connection) as queries:
        count_new_feedback(acme.bot.agent)
    [ballots] = [query["sql"] for query in queries if "has_say" in str(query["sql"])]
    assert '"draft_key" IN (' in ballots
    much_voted.refresh_from_db()
    assert (much_voted.support, much_voted.drafts, much_voted.people) == (61, 61, 2)


def test_erasing_a_subject_gives_back_the_vote_that_theirs_replaced_without_a_full_count(acme, much_voted):
    vote(acme, "ann", 0, supports=False, subject="zoe")
    vote(acme, "ben", 1, subject="zoe")
    count_new_feedback(acme.bot.agent)
    fully_counted_at = much_voted.scored_at
    much_voted.refresh_from_db()
    assert much_voted.tally == Tally(support=60, oppose=1, drafts=59, people=2)
    assert acme.bot.api.post("/subjects/erase", subject="zoe").status_code == 202
    much_voted.refresh_from_db()
    assert much_voted.tally == Tally(support=60, oppose=0, drafts=60, people=1)
    assert (votes_on(much_voted).count(), much_voted.scored_at) == (60, fully_counted_at)


def test_a_warm_check_reads_no_rule(acme):
    live_rule(acme, "Never write “awesome”.", check=NO_AWESOME.model_dump())
    acme.bot.api.post("/check", text="Fine.")
    with CaptureQueriesContext(connection) as queries:
        assert len(acme.bot.api.post("/check", text="Awesome!").json()["violations"]) == 1
    assert not [query for query in queries if "rules_" in str(query["sql"])]


def test_a_subject_with_no_rules_of_their_own_costs_no_query_for_them(acme):
    live_rule(acme, "Answer in French.", subject="zoe")
    context(acme.bot, "sam")
    with CaptureQueriesContext(connection) as queries:
        assert context(acme.bot, "tom")["rules"] == []
    assert not [query for query in queries if "rules_" in str(query["sql"])]


def test_a_high_risk_rule_outweighs_a_scenes_and_that_a_general_one(acme):
    live_rule(acme, "Write in rhyme.")
    live_rule(acme, "Sign with a haiku.", scene="post")
    live_rule(acme, "Name the source.", risk="high")
    rules = rules_for(acme.bot.scope(scene="post"), None, acme.bot.agent.id).rules
    assert [rule.text[:4] for rule in sorted(rules, key=lambda rule: -rule.weight)] == [
        "Name",
        "Sign",
        "Writ",
    ]


@pytest.mark.parametrize(
    ("feature", "text"),
    [
        ("link", "See WWW.example.com"),
        ("link", "HTTP://a.b"),
        ("emoji", "1\u20e3"),
        ("hashtag", "＃好"),
        ("exclamation", "好！"),
    ],
)
def test_the_quick_look_for_a_feature_misses_none_of_its_forms(feature, text):
    assert Check(feature=feature, at_most=0).is_broken_by(Features(text))
