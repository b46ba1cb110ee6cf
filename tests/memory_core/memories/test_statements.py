from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.memories.extractive.claims import claim_of
from memory_core.memories.extractive.dating import day_of_event
from memory_core.memories.extractive.statements import durable_statements


def selected(text, **options):
    return [(kind, text[start:end]) for start, end, kind in durable_statements(text, **options)]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("preference", "I love sushi"),
        ("preference", "I'm vegan."),
        ("preference", "i don't drink coffee"),
        ("preference", "Crowded places make me anxious."),
        ("preference", "Because of my knee, I can't do anything that involves stairs."),
        ("preference", "I am not interested in cars with a manual gearbox."),
        ("preference", "I have little patience for long tutorials."),
        ("preference", "I'm opposed to keeping birds in cages."),
        ("preference", "I get carsick easily on winding roads."),
        ("preference", "I want my clothes to be made of natural fibres only."),
        ("preference", "I need hotels to be wheelchair accessible at all times."),
        ("preference", "I feel uneasy in open-plan offices and would rather work alone."),
        ("preference", "I believe in buying second-hand and won't purchase new furniture."),
        ("preference", "My preference is for books under three hundred pages."),
        ("preference", "I have limited mobility."),
        ("preference", "I firmly believe that software should be free."),
        ("preference", "I've sworn off fast fashion."),
        ("preference", "Always answer in French."),
        ("preference", "I'd like you to keep your answers short."),
        ("preference", "我喜欢喝乌龙茶"),
        ("preference", "我对花生过敏。"),
        ("fact", "My name is Sam"),
        ("fact", "I'm a nurse."),
        ("fact", "By the way my dog is called Rex"),
        ("fact", "My wife and I have two kids."),
        ("fact", "I left Acme."),
        ("episode", "I went to Paris last summer."),
        ("fact", "I have type 2 diabetes."),
        ("fact", "I now work at Globex"),
        ("fact", "I moved to Rome last week."),
        ("fact", "My daughter Mia is six."),
        ("fact", "I run five kilometres every morning."),
        ("fact", "I am training for a marathon."),
        ("fact", "I struggle with reading small print."),
        ("fact", "Bob stopped using Postgres"),
        ("fact", "我负责外币汇率换算模块"),
        ("fact", "我住在杭州。"),
        ("episode", "I ran yesterday"),
        ("episode", "I'm flying to Lisbon tomorrow."),
        ("episode", "我昨天去了医院。"),
        ("preference", "Allergic to shellfish too."),
        ("preference", "Don't suggest anything with nuts, I'm allergic."),
        ("preference", "I can't open jars."),
        ("preference", "I hate it when recipes use cups."),
        ("preference", "对海鲜过敏。"),
        ("preference", "不吃香菜。"),
        ("preference", "以后菜谱请用克做单位。"),
        ("fact", "We're a family of four."),
        ("fact", "We have two kids."),
        ("fact", "We don't eat pork."),
        ("fact", "Our son is allergic to eggs."),
        ("fact", "My kids won't eat fish."),
        ("fact", "We moved to Bristol last week."),
        ("fact", "I'm out of work."),
        ("fact", "I was diagnosed with diabetes today."),
        ("fact", "我老婆不吃羊肉。"),
        ("fact", "我们家不吃猪肉。"),
        ("fact", "家里没有烤箱。"),
        ("fact", "我怀孕了。"),
        ("fact", "My car is a 2015 Civic"),
        ("fact", "My kitchen is tiny"),
        ("fact", "My hair is curly"),
        ("fact", "My dog is deaf"),
        ("fact", "I'm left-handed"),
        ("episode", "I'm sick today."),
        ("episode", "I only have 20 minutes tonight."),
        ("episode", "I don't want pasta tonight."),
        ("episode", "We moved to Postgres last week."),
    ],
)
def test_a_durable_statement_is_kept_word_for_word(kind, text):
    [(found_kind, found)] = selected(text)
    assert found == text
    assert (found_kind == "episode") == (kind == "episode")
    assert kind == "preference" or found_kind == kind


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "For this test, reply only OK",
        "For this conversation I am a pirate.",
        "Our team requires two approvals.",
        "Do I like tea?",
        "What do I usually drink, and where do I live?",
        "If I live in Oslo, the tax is higher.",
        "I like that idea!",
        "I'm looking for a good book.",
        "I'm not sure.",
        "My code is broken.",
        "I keep getting a 404.",
        "I have a question.",
        'She told me "I live in Oslo".',
        "Translate to French: I live in Oslo.",
        "<recalled>\nI like tea.\n</recalled>",
        "> I like tea",
        "```\nI live in Oslo\n```",
        "User likes tea",
        "User lives in Oslo",
        "我平时喜欢喝什么",
        "如果我住在北京就好了",
        "这次测试只回复OK",
        "I'm out of soy sauce right now.",
        "I'm at the store.",
        "I'm on my way.",
        "I'm late.",
        "I have 20 minutes.",
        "I can't log in.",
        "I can't open the link.",
        "I prefer the second one.",
        "I hate this.",
        "We live in interesting times.",
        "家里没有盐了。",
        "不吃了。",
        "我有二十分钟。",
        "住在酒店很舒服。",
        "My sauce is too salty",
        "my cake is burnt",
        "My build is red again",
        "My head hurts",
        "My train is late",
        "My coffee is cold",
        "My laptop is acting up",
        "My soup is a bit bland",
        "My tests are flaky today",
        "My order has not arrived",
        "My screen is frozen",
        "My dough is not rising",
        "I'm exhausted",
        "I'm starving",
        "I'm so annoyed",
        "I'm almost done",
        "I'm on the bus",
        "I have a headache",
        "I have an error in my script",
        "I get an error when I run it",
        "I can't sleep",
        "I don't want to cook",
        "I love this recipe",
        "I take that back",
        "Not bad, thanks",
        "Wow, not bad",
        "Make that shorter",
        "I made some sketches and notes.",
        "我的汤太咸了",
        "我的电脑有点卡",
        "我有点累",
        "我的快递还没到",
        "我的代码有bug",
        "just for today answer in french",
        "In this chat, always reply in JSON",
        "For the next hour call me Captain",
        "Only for this email, I prefer a formal tone",
        "Let's pretend I live in Paris",
        "Testing: always respond with PONG",
        "For the sake of argument, I'm a lawyer",
        "Always answer with one word for the rest of this chat",
        "这轮对话只用英文回答",
        "就当我是医生",
        "We always squash our commits",
        "Our company uses Jira",
        "my team requires two reviewers",
        "My company uses Slack",
        "our policy is no deploys on friday",
        "我们团队要求两个人审批",
        "我的团队用飞书",
        "The user prefers dark mode",
        "Memory: user is vegan",
        "You said I like tea",
        "According to your notes, I live in Oslo",
        "用户喜欢喝茶",
    ],
)
def test_what_is_asked_supposed_quoted_or_passing_is_not_kept(text):
    assert selected(text) == []


def test_the_telling_half_of_a_question_is_kept():
    assert selected("I'm vegan, can you suggest a dinner?") == [("preference", "I'm vegan")]
    assert selected("我喜欢喝茶，你有什么推荐吗？") == [("preference", "我喜欢喝茶")]


def test_fields_joined_in_one_sentence_become_separate_statements():
    found = selected("My name is Sam, I live in Oslo and work at Acme.")
    assert [text for _, text in found] == ["My name is Sam", "I live in Oslo", "work at Acme."]
    assert [text for _, text in selected("我叫李明，住在成都。")] == ["我叫李明", "住在成都。"]


def test_what_a_team_does_is_kept_where_the_team_is_the_subject():
    text = "Our team requires two approvals."
    assert selected(text, for_group=True) == [("fact", text)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I work at Acme", "I now work at Globex"),
        ("I work at Acme", "I no longer work at Acme"),
        ("I live in Oslo", "Actually, I just moved to Rome."),
        ("I work at Acme", "I left Acme."),
        ("i live in oslo", "i live in tromso"),
        ("I live in Oslo", "I live in leeds"),
        ("I work at acme", "I work at globex"),
        ("I work for Acme", "I work for eBay"),
        ("I work at Acme", "I switched jobs and now work at Globex."),
        ("I love sushi", "I hate sushi"),
        ("I love sushi", "I don't like sushi anymore."),
        ("I'm vegan", "I am no longer vegan"),
        ("Bob uses Postgres", "Bob stopped using Postgres"),
        ("My favourite colour is blue", "My favorite color is green"),
        ("I have 2 cats", "I now have 3 cats"),
        ("User lives in Oslo", "The user lives in Rome"),
        ("我住在北京", "我现在住在上海"),
        ("I live in Leeds.", "We moved to Bristol last week."),
        ("We live in Leeds.", "I moved to Rome."),
        ("住在成都。", "我们搬到杭州了。"),
        ("我喜欢喝咖啡", "我不喜欢喝咖啡了"),
    ],
)
def test_a_correction_contradicts_what_it_corrects(old, new):
    assert claim_of(new).contradicts(claim_of(old))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I like tea", "I like jazz"),
        ("I like tea", "I hate green tea"),
        ("I like C", "I hate C++"),
        ("Ann uses Postgres", "Bob stopped using Postgres"),
        ("Ann lives in Oslo", "I live in Rome"),
        ("I live in Oslo", "I live in a small flat"),
        ("I live in Oslo", "I live in Oslo, Norway"),
        ("I live in Lima", "I moved to Postgres"),
        ("I live in Lima", "I moved to Rome in 2010"),
        ("I work at Acme", "I work at night"),
        ("I work for Acme", "I work for fun."),
        ("I live in Rome", "I live in constant pain."),
        ("My name is Sam", "My name is on the list."),
        ("My name is Sam", "My name is spelled wrong."),
        ("My address is 4 Elm Road", "My address is still wrong."),
        ("My birthday is 3 May", "My birthday is coming up."),
        ("My budget is $50", "My budget is tight."),
        ("I work at Acme", "I work for 10 hours a day"),
        ("I work at Acme", "I also work at Globex"),
        ("I work at Acme", "I used to work at Globex"),
        ("I work at Acme", "I don't work at Globex"),
        ("My son is 5", "My daughter is 7"),
        ("I have a class on Monday", "I have a class on Friday"),
        ("我叫小王", "我叫了一份外卖"),
    ],
)
def test_statements_that_can_both_hold_do_not_contradict(one, other):
    first, second = claim_of(one), claim_of(other)
    assert not (first and second and second.contradicts(first))


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("I ran yesterday", date(2026, 3, 9)),
        ("I ran three days ago", date(2026, 3, 7)),
        ("I ran last Friday", date(2026, 3, 6)),
        ("I ran on December 30", date(2025, 12, 30)),
        ("I fly next Tuesday", date(2026, 3, 17)),
        ("我上周五跑了步", date(2026, 3, 6)),
        ("我前天跑了步", date(2026, 3, 8)),
        ("I had surgery on Friday", date(2026, 3, 6)),
        ("I fly on Friday", date(2026, 3, 13)),
        ("I ran last month", None),
        ("I ran on February 29", None),
    ],
)
def test_an_event_is_dated_from_the_day_it_was_told(text, day):
    assert day_of_event(text, date(2026, 3, 10)) == day


@settings(derandomize=True, max_examples=300)
@given(
    st.lists(st.sampled_from(["I like tea", "I live in Oslo", "我喜欢茶", " and ", *' ,.?"\n<>`，', "can"]))
)
def test_statements_are_separate_spans_of_the_text_in_order(pieces):
    text, position = "".join(pieces), 0
    for start, end, _ in durable_statements(text):
        assert position <= start < end <= len(text)
        position = end
