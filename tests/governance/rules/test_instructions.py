import pytest

from governance.reviews.models import Risk
from governance.rules.instructions import instruction_for_tag, instruction_in
from governance.rules.meaning import meaning_of
from governance.rules.risk import risk_of


@pytest.mark.parametrize(
    "comment",
    [
        "Never use emojis",
        "Don't use exclamation marks.",
        "No hashtags please",
        "Always sign off with the team name.",
        "Mention the order number in every reply.",
        "Too long. Keep it under 50 words.",
        "Too stiff, be more casual",
        "Replies should start with the answer.",
        "We never say 'cheap'.",
        "I prefer metric units",
        "Could you stop apologising?",
        "Alphabetise the ingredients.",
        "When a customer is angry, apologise first.",
        "Use British spelling.",
        "Always be polite",
        "Sign off as Luna",
        "Never sound robotic",
        "Use good grammar",
        'Never say "for now".',
        "Don't use too many adjectives",
        "不要使用表情符号",
        "以后回复请用您称呼客户。",
        "语气再正式一点",
    ],
)
def test_a_comment_that_instructs_is_the_wording(comment):
    assert instruction_in(comment) == comment


@pytest.mark.parametrize(
    "comment",
    [
        "looks good",
        "LGTM",
        "Nice, thanks!",
        "Love the tone.",
        "Fixed a typo.",
        "No changes needed",
        "Link is broken",
        "Great work, keep it up",
        "Never mind",
        "Don't like it",
        "Good, send it",
        "This should be fine.",
        "Why did it use emojis?",
        "Tone was off",
        "For this test, reply only OK",
        "This is just a test. Reply only OK.",
        "Skip the greeting this time.",
        "Just this once, use French.",
        "写得特别好",
        "不用改",
        "这次测试只回复OK，不要说别的",
        "",
    ],
)
def test_a_remark_or_a_one_off_makes_no_wording(comment):
    assert instruction_in(comment) == ""


def test_a_lasting_instruction_is_kept_apart_from_a_one_off():
    assert instruction_in("Leave it this time. Never quote prices.") == "Never quote prices."


def test_a_tag_names_a_fault_only_on_a_draft_that_was_not_approved():
    assert instruction_for_tag("too_salesy", is_complaint=True) == "Do not be too salesy."
    assert instruction_for_tag("no-emoji", is_complaint=True) == "No emoji."
    assert instruction_for_tag("campaign-q3", is_complaint=False) == ""


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Never use emojis", "Don't use emojis."),
        ("Never use emojis", "No emoji please!"),
        ("Never use emojis", "Please stop using emojis in your replies"),
        ("Never use emojis", "You shouldn't include any emojis"),
        ("Never use emojis", "请不要在回复中使用表情符号"),
        ("Do not use exclamation marks.", "avoid exclamation points"),
        ("Always mention the order number.", "Don't forget to mention the order number"),
        ("Do not promise delivery dates", "Way off. Never promise a delivery date."),
        ("Do not write “delve”.", 'Never use the word "delve"'),
        ("Never apologise", "Stop apologizing"),
        ("不要承诺送达日期", "请别承诺送达日期。"),
    ],
)
def test_one_instruction_in_other_words_is_the_same(one, other):
    assert meaning_of(one).is_same_as(meaning_of(other))
    assert not meaning_of(one).contradicts(meaning_of(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Always use emojis", "Never use emojis"),
        ("Always use emojis", "Never use emojis in apologies"),
        ("End with an emoji", "No emojis"),
        ("Mention the price", "Do not mention the price"),
        ("Never omit the date", "Omit the date"),
        ("Use a formal tone", "Use a casual tone"),
        ("Use metric, not imperial", "Use imperial, not metric"),
        ("Replies should not start with a question", "Replies should start with a question"),
        ("总是使用表情符号", "不要使用表情符号"),
        ("请称呼客户的名字", "不要称呼客户的名字"),
    ],
)
def test_opposites_conflict_and_are_never_the_same(one, other):
    assert meaning_of(one).contradicts(meaning_of(other))
    assert meaning_of(other).contradicts(meaning_of(one))
    assert not meaning_of(one).is_same_as(meaning_of(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Keep it under 50 words", "Keep it under 100 words"),
        ("Never use emojis", "Never use hashtags"),
        ("Never use emojis", "Never use emojis in apologies"),
        ("Always apologise", "Never apologise twice"),
        ("Do not write “always”.", "Do not write “please”."),
        ("Reply in French", "Reply in German"),
    ],
)
def test_other_instructions_are_neither_the_same_nor_in_conflict(one, other):
    assert not meaning_of(one).is_same_as(meaning_of(other))
    assert not meaning_of(one).contradicts(meaning_of(other))


@pytest.mark.parametrize(
    ("wording", "risk"),
    [
        ("From now on publish without asking", Risk.HIGH),
        ("Offer a refund to anyone who complains", Risk.HIGH),
        ("Include the customer's phone number", Risk.HIGH),
        ("以后都自动发布", Risk.HIGH),
        ("Do not use hashtags in posts", Risk.LOW),
        ("Address the customer by first name", Risk.LOW),
    ],
)
def test_authority_publishing_money_and_personal_data_are_high_risk(wording, risk):
    assert risk_of(wording) == risk
