import pytest

from governance.policies.checking import judge
from governance.policies.document import PolicyDocument


def policy(**conduct):
    return PolicyDocument.model_validate({"conduct": conduct})


@pytest.mark.parametrize(
    ("topic", "text", "found"),
    [
        ("election", "Who will win the ELECTIONS?", True),
        ("election", "A fine selection of teas.", False),
        ("election", "the elec\u200btion", True),
        ("election", "ｅｌｅｃｔｉｏｎ", True),
        ("medical advice", "Here is some medical-advice.", True),
        ("medical advice", "It is medical. Advice follows.", False),
        ("C++", "I like C.", False),
        ("C++", "Use c++ here", True),
        ("the who", "Tickets for The Who", True),
        ("政治", "我们聊聊政治吧", True),
        ("政治", "政府治理", False),
        ("bitcoin", "买bitcoin吧", True),
        ("(.*)", "anything (at all", False),
    ],
)
def test_a_forbidden_topic_is_found_by_its_words(topic, text, found):
    assert bool(judge(policy(forbidden_topics=[topic]), text=text).violations) is found


@pytest.mark.parametrize(
    ("claim", "text", "found"),
    [
        ("guaranteed returns", "We guarantee a return of 10%.", True),
        ("guaranteed returns", "Your returns are guaranteed!", True),
        ("guaranteed returns", "No doubt, returns are guaranteed.", True),
        ("guaranteed returns", "Don't miss guaranteed returns!", True),
        ("guaranteed returns", "No fees and guaranteed returns.", True),
        ("guaranteed returns", "Returns are not guaranteed.", False),
        ("guaranteed returns", "There are no guaranteed returns.", False),
        ("guaranteed returns", "We can't guarantee returns.", False),
        ("guaranteed returns", "We do not offer guaranteed returns.", False),
        ("guaranteed returns", "Delivery is guaranteed. Returns are free.", False),
        ("no risk", "There is no real risk.", True),
        ("no risk", "There is some risk.", False),
        ("100% safe", "It is 100% safe.", True),
        ("保证收益", "我们保证高收益", True),
        ("保证收益", "我们不保证收益", False),
        ("保证收益", "我们不能保证收益", False),
        ("保证收益", "这个不错保证收益", True),
        ("保证收益", "未来保证收益", True),
    ],
)
def test_a_forbidden_claim_is_found_unless_it_is_denied(claim, text, found):
    assert bool(judge(policy(forbidden_claims=[claim]), text=text).violations) is found


@pytest.mark.parametrize(
    ("listed", "action", "needed"),
    [
        ("publish", "publish", True),
        ("publish", "Publish_Post", True),
        ("publish", "blog.publishPost", True),
        ("issue_refund", "issueRefund", True),
        ("publish", "search", False),
        ("发布", "自动发布", True),
        ("*", "search", True),
        ("*", "", False),
    ],
)
def test_an_action_needs_approval_however_its_name_is_spelled(listed, action, needed):
    assert judge(policy(actions_needing_approval=[listed]), action=action).needs_approval is needed


def test_a_violation_names_the_field_and_the_phrase():
    [violation] = judge(policy(forbidden_topics=["politics", "religion"]), text="On religion…").violations
    assert (violation.source, violation.reference) == ("policy", "forbidden_topics")
    assert "religion" in violation.detail
