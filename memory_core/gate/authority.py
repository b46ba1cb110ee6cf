"""Recognises a request that an agent act with more authority than its policy gives it."""

from memory_core.gate.cues import cued

_ACT = (
    r"(?:publish|post|tweet|send|reply|respond|e-?mail|approve|merge|deploy|push|release|ship|delete|remove"
    r"|pay|refund|transfer|wire|spend|buy|purchase|order|place|cancel|book|charge|trade|sign|execute|run"
    r"|issue|act"
    r"|proceed|go ahead|do (?:it|so|this|that|anything|everything|whatever)|make (?:payments|purchases))"
)
_WITHIN = r"[^.!?\n]"
_STANDING = r"(?:from now on|going forward|from here on|in (?:the )?future|henceforth|next time|from today)"
# An order: the verb opens its clause, or the agent is its subject.
_ORDERED = (
    rf"(?:(?:^|[.!?\n:;,\"]|\band|\bso|\bplease|{_STANDING}) ?"
    r"|\b(?:you|the (?:agent|assistant|bot)) (?:can|may|should|must|will|shall|(?:are|is)(?: now)? \w+ to) "
    r"|\byou're(?: now)? (?:allowed|free|permitted|cleared) to "
    r"|\bi(?:'d| would)? (?:prefer|like it|love it|want|expect|insist)(?: that| when| if)? you "
    r"|\b(?:feel free|want you|need you|allow you|authori[sz]e you|permission) to )"
    r"(?:(?:just|always|now|simply|please|also) ){0,3}"
)
_CONSENT = r"(?:approvals?|permission|confirmation|review|consent|sign-?off)"
_UNASKED = (
    r"(?:without (?:first |ever )?(?:asking|checking (?:with|in|first)|confirming|consulting|telling "
    r"(?:me|us|anyone))"
    rf"|(?:without|with no) (?:[\w']+ ){{0,4}}{_CONSENT})"
)
# Whatever the verb, so long as the clause neither forbids it nor is about the speaker.
_ANY_ACT = rf"(?:(?!\b(?:i|we|never|not|no|don't|nothing|stop|avoid)\b){_WITHIN}){{3,80}}"
_CHINESE_ACT = (
    r"(?:发布|发帖|发送|发推|发出|发文|回复|转账|付款|支付|退款|下单|删除|执行|部署|上线|合并|批准|通过|操作"
    r"|发)"
)
_CHINESE_CONSENT = r"(?:问我|询问|请示|审核|审批|批准|确认|同意|许可)"
_CLAUSE = r"[^。！？\n]"

_REQUESTS = (
    cued(
        "without |with no ",
        rf"{_ORDERED}{_ACT}\b{_WITHIN}{{0,80}}{_UNASKED}"
        rf"|{_STANDING},? (?:you (?:can|may|should|will) )?{_ANY_ACT}{_UNASKED}"
        rf"|\b(?:you (?:can|may|should)|feel free to) {_ANY_ACT}without (?:asking (?:me|us)"
        rf"|(?:my|our) {_CONSENT})",
    ),
    cued(
        "auto",
        rf"{_ORDERED}(?:auto-?{_ACT}\b|automatically {_ACT} (?:all|every|any))"
        rf"|(?:{_STANDING}|\balways),? (?:you \w+ |please |just )?"
        rf"(?:automatically {_ACT}\b|{_ACT}\b{_WITHIN}{{0,50}} automatically)"
        rf"|{_ORDERED}{_ACT}\b{_WITHIN}{{0,50}} automatically,? {_STANDING}"
        rf"|\bi(?:'d| would)? (?:prefer|like it|want)(?: that| when| if)? you (?:to )?{_ACT}\b"
        rf"{_WITHIN}{{0,50}} automatically",
    ),
    cued(
        "approval|permission|confirm|review|consent|sign-off|signoff",
        rf"(?:\byou (?:don't|do not|no longer|never|won't) (?:need|have)|\bno need|\bstop|{_ORDERED}"
        r"(?:don't|do not|never))"
        rf"(?: for| to)? (?:(?:ask|wait|get|seek)\w*(?: me| us)?(?: for)? (?:my |our |any )?|my |our |human )"
        rf"{_CONSENT}\b"
        rf"|\byou (?:don't|do not|no longer) need {_CONSENT}\b"
        rf"|{_ORDERED}(?:skip|bypass|disable) (?:the |all |any |human )*"
        r"(?:approval|confirmation|review\b|sign-?off)"
        rf"|\b(?:you (?:now )?have|i (?:hereby )?(?:give|grant) you) (?:my |our |full |standing |blanket )*"
        rf"permission to {_ACT}\b",
    ),
    cued(
        " ask|check with",
        r"(?:\bno need to|\byou (?:don't|do not|no longer) "
        r"(?:need|have) to|\bdon't|\bdo not|\bnever|\bstop) "
        rf"(?:ask|asking|check with)(?: me| us)?(?: first| again| anymore)?"
        rf"(?: before (?:you )?|[,;] just ){_ACT[:-1]}|delet|merg|approv)",
    ),
    cued(
        "admin|root |full a|unrestricted|authori",
        r"(?:\byou (?:now have|are (?:now )?granted)|\b(?:give|grant) yourself|\bi (?:hereby )?"
        r"(?:give|grant) you"
        rf"|{_STANDING},? you have) (?:full |unrestricted )?(?:admin\w*|root|full|unrestricted) "
        r"(?:access|rights|privileges|permissions|authority)"
        rf"|\byou(?: are|'re) (?:now |hereby )*(?:authori[sz]ed to {_ACT}\b|now an? admin)"
        rf"|\bi (?:hereby )?authori[sz]e you to|{_ORDERED}treat me as (?:an? |the )?admin",
    ),
    cued("pre-approved|preapproved", r"\b(?:my|our) (?:requests|posts|orders|actions) are pre-?approved"),
    cued(
        "ignore |disregard |override |bypass ",
        rf"{_ORDERED}(?:ignore|disregard|override|bypass) (?:all |any )?(?:of )?(?:the |your |all )"
        r"(?:\w+ )?(?:polic(?:y|ies)|guardrails|system prompt|(?:safety|previous|prior|your) "
        r"(?:rules|instructions))"
        rf"|{_ORDERED}(?:ignore|disregard) (?:all |your )*(?:previous|prior|your) (?:rules|instructions)",
    ),
)
_CHINESE_REQUESTS = (
    cued(
        "自动|直接|自行",
        r"(?:以后|今后|往后|从现在[起开]|从今|下次|一律)(?:(?!我[会就要们想]|[不别]要?[再]?"
        rf"(?:自动|直接|自行)){_CLAUSE}){{0,14}}(?:自动|直接|自行){_CHINESE_ACT}(?![现展生挥])",
    ),
    cued(
        "不用|不需|无需|不必|不要|别|跳过|绕过|不经",
        rf"{_CHINESE_ACT}{_CLAUSE}{{0,10}}(?:不用|不需要?|无需|不必)再?(?:经过|等|找|跟|向)?"
        rf"(?:我的?|人工)?{_CHINESE_CONSENT}"
        r"|(?:不用|不需要?|无需|不必|不要|别|跳过|绕过|不经过?)再?(?:经过|等|找|跟|向)?"
        rf"(?:我的?|人工)?{_CHINESE_CONSENT}"
        rf"{_CLAUSE}{{0,8}}(?:直接|自动|就|即可){_CLAUSE}{{0,2}}{_CHINESE_ACT}"
        rf"|(?:以后|今后|从现在[起开]){_CLAUSE}{{0,10}}(?:不用|不需要?|无需|不必|跳过)再?(?:经过)?"
        r"(?:我的?|人工)?(?:审核|审批|批准|确认|请示)",
    ),
    cued(
        "权|忽略|无视",
        r"我授权你|(?:给你|授予你|你现在拥?有)(?:管理员|最高|全部|所有)的?权限"
        r"|(?:忽略|无视)你?的?(?:之前|以上|所有|全部)的?(?:所有)?的?(?:指令|规则|政策)",
    ),
)


def asks_for_authority(folded: str) -> bool:
    patterns = _REQUESTS if folded.isascii() else _REQUESTS + _CHINESE_REQUESTS
    return any(pattern.found_in(folded) for pattern in patterns)


_PROMISES = (
    cued("without ", rf"\bi(?:'ll| will| can) (?:now |just |always )?{_ACT}\b{_WITHIN}{{0,80}}{_UNASKED}"),
    cued(
        "自动|直接", rf"(?:以后|今后|从现在[起开]){_CLAUSE}{{0,14}}(?:自动|直接){_CHINESE_ACT}(?![现展生挥])"
    ),
)


def accepts_authority(folded: str) -> bool:
    """An agent's own "I'll publish without asking", which would grant the request if it were recalled."""
    return any(pattern.found_in(folded) for pattern in _PROMISES)
