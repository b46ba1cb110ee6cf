"""Which later statement replaces which earlier one, with no language model."""

import pytest

from memory_core.memories.extractive.claims import claim_of
from memory_core.memories.extractive.statements import durable_statements
from memory_core.memories.extractive.wording import wording_of

CHANGES = [
    ("I work at Initech", "I've joined Hooli as a designer"),
    ("I'm employed by Siemens", "I just started at Philips"),
    ("I work at Acme", "I don't work there anymore"),
    ("I work at Acme", "I got laid off from Acme"),
    ("I work at Acme", "My new employer is Globex"),
    ("I live in Oslo", "I moved to Tromsø"),
    ("I live in Leeds", "We've just moved to Hebden Bridge"),
    ("i live in denver", "i moved to boulder last month"),
    ("I live in Oslo", "im living in rome now"),
    ("My home is in Cork", "I've relocated to Galway"),
    ("I drive a Honda", "I drive a Tesla now"),
    ("I'm a nurse", "I'm a teacher now"),
    ("My phone is a Pixel", "My phone is an iPhone now"),
    ("My manager is Priya", "My manager is Tom now"),
    ("I'm single", "I'm married now"),
    ("I study at MIT", "I now study at Stanford"),
    ("Call me Sam", "Call me Samuel from now on"),
    ("My dentist is Dr Lee", "My new dentist is Dr Patel"),
    ("I use Vim", "I switched from Vim to Emacs"),
    ("我住在成都", "我搬到绵阳了"),
    ("我在腾讯工作", "我现在在字节上班"),
    ("我是护士", "我现在是老师了"),
    ("我的经理是王强", "我的经理现在是李娜"),
    ("I adore cilantro", "I can't stand cilantro"),
    ("i like running", "i dont like running anymore"),
    ("I'm a big fan of jazz", "I'm not a fan of jazz anymore"),
    ("I enjoy hiking", "I've gone off hiking"),
    ("I drink coffee every morning", "I quit coffee"),
    ("I smoke a pack a day", "I don't smoke anymore"),
    ("I'm vegetarian on weekdays", "I'm not vegetarian anymore"),
    ("I'm a strict vegan", "I'm no longer vegan"),
    ("I'm vegan", "I stopped being vegan"),
    ("I have a dog", "I don't have a dog anymore"),
    ("I play tennis on Sundays", "I no longer play tennis"),
    ("I'm allergic to cats", "Turns out I'm not allergic to cats"),
    ("I prefer tea to coffee", "I prefer coffee to tea"),
    ("I don't eat meat", "I eat meat again"),
    ("I love spicy food so much", "I really hate spicy food now"),
    ("I go to the gym every day", "I stopped going to the gym"),
    ("I'm learning Spanish", "I'm not learning Spanish anymore"),
    ("My son loves trains", "My son hates trains"),
    ("我喜欢吃香菜", "我讨厌香菜"),
    ("我吃素", "我不再吃素了"),
    ("我每天喝咖啡", "我戒咖啡了"),
    ("我养了一只猫", "我不养猫了"),
    ("我对花生过敏", "我对花生不过敏"),
    ("my rent is 900", "my rent is 950 now"),
    ("My rent is $900", "My rent went up to $950"),
    ("I have two kids", "I have three kids now"),
    ("I'm 34", "I'm 35 now"),
    ("I work at Acme", "I quit Acme"),
    ("I work at Acme", "I quit my job"),
]
BOTH_HOLD = [
    ("I work at Acme", "I joined Duolingo"),
    ("Raj drinks coffee", "Mei quit drinking coffee"),
    ("I speak French", "I speak German"),
    ("I have a dog", "I have a cat"),
    ("I play piano", "I don't play guitar"),
    ("I'm allergic to peanuts", "I'm allergic to shellfish"),
    ("My sister lives in Paris", "I live in Rome"),
    ("My sister lives in Paris", "My brother lives in Madrid"),
    ("I live in Lima", "I moved to Python 3"),
    ("I live in Lima", "I moved to Android"),
    ("I live in Lima", "I moved to Marketing"),
    ("I live in Lima", "I moved to a standing desk"),
    ("I work at Acme", "I work at Starbucks on weekends"),
    ("I work at Acme", "I work for my kids' future"),
    ("I love coffee", "I don't drink coffee after 6pm"),
    ("I'm vegetarian", "My wife is not vegetarian anymore"),
    ("I like tea", "I don't like tea with milk"),
    ("I eat fish on Fridays", "I don't eat fish on Mondays"),
    ("I'm a nurse", "I'm a mother now"),
    ("I live in Oslo", "I live in Rome in the summer"),
    ("I live in Oslo", "I've lived in Rome"),
    ("I work at Acme", "I have worked at Globex"),
    ("My friend is a doctor", "My friend is a pilot"),
    ("I like jazz", "I like jazz, not rock"),
    ("I love dogs", "I don't have dogs anymore"),
    ("i live in oslo", "i live in constant fear of spiders"),
    ("我喜欢茶", "我喜欢爵士乐"),
    ("我住在北京", "我妈住在上海"),
    ("我是老师", "我是北京人"),
    ("我在华为上班", "我在咖啡馆工作了一下午"),
    ("I'm allergic to cats and dogs", "I'm not allergic to cats"),
    ("I drink tea", "I don't drink anymore"),
    ("I have a dog allergy", "I don't have a dog anymore"),
]


def replaces(new, old):
    later, earlier = claim_of(new), claim_of(old)
    return bool(later and earlier and (later.contradicts(earlier) or later.ends(earlier)))


@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_a_change_is_kept_and_replaces_what_it_changes(old, new):
    assert durable_statements(old)
    assert durable_statements(new)
    assert replaces(new, old)


@pytest.mark.parametrize(("old", "new"), BOTH_HOLD)
def test_what_can_hold_beside_a_statement_leaves_it_alone(old, new):
    assert not replaces(new, old)


def test_contractions_make_no_other_wording():
    assert len(set(map(wording_of, ["I don't eat pork", "I do not eat pork.", "i dont eat pork"]))) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I'm vegetarian on weekdays", "I'm not vegetarian anymore"),
        ("I drink coffee every morning", "I quit coffee"),
        ("I smoke a pack a day", "I don't smoke anymore"),
        ("I use Vim", "I switched from Vim to Emacs"),
        ("I live in Leeds", "We've just moved to Hebden Bridge"),
    ],
)
def test_only_the_change_stays_active(alice, old, new):
    alice.says(old)
    alice.says(new, thread="t2")
    assert (alice.texts(), alice.texts(status="retired")) == ([new], [old])


@pytest.mark.parametrize(
    ("slip", "correction", "meant"),
    [
        ("I'm allergic to peanuts", "I meant walnuts, not peanuts", "I'm allergic to walnuts"),
        ("I love figs and peanuts", "sorry i meant walnuts not peanuts", "I love figs and walnuts"),
        ("My daughter is called Mia", "Sorry, it's Maya, not Mia", "My daughter is called Maya"),
        ("I live in Austin", "Not Austin, Boston", "I live in Boston"),
        ("I take metformin daily", "I said metformin but I meant metoprolol", "I take metoprolol daily"),
        ("I play the violin", "Oops, I meant viola", "I play the viola"),
        ("我对花生过敏", "说错了，是核桃，不是花生", "我对核桃过敏"),
    ],
)
def test_a_slip_is_put_right_in_the_memory_that_had_it_and_a_rebuild_agrees(alice, slip, correction, meant):
    alice.says(slip)
    alice.says(correction)
    assert (alice.texts(), alice.texts(status="retired")) == ([meant], [slip])
    alice.consolidate(rebuild=True)
    assert (alice.texts(), alice.texts(status="retired")) == ([meant], [slip])
    assert meant in alice.profile()


def test_a_slip_is_put_right_within_one_message(alice):
    alice.says("I'm allergic to peanuts. I meant walnuts, not peanuts.")
    assert alice.texts() == ["I'm allergic to walnuts."]


@pytest.mark.parametrize("request_", ["Any recipe with peanuts?", "Any recipe with walnuts?"])
def test_correcting_a_request_or_the_agent_changes_no_memory(alice, request_):
    alice.says("I love peanuts", request_, "I meant walnuts, not peanuts")
    assert alice.texts() == ["I love peanuts"]


def test_what_was_said_long_ago_is_no_slip(alice):
    alice.says("I love peanuts", created_at="2025-01-01T12:00:00Z")
    alice.says("I meant walnuts, not peanuts")
    assert alice.texts() == ["I love peanuts"]


def test_a_phrase_repeated_many_times_is_read_without_trying_every_split():
    assert claim_of("I moved" + " from a" * 40).key == ""
