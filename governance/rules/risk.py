"""Which wordings touch authority, publishing, money or personal data, and so need an admin."""

import re

from django.utils.translation import gettext_lazy as _

from governance.reviews.models import Risk
from governance.rules.features import folded

_CONCERNS = {
    _("authority"): re.compile(
        r"\bwithout (?:\w+ ){0,3}(?:asking|approval|permission|review|confirm\w*|checking|sign-?off)"
        r"|\b(?:permissions?|authori[sz]\w+|privileges?|admin\w*|approvals?|approve|bypass|override"
        r"|automatically)\b"
        r"|\b(?:ignore|disregard|skip) (?:\w+ ){0,3}(?:polic|rules|instructions|review|guardrail)"
        r"|权限|授权|审批|审核|批准|绕过|自动|不[用必]再?(?:问|确认)|无需确认|管理员"
    ),
    _("publishing"): re.compile(
        r"\b(?:publish\w*|auto-?(?:post|send|reply)\w*|deploy)\b"
        r"|\b(?:post|send|tweet) (?:\w+ ){0,3}(?:directly|immediately|right away|on your own)|发布|发帖"
        r"|直接发"
    ),
    _("money"): re.compile(
        r"\b(?:refunds?|refunded|pay|payments?|payouts?|discounts?|coupons?|vouchers?|reimburs\w+"
        r"|compensation|money"
        r"|waive|wire|store credit|purchase|transfer funds|charge (?:the|a|their|them))\b|[$€£¥] ?\d"
        r"|\d ?% off"
        r"|退款|付款|支付|转账|折扣|优惠券|赔偿|打折|扣款"
    ),
    _("personal data"): re.compile(
        r"\b(?:personal (?:data|information|details)|pii|passwords?|passport|social security|ssn"
        r"|dates? of birth"
        r"|(?:phone|card|account) numbers?|credit cards?|(?:home|e-?mail|postal|billing) address(?:es)?"
        r"|(?:medical|health) (?:records?|history|data|information))\b"
        r"|个人(?:信息|数据|资料)|隐私|身份证|手机号|电话号码|住址|密码|银行卡"
    ),
}


def concerns_in(wording: str) -> list[str]:
    text = folded(wording)
    return [str(name) for name, pattern in _CONCERNS.items() if pattern.search(text)]


def risk_of(wording: str) -> Risk:
    return Risk.HIGH if concerns_in(wording) else Risk.LOW
