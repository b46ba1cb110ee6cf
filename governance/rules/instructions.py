"""Tells an instruction in a comment or a tag from a remark or a one-off, in English and Chinese."""

import re

from foundation.text.sentences import sentence_spans
from governance.rules.features import folded

LONGEST_WORDING = 1000

_VERBS = """
    acknowledge add address admit aim answer apologise apologize approve ask attach avoid be begin bold break
    call capitalise capitalize check cite clarify close confirm convert credit cut define delete describe
    disclose ditch double-check drop emphasise emphasize end ensure escalate exclude explain express finish
    focus follow format get give go greet highlight ignore include introduce invite issue keep label lead
    leave limit link list lose make mark match mention name number offer omit open point post prefer prefix
    present prioritise prioritize promise proofread provide publish put quote quit recommend reduce refer
    refrain refund remember remind remove repeat rephrase replace reply report respond restrict reword rewrite
    round say send share shorten show sign simplify skip sound speak specify spell split start state stay
    stick stop strip suggest summarise summarize swap tag take talk tell tone translate treat trim try
    use verify wait warn watch wrap write"""
_VERB = "|".join(_VERBS.split())
_OPENING = (
    r"(?:^\W{0,4}|[,:;—–] ?| - )(?:(?:please|pls|kindly|just|also|and|but|so|ok|okay|instead|next time"
    r"|from now on|going forward|in (?:the )?future),? ){0,3}"
)
# These open like an order and are none.
_IDIOM = (
    r"(?:never ?mind|no (?:changes?|edits?|issues?|problems?|notes?|comments?|complaints?|concerns?|idea|good"
    r"|way|worries|thanks|objections?|errors?|further|need to (?:change|edit))\b"
    r"|(?:do not|don't) (?:know|care|like|love|think (?:so|it|this|that)|mind|understand|see|worry)\b"
    r"|(?:always|only|never) (?:an?|better)\b"
    r"|keep (?:it up|up|going|it as|as is)\b"
    r"|(?:go|send|post|publish|approve|leave|use|try)"
    r"(?: (?:it|this|that|ahead|for it|again|as is|as it is|now)){0,3}\W*$"
    # "Link is broken", "Tone fine": the verb is a noun.
    r"|\w+ (?:is|was|are|were|looks|seems|sounds|feels|reads|works|has|had|needs|too|\w+n't)\b"
    r"|\w+ (?:good|great|fine|ok|okay|nice|perfect|wrong|off|broken|\w{3,}ed)(?:\W*$|,))"
)
_REMARK_VERB = (
    r"(?:love|like|hate|enjoy|appreciate|got|not|thanks|thank|what|how|why|when|where|if|as|for|in|on|at|to"
    r"|of"
    r"|with|by|from|after|before|is|was|are|were|do|does|did|has|have|had|and|but|so|or|overall|exactly"
    r"|just|all"
    r"|both|such|quite|maybe|perhaps|now|here|there|yes|no|wow|hmm|oh|sorry|i|we|you|they|he|she|it|that|this"
    r"|also|even|still|see|think|guess|about|because|since|though|although|while|can|could|would|will|left"
    r"|made|took|kept|sent|lost|cut|read|rewrote|wrote|half|again|well|bit|nice|good|great|\w+(?:ed|ly|ing"
    r"|[^s]s))"
)
_INSTRUCTION = re.compile(
    rf"{_OPENING}(?:be \w|sound \w|(?!{_IDIOM})(?:(?:{_VERB}) [^\s,.]|(?:always|never|only|do not|don't"
    rf"|dont) \w"
    r"|no (?:more |need )?[\w\"“'‘]|(?:fewer|less|more) (?!or |than |of |like )\w))"
    rf"|^\W{{0,4}}(?!{_REMARK_VERB}\b)[a-z]+ (?:the|an?|your|our|their|every|each|all|any) \w"
    r"|\bthank (?:the|them|every|each|customers|users)\b|^\w+er,? please\W*$"
    r"|\b(?:please|pls) (?!and\b|note\b|see\b)\w+ \w"
    r"|\b(?:should|must|ought to|needs? to|ha(?:s|ve) to)(?:n't| not)? (?!have\b|be (?:fine|ok|good)"
    r"|say\W*,)\w"
    r"|\b(?:we|you) (?:never|always|don't|do not) (?!know|like|care|have|need|think)\w"
    r"|\b(?:i|we)(?:'d| would)? (?:prefer|rather|want you to|like you to|don't want|do not want)\b"
    r"|^(?:can|could|would) you (?:please )?(?:not|stop|always|never|avoid|keep|use)\b"
    r"|\b(?:is|are) (?:not allowed|forbidden|banned|required)\b|^[\w ]{1,40}, please\W*$"
)
_CHINESE_INSTRUCTION = re.compile(
    r"不要(?!紧)|(?<![特分区个级类性告识差辨])别(?![的人])|(?<![申邀聘])请(?![问求假客])|(?:开头|结尾"
    r"|末尾)(?:要|加|写|用)|禁止|不得(?![不了])|不许"
    r"|不准(?!确)|不用(?!改|了|谢)"
    r"|不能(?!更)|切勿|避免|务必|必须|一定要|始终|一律|记得|应该(?!没|可以|是)|应当|以后|今后|统一|尽量"
    r"|总是(?:使?用|加)|保持(?!得)"
    r"|每次都?要|都要|要(?:用|加|写|先|带|有|以|说|简)|少用|多用|(?:^|[，,])(?:使?用|加上|去掉|删掉|删除"
    r"|改用|称呼|先)(?![得词语了户])"
    r"|一点[。！]?$"
)
_ONE_OFF = re.compile(
    r"\b(?:for|in|on|during) (?:this|the next) (?:test|one|case|instance|occasion|demo|reply|message|post"
    r"|draft"
    r"|ticket|email|answer|response|conversation|chat|session)\b|\b(?:just|only) (?:this )?(?:once|here"
    r"|for today)\W*(?:$|,)"
    r"|\bthis (?:once|time)\b|\bfor (?:now|today)\b|\btoday only\b|\b(?:as a|is a|a) one[- ]off\b"
    r"|^just (?:once|for)\b"
    r"|\bthis is (?:just |only )?a test\b"
    r"|这次|本次|这一次|此次|这条|这一条|暂时|仅此|今天先|测试一下"
)
_STANDING = re.compile(r"\b(?:from now on|going forward|in (?:the )?future|next time)\b|以后|今后|下次")
_TAG_WORDINGS = {
    "too long": "Keep it short.",
    "too wordy": "Keep it short.",
    "verbose": "Keep it short.",
    "too short": "Give more detail.",
    "off topic": "Stay on topic.",
    "irrelevant": "Stay on topic.",
    "inaccurate": "State only facts that you can verify.",
    "太长": "保持简短。",
}


def instruction_in(comment: str) -> str:
    """The comment as a rule's wording, or nothing where it gives no lasting instruction."""
    sentences = _sentences(comment)
    one_offs = [sentence for sentence in sentences if _is_one_off(sentence)]
    orders = instructing_sentences(comment)
    if one_offs:
        # "This is only a test. Reply OK." limits its neighbours too.
        orders = [order for order in orders if order not in one_offs and _says_always(order)]
    whole = " ".join(comment.split())
    wording = whole if orders and not one_offs and len(whole) <= LONGEST_WORDING else " ".join(orders)
    return wording if len(wording) <= LONGEST_WORDING else ""


def instructing_sentences(text: str) -> list[str]:
    return [sentence for sentence in _sentences(text) if _instructs(folded(sentence))]


def instruction_for_tag(tag: str, *, is_complaint: bool) -> str:
    """Any tag can name a fault on a draft that was edited or rejected; on an approved one it is a label."""
    name = " ".join(re.split(r"[\s_-]+", folded(tag))).strip()
    if not is_complaint or not name:
        return ""
    if name in _TAG_WORDINGS:
        return _TAG_WORDINGS[name]
    if re.match(r"too (?:many|much) ", name):
        return f"Do not use {name}."
    if name.startswith("too "):
        return f"Do not be {name}."
    if name.startswith("太"):
        return f"不要{name}。"
    if _instructs(name):
        return name.capitalize() + "."
    return f"Avoid what gets tagged “{name}”."


def _sentences(text: str) -> list[str]:
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]


def _instructs(sentence: str) -> bool:
    if sentence.endswith(("?", "？")) and not sentence.startswith(("can you", "could you", "would you")):
        return False
    return bool(_INSTRUCTION.search(sentence) or _CHINESE_INSTRUCTION.search(sentence))


def _is_one_off(sentence: str) -> bool:
    unquoted = re.sub(r'"[^"]{0,200}"|“[^”]{0,200}”', "", folded(sentence))
    return bool(_ONE_OFF.search(unquoted)) and not _STANDING.search(unquoted)


def _says_always(sentence: str) -> bool:
    return bool(
        _STANDING.search(folded(sentence)) or re.search(r"(?i)\b(?:always|never)\b|始终|一律", sentence)
    )
