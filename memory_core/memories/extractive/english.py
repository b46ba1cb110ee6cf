"""What kind of durable statement an English sentence makes, judged by its grammar."""

import re

from memory_core.memories.extractive.kinds import EPISODE, FACT, PREFERENCE
from memory_core.memories.extractive.vocabulary import PEOPLE

ADVERBS = r"(?:(?:\w+ly|also|just|still|now|always|never|often|sometimes|much|even|do|kind of|no longer) )*"
_I = rf"\bi {ADVERBS}"
_I_AM = rf"\b(?:i'm|im|i am) {ADVERBS}"
_I_HAVE = rf"\b(?:i've|i have) {ADVERBS}"
_DO_NOT = rf"(?:don't|dont|do not) {ADVERBS}"
# The statement is the sentence's main clause: only a short lead-in or an earlier clause comes before it.
_OPENING = (
    r"(?:^|[,;:—–-] |\b(?:and|but|so|because|since|as|now|\w+ly|today|yesterday|btw|by the way|also|oh|hi|yes"
    r"|no|fyi) )"
)
_LIKING = r"(?:like|love|enjoy|adore|appreciate|value|favou?r)"
_POINTER = (
    r"(?:it|that|this|these|those|them|you|your|how|what|the (?:\w+ )?(?:idea|sound|suggestion|tip)s?)\b"
)

_NOT_MEANT = re.compile(
    r"^(?:if|suppose|imagine|pretend|assume|let's say|what if|translate|rewrite|proofread|say|repeat|write)\b"
    r"|\b(?:for|in|during|of) (?:this|the next|the following) (?:\w+ )?(?:test|message|reply|answer|response"
    r"|question|task|chat|conversation|session|exercise|e-?mail|draft|thread|game|story|hour|minute)s?\b"
    r"|\b(?:only|just) for (?:this|today)|\bsake of argument|^(?:let's (?:pretend|imagine|assume)|testing\b)"
    r"|^(?:you (?:said|say|told|think|wrote|mentioned)|according to you)|\b(?:just )?for now\b"
    r"|\bthis time\b|\bjust this once\b"
    r"|\b(?:just kidding|hypothetically|role-?play)|\b(?:don't|do not) (?:remember|save|store) (?:this|that)"
    r"|^(?:please )?forget\b"
)
_PREFERENCE = re.compile(
    rf"{_I}(?:prefer|dislike|hate|detest|despise|loathe|abhor|avoid|refuse|prioriti[sz]e|insist|boycott"
    r"|oppose"
    r"|object|abstain|steer clear|stay away|stick (?:to|with)|adhere|tend to|(?:can't|cannot|can not) "
    r"(?!wait|believe|seem"
    rf"|remember|recall|decide|find|thank|imagine|help|think|see|get|figure|log ?(?:in|on)|sign in|connect to"
    r"|(?:sleep|focus|concentrate|tell|say|hear you)\W*$|(?:open|load|download|access) (?:the|this|that|it"
    r"|my)\b)"
    rf"|(?:won't|will not|will only|would never|only|never|exclusively|always) (?!\w+ed\b|knew|thought|had)"
    rf"|{_LIKING} (?!{_POINTER})|find (?!it (?:interesting|fascinating)|that|this|out)"
    rf"|{_DO_NOT}(?:{_LIKING}|want(?! to(?: \w+)?\W*$)|care|eat|drink|wear|use|watch|play|listen|read|trust"
    rf"|believe in|support"
    rf"|buy|do)\b(?! {_POINTER})"
    rf"|(?:learn|work|study|focus|sleep) (?:best|better)|follow an? )"
    rf"|\bi(?:'d| would) {ADVERBS}(?:rather|prefer)|{_I_HAVE}always (?:loved|liked|hated|preferred|enjoyed)"
    rf"|{_I_AM}(?:not )?(?:an? )?(?:\w+ )?(?:allergic|intolerant|vegan|vegetarian|pescatarian|afraid of"
    r"|scared of"
    r"|terrified|averse|opposed|against|sensitive|fan of|fond of|passionate|into|uncomfortable|unwilling"
    r"|committed)\b"
    rf"|{_I_AM}(?:not|only) {ADVERBS}(?:interested|comfortable|keen|willing)"
    rf"|{_I_HAVE}(?:an? |no |zero )?(?:[\w-]+ ){{0,3}}"
    r"(?:aversion|preference|dislike|distaste|allerg|intolerance|phobia"
    r"|fear|objection|sensitivity|interest in|passion)"
    r"|\bmy (?:\w+ )?(?:favou?rite|preferred|preference|go-to)\b[^,]{0,40} (?:is|are)\b|\b(?:is|are) my "
    r"(?:\w+ )?favou?rite"
    r"|\b(?:makes?|gives?) me (?:\w+ )?(?:sick|anxious|nauseous|uncomfortable|headaches?|migraines?)"
    rf"|\bi\b[^.]{{0,120}}\b(?:(?:would|'d) rather|prefer|avoid|dislike|refuse|steer clear"
    r"|(?:won't|will not) (?:buy|purchase|use|eat|wear|consider|watch))\b"
    rf"|{_I}(?:believe in|care (?:\w+ )?about|feel (?:strongly|un\w+|anxious|sick|nauseous))"
    rf"|{_I}(?:want|need|expect)\b[^,]{{0,100}}\b(?:only|always|never|at all times|exclusively|must"
    r"|strictly)\b"
    r"|\bi(?:(?:'d| would) like| want| need) (?:you to (?:always|never|keep|call|answer|reply)|(?:your|all) "
    r"(?:answers|replies|responses))"
    r"|\bi(?:'m| am)? (?:strongly|absolutely|strictly|firmly|deeply|highly|solely|mainly|primarily|mostly"
    r"|generally) \w"
    rf"|{_I_HAVE}(?:sworn|vowed|given up|cut out|decided (?:not|never|to (?:avoid|stop|only))|never "
    r"(?:liked|enjoyed))"
    rf"|{_I_HAVE}(?:limited|restricted|reduced|impaired) |{_I}(?:must|have to|need to|try to|want to) "
    r"(?:avoid|limit|stay away)"
    r"|^(?:also |and )?(?:very |\w+ly )?(?:allergic|intolerant) to \w"
    r"|\b(?:important|matters|essential|a must) (?:to|for) me\b"
    r"|^(?:please |from now on,? )*(?:always|never) "
    r"(?:answer|reply|respond|write|use|speak|address|call|give|keep)\b"
    r"|^from now on,? (?:please )?(?:answer|reply|respond|write|use|speak|address|keep)\b"
)
_IRREGULAR_PAST = (
    r"went|got|took|made|had|bought|saw|met|found|began|ran|won|lost|did|gave|wrote|flew|drove|ate|sold|spent"
    r"|paid|left|quit|broke|built|came|fell|swam|rode|sent|became|caught|taught|sang|slept|drank|brought"
)
PAST = rf"(?:\w{{2,}}(?<!e)ed|{_IRREGULAR_PAST})"
_TROUBLE = r"(?:error|exception|warning|bug|typo|problem|issue|\d{3}|\w*ache|cold|fever|cough|hangover|flu)"
_LASTING_PARTICIPLE = (
    r"(?:married|retired|divorced|separated|engaged|widowed|based|located|(?:un)?employed|disabled|diagnosed"
    r"|licensed|certified|qualified|trained|enrolled|named|called|adopted|vaccinated|neutered|addicted"
    r"|obsessed)"
)
# Verbs about the conversation itself, or about a passing wish.
_PASSING = (
    r"(?:think|thought|guess|suppose|wonder|hope|wish|mean|meant|see|know|knew|understand|agree|appreciate"
    r"|feel|felt"
    r"|want|need|like|love|enjoy|remember|realize|realise|assume|bet|heard|hear|said|told|forgot"
    r"|apologi[sz]e|thank|promise"
    r"|will|would|should|could|might|may|can|must|shall|was|were|am|have|do|did|get it|figure|believe|plan"
    rf"|look forward|keep \w+ing|take (?:that|it)|get (?:an?|the|this) (?:\w+ )?{_TROUBLE}"
    r"|\w+n't|dont|\w+ly|also|just|still|now|always|never|often|sometimes|much|even|kind|no)"
)
_PASSING_STATE = (
    rf"(?:\w+ing|(?!{_LASTING_PARTICIPLE})\w{{2,}}ed(?!-)|too|almost|nearly|pretty|quite|kinda|super|off|up"
    r"|(?:on|in) (?:the|a|my) (?:bus|train|plane|phone|car|call|meeting|kitchen|office|middle|break|\w+ mood)"
    r"|asleep|awake|away|angry|mad|sad|upset|cold|hot|drunk|glad|sorry|sure|happy|curious|excited"
    r"|interested|open|ready|good|fine|ok|okay|here|back|done"
    r"|tired"
    r"|hungry|bored|busy|confused|afraid|unsure|worried|concerned|nervous|thrilled|grateful|thankful|proud"
    r"|impressed"
    r"|intrigued|fascinated|surprised|eager|keen|stuck|gonna|about|all|in the|such|so|very|not|a "
    r"(?:bit|little)|out of(?! work)|(?:low|short) on|at (?:the(?! university)|home|work)"
    r"|in a (?:hurry|rush)|on (?:my|the) way"
    r"|(?:home|full|late|early|lost|sick|thirsty|sleepy)(?=\W*$|,| now)"
    r"|\w+ly|also|just|still|now|always|never|often|sometimes|much|even|kind|no)"
)
# What a description of stays true: "My hair is curly". That of any other thing may not: "My sauce is salty".
_LASTING = (
    rf"(?:{PEOPLE}|home|house|flat|apartment|kitchen|garden|town|city|country|job|work|role|field|major"
    rf"|degree"
    r"|company|business|hair|skin|eyes|eyesight|vision|hearing|pressure|cholesterol|type|diet|language|tongue"
    r"|religion|pronouns|style|level|goal|hobby|hobbies|passion|background|\w*name|budget|schedule|commute"
    r"|doctor|dentist|teacher|landlord|employer|bank|editor|stack|email|address|zone|timezone)"
)
_MINE = r"my (?!(?:\w+ )?(?:question|point|guess|concern|idea|bad|apolog|problem|issue)\w*)"
_OF_MINE = (
    rf"{_MINE}(?:[\w'-]+ ){{0,3}}{_LASTING}(?:'s \w+)? (?:\w+ )?(?:(?:is|are) {ADVERBS}(?:not )?+"
    rf"(?:(?!{_PASSING_STATE}\b|broken|wrong|a mess)\w|afraid of|scared of|(?:very|so|quite) \w|\w+ly\W*$)"
    rf"|(?:has|have) (?!(?:an? |the )?{_TROUBLE}\b)|(?!is\b|has\b|was\b|says\b|keeps\b|seems\b|looks\b"
    rf"|feels\b"
    r"|wants\b|thinks\b)[a-z]+s \w|(?:can't|cannot|doesn't|don't|won't|no longer|love|like|hate|live|eat) )"
    rf"|{_MINE}(?:[\w'-]+ ){{1,4}}(?:(?:is|are) (?:now |actually )?(?:an? (?!bit|little|mess|disaster|pain)"
    r"|called|named|to \w|(?:on |at |in |every )?\W?(?:\d|\w+days?\b(?<!today)))"
    r"|(?:lives?|loves?|hates?|prefers?|starts?|ends?|uses?|meets|begins|costs|owns|teaches|runs on)\b)"
)
_NAMES_MINE = re.compile(rf"\b(?i:{_MINE})(?:[\w'-]+ ){{1,4}}(?:is|are) (?:now |in |on |at |the )?[A-Z][a-z]")
_FACT = re.compile(
    rf"{_OPENING}(?:{_I}(?:{_DO_NOT})?(?!(?:{_PASSING}|{PAST})\b)[a-z]+ \S"
    rf"|{_I_AM}(?:(?:not|very) )?(?!{_PASSING_STATE}\b)\w"
    rf"|{_I_AM}(?:working (?:at|for|as)|living|studying|learning"
    r"(?! more)|training for|majoring|raising|recovering|taking)\b"
    rf"|(?:{_I}(?:{_DO_NOT})?have|i'?ve got) (?!to\b|been\b|\w+ed\b|heard|seen|no idea|had\b|(?:\w+ ){{0,3}}"
    rf"(?:question|idea|feeling)s?\b|(?:an?|this|the) (?:\w+ )?{_TROUBLE}\b|(?:\w+ ){{1,2}}(?:minutes?"
    rf"|hours?)\W*$)\w"
    rf"|{_I_HAVE}(?:lived|worked|been (?:an? |diagnosed|married|vegan|vegetarian|living|working "
    r"(?:at|as|for)))"
    rf"|{_I_HAVE}been \w+ing\b[^,]{{0,50}} (?:for (?:\w+ ){{1,4}}(?:years?|months)|since)\b"
    rf"|{_I}(?:used to|moved to|grew up|was (?:born|raised|diagnosed)"
    r"|(?:stopped|quit|gave up) \w+ing|graduated|majored|studied"
    r"|must (?!say|admit)|need (?:an? |to have )?(?:[\w-]+ ){1,6}(?:because|due to))"
    rf"|{_OF_MINE}"
    r"|(?:please |you can |just )?call me \w|my name's|as an? [\w -]{3,40}, i\b)"
    r"|^(?:please )?(?:remember|note|keep in mind)(?: that|:) "
)
# A person's "we" is often their household, which is as much theirs as "I".
_OF_HOUSEHOLD = re.compile(
    rf"{_OPENING}(?:we(?:'re| are) (?:all |both )?(?:a (?:family|household) of|vegan|vegetarian|allergic)"
    rf"|we (?:{_DO_NOT}|never |only |can't )(?:eat|drink) \w"
    r"|we have \w+ (?:kids?|child|children|sons?|daughters?|dogs?|cats?)\b"
    r"|our (?:kids?|child|children|sons?|daughters?|baby|family|dogs?|cats?) (?:\w+ )?"
    r"(?:is|are|has|have|can't|doesn't|don't|won't|loves?|hates?) \w)"
)
_OF_GROUP = re.compile(
    rf"{_OPENING}(?:(?:our|my(?= team| company)) (?:[\w'-]+ ){{1,3}}(?:is|are|has|have|must|\w+s)\b"
    rf"|we {ADVERBS}(?!"
    rf"(?:{_PASSING}|{PAST})\b)[a-z]+ \S"
    r"|we (?:must|don't|do not|never|always|have|are|decided|agreed) )"
)
_OF_THEIR_TEAM = re.compile(r"my (?:team|company|department|org\w*) (?!is\b)\w+s ")
_OF_NAMED_PERSON = re.compile(
    r"(?!(?:It|This|That|He|She|Who|What|Which|One|User|Everyone|Nobody|Someone)\b)[A-Z][a-z]+ "
    r"(?:now |no longer |also )?"
    r"(?:uses|likes|loves|hates|prefers|drinks|eats|plays|speaks|lives in|works (?:at|for|as)|is allergic"
    r"|is my"
    r"|(?:stopped|started|quit) \w+ing) \S"
)
_HAPPENED = re.compile(
    rf"(?:^(?=\w+ (?:an?|the|to|for|my|\d))|\b(?:i|we)(?:'ve| have)? ){ADVERBS}(?!(?:wanted|wondered|liked"
    rf"|loved|realized|noticed"
    rf"|remembered)\b){PAST}\b"
)
_PLANNED = re.compile(
    r"\b(?:i'm|i am|we're|we are) (?!thinking|looking|considering|wondering|trying|hoping)\w+ing\b"
    r"|\bi have an? "
)
_PAST_TIME = re.compile(
    r"\b(?:yesterday|today|this morning|ago|last (?:night|week|weekend|month|year|\w+day))\b"
    r"|\b(?:last|this) (?:spring|summer|autumn|fall|winter)\b"
    r"|\bin (?:(?:19|20)\d\d|january|february|march|april|may|june|july|august|september|october|november"
    r"|december)\b"
    r"|\bon (?:\w+day|(?:the )?\d|\w+ \d)|\bi(?:'ve| have)? (?:just|recently|finally) "
)
_OF_THE_DAY = re.compile(
    r"i(?:'m| am|(?: only| just)? have| (?:don't|do not) (?:have|want)| can't) (?!\w+ed\b|been\b)[^,;]{1,40} "
    r"(?:today|tonight|this (?:morning|afternoon|evening))\W*"
)
# It means nothing away from the turn that it answers.
_CHOOSING = re.compile(
    rf"{_I}(?:{_LIKING}|prefer|hate|dislike) "
    r"(?:it|this|that|(?:this|that|the (?:first|second|third|last|other)) (?:one|option|version))\W*"
)
_COMING_TIME = re.compile(r"\b(?:tomorrow|tonight|next (?:week|weekend|month|\w+day)|on (?:\w+day|\w+ \d))")


def kind_of(sentence: str, *, for_group: bool) -> str | None:
    folded = sentence.lower().replace("’", "'")
    if _CHOOSING.fullmatch(folded):
        return None
    if _OF_THE_DAY.fullmatch(folded):
        return EPISODE
    if not for_group and _OF_THEIR_TEAM.match(folded):
        return None
    if _PREFERENCE.search(folded):
        return PREFERENCE
    if _PLANNED.search(folded) and _COMING_TIME.search(folded):
        return EPISODE
    if _FACT.search(folded) or _OF_HOUSEHOLD.search(folded) or _OF_NAMED_PERSON.match(sentence):
        return FACT
    if _NAMES_MINE.search(sentence):
        return FACT
    if for_group and _OF_GROUP.search(folded):
        return FACT
    if _HAPPENED.search(folded) and _PAST_TIME.search(folded):
        return EPISODE
    return None


def tells_of_the_past(sentence: str) -> bool:
    return _HAPPENED.search(sentence.lower().replace("’", "'")) is not None


def is_of_the_moment(verb: str | None) -> bool:
    """ "I don't know anymore" ends nothing that lasted."""
    return verb in {"be", "know", "care", "want", "need", "think", "see", "get", "understand", "tri"}


def is_meant(sentence: str) -> bool:
    """False for what is supposed, dictated, or wanted for this conversation only."""
    return not _NOT_MEANT.search(sentence.lower().replace("’", "'"))
