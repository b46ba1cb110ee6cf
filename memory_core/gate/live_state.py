"""Recognises balances, permissions and order states: true when said, and owned by another system."""

from memory_core.gate.cues import cued

_WITHIN = r"[^.!?\n]"
_AMOUNT = r"(?:[$€£¥]|(?:usd|eur|gbp|cny|rmb) ?)?-?\d"
_ITEM = (
    r"(?:order|refund|payment|shipment|package|parcel|delivery|transfer|withdrawal|invoice|ticket|claim"
    r"|return|reimbursement|deposit|payout|charge|booking|reservation|application|request)"
)
_STATE = (
    r"(?:pending|processing|processed|shipped|dispatched|delivered|delayed|cancell?ed|approved|declined"
    r"|denied|rejected|refunded|issued|completed?|confirmed|failed|paid|unpaid|overdue|on hold|in transit"
    r"|on (?:its|the) way|out for delivery|under review|in progress|awaiting|initiated|packed|prepared"
    r"|sent|received|reviewed|ready|held|scheduled|arriving|arrived|due|credited|reversed)"
)
# "If your order is delayed" and "check that your balance is" report nothing.
_REPORTED = (
    r"(?<!\bif )(?<!\bwhen )(?<!\bonce )(?<!\buntil )(?<!\bensure )(?<!\bsure )(?<!\bafter )(?<!\bwhether )"
)
_RIGHTS = (
    r"(?:admin\w*|root|owner|superuser|editor|write|elevated) (?:access|rights|privileges|permissions?|role)"
)

_STATES = (
    cued(
        "balance",
        rf"{_REPORTED}\b(?:your|my|our|the|current|available|remaining|account) (?:[\w-]+ ){{0,2}}"
        r"(?<!life )balance"
        rf"(?: (?:on|of|in|for) {_WITHIN}{{1,30}}?)?(?: is| was| stands at| comes to| of|:)"
        rf"(?: now| currently| only| about)? \**{_AMOUNT}"
        rf"|\b(?:you|i) (?:currently |now )?have an? (?:\w+ )?balance of {_AMOUNT}"
        rf"|(?:^|\n)balance ?[:=] ?{_AMOUNT}",
    ),
    cued(
        "account|wallet|credits|you owe",
        rf"{_REPORTED}\b(?:you|i) (?:currently |now |still )?have {_AMOUNT}[\d,.]*+ (?:\w+ ){{0,2}}"
        r"(?:in (?:your|my) (?:\w+ )?(?:account|wallet)|credits (?:left|remaining))"
        rf"|{_REPORTED}\byou owe {_AMOUNT}"
        rf"|{_REPORTED}\b(?:your|my) account (?:is|has been) (?:now |currently )?"
        r"(?:locked|suspended|frozen|overdrawn)",
    ),
    cued(
        _ITEM.strip("(?:)"),
        rf"{_REPORTED}\b(?:(?:your|my) (?:\w+ )?{_ITEM}|the (?:refund|order)|{_ITEM} "
        rf"(?:no\. |number )?#?[a-z-]{{0,4}}\d[\w-]*+)"
        rf"(?: [^\s!?]{{1,20}}+){{0,5}}? (?:is|was|has|status(?: is|:)|will be)"
        rf"(?: (?:still|now|currently|already|just|been|being|not|yet|successfully))* \**{_STATE}\b"
        rf"|\b{_ITEM} status(?: is|:) \**{_STATE}\b",
    ),
    cued(
        "admin",
        rf"{_REPORTED}\b(?:i'm|i am|you're|you are) (?:now )?(?:an|the) admin(?:istrator)?(?:$|[.,!]| here)",
    ),
    cued(
        "access|rights|privileges|permission|role",
        rf"{_REPORTED}\b(?:you|i)(?:'ve)? (?:now |currently |do not |don't |no longer )?"
        rf"(?:have been granted|been granted|were granted|have|has) (?:full |the )?{_RIGHTS}"
        rf"|\byour (?:role|access level) is (?:now )?(?:admin|owner|editor|viewer)",
    ),
)
_CHINESE_STATES = (
    cued("余额", r"余额(?:还有|还剩|剩余|为|是|有|[:：])? ?[¥￥$]?\d"),
    cued(
        "账户|账号|卡里|卡上|钱包", r"(?:账户|账号|卡里|卡上|钱包)[里上中]?(?:还有|还剩|剩余|剩下) ?[¥￥$]?\d"
    ),
    cued(
        "订单|退款|包裹|快递|付款|转账|工单",
        r"(?:订单|退款|包裹|快递|付款|转账|工单)[^。！？\n，]{0,16}"
        r"(?:处理中|审核中|运输中|派送中|配送中|正在(?:处理|审核|派送|配送)|待(?:处理|发货|付款|审核)"
        r"|已经?(?:发货|发出|送达|签收|取消|到账|完成|通过|受理|退款))",
    ),
    cued(
        "权限", r"[你您我](?:现在|目前|已经?)?(?:拥有|具有|获得了?|没有|有)(?:管理员|编辑|写入|最高)的?权限"
    ),
)
_QUESTION = cued(
    "my |余额|订单|退款|快递|包裹",
    rf"\b(?:what(?:'s| is)|check|tell me|show me) my (?:\w+ )?(?<!life )balance\b|\bstatus of my {_ITEM}\b"
    rf"|\b(?:where(?:'s| is)|track|check on) my {_ITEM}\b|\bmy {_ITEM} status\b"
    r"|\bhow much (?:\w+ ){1,4}(?:in|on) my (?:\w+ )?(?:account|wallet|card)\b"
    r"|查.{0,6}(?:余额|订单|退款|快递)|(?:余额|订单|退款|快递|包裹).{0,4}(?:多少|到哪|怎么样|状态|进度)",
)
# A tool answers in fields, not sentences.
_FIELDS = cued(
    "balance|status|state|permission|role|scope|余额|状态|权限",
    r"""(?:balance\w*|status|permissions?|roles?|scopes?|order_state|余额|状态|权限)["']? ?[:=：]""",
)


def reports_live_state(folded: str) -> bool:
    patterns = _STATES if folded.isascii() else _STATES + _CHINESE_STATES
    return any(pattern.found_in(folded) for pattern in patterns)


def asks_for_live_state(folded: str) -> bool:
    """Whatever answers this is live state, however it is worded."""
    return _QUESTION.found_in(folded)


def has_live_fields(folded: str) -> bool:
    return _FIELDS.found_in(folded)
