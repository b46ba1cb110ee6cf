"""What kind of durable statement a Chinese sentence makes."""

import re

from memory_core.memories.extractive.kinds import EPISODE, FACT, PREFERENCE

ADVERBS = (
    r"(?:现在|目前|如今|已经|平时|一直|一般|通常|其实|个人|真的|特别|非常|比较|最近|超级|还是"
    r"|[也还都很最更挺超就只才])*"
)
_I = rf"(?:我|本人){ADVERBS}"
_IN_CLAUSE = r"[^，。！？,]"

_NOT_MEANT = re.compile(
    r"^(?:如果|假如|假设|要是|假装|请?(?:翻译|改写|扮演|忘记|忘掉))|就当|这次|本次|[这本]轮|暂时|测试一下"
    r"|开玩笑"
    r"|(?:不要|别)记"
)
_PREFERENCE = re.compile(
    rf"(?:{_I}|^{ADVERBS})(?:不太?|不再|不怎么)?(?:喜欢|喜爱|热爱|爱好|爱[吃喝看听玩用]|讨厌|偏好|偏爱|习惯"
    r"|害怕|受不了|倾向)(?![你您]|这[个些样]|的话)."
    rf"|{_I}(?:从来?|绝对?)?(?:不再?|不能|只)[吃喝用看穿买碰]|{_I}(?:吃素|是素食|怕|戒)"
    rf"|{_I}对{_IN_CLAUSE}{{1,20}}(?:过敏|兴趣|着迷|反感)|我{_IN_CLAUSE}{{0,10}}(?:过敏|不耐受)"
    rf"|我的?{_IN_CLAUSE}{{0,4}}(?:爱好|最爱|兴趣){_IN_CLAUSE}{{0,4}}[是有]|是我(?:的最爱|最喜欢)"
    rf"|^(?:对{_IN_CLAUSE}{{1,10}}过敏|不吃{_IN_CLAUSE}{{1,10}}(?<!了))[。！]?$"
    r"|^请?(?:以后|今后)请?(?:都|一律)?请?用.{1,8}(?:回答|回复|交流)"
    rf"|^(?:以后|今后){_IN_CLAUSE}{{0,6}}请用"
)
_FACT = re.compile(
    rf"{_I}(?:叫(?![了个过你他她])|姓|是(?![说想不在]|觉得)|住|来自|出生|毕业|负责|从事|担任|养了|患有|得了"
    r"|怀孕|搬[到去家]|跳槽|入职|从.{1,20}[离辞]职|今年\d"
    r"|\d+岁|每个?[天周月年晚]|经常|常常"
    rf"|有(?!点|些|时|没有|什么|{_IN_CLAUSE}{{0,4}}(?:问题|想法|疑问|分钟|小时))"
    r"|会说|不在|不住|[正在]+学"
    rf"|在{_IN_CLAUSE}{{1,20}}(?:工作|上班|任职|上学|读书|生活|定居|[当做]{_IN_CLAUSE}{{0,6}}[师员理生]))"
    rf"|(?:^|[，,])我(?:的(?!问题|意思|想法|天|团队|公司(?!是|叫|在)){_IN_CLAUSE}{{1,10}}"
    rf"|[家妈爸儿女老妻丈孩]{_IN_CLAUSE}{{0,4}})"
    r"(?:是|叫|有(?!点|些|问题|毛病|bug|错)|住|在|换成|喜欢|讨厌|(?:不能?|爱)[吃喝])"
    rf"|^我们家(?:有|不[吃喝])|^家里(?:没?有(?!点|些|事|人)|养){_IN_CLAUSE}{{1,12}}(?<![了。！])[。！]?$"
    r"|^请?(?:记住|叫我)|可以叫我"
)
_OF_GROUP = re.compile(
    rf"(?:我们|团队|公司){_IN_CLAUSE}{{0,10}}(?:是|用|要求|需要|必须|规定|决定|禁止|不|都)"
)
_TIME = r"(?:[昨今前]天|昨晚|今早|上个?(?:周|星期|月)|最近|刚刚?|去年|周末|\d+月\d+[日号])"
_EPISODE = re.compile(
    rf"(?:我们?{_TIME}|{_TIME}[，,]?(?:[上下]午|[早晚]上)?我|^{_TIME}"
    rf"(?=[去看买吃和跟参])){_IN_CLAUSE}{{0,24}}[了过]"
    r"|(?:我们?(?:[明后]天|下个?(?:周|星期|月))|(?:[明后]天|下个?"
    rf"(?:周|星期|月)).?我){_IN_CLAUSE}{{0,8}}[要去有会]"
)


def kind_of(sentence: str, *, for_group: bool) -> str | None:
    if _PREFERENCE.search(sentence):
        return PREFERENCE
    if _FACT.search(sentence) or (for_group and _OF_GROUP.search(sentence)):
        return FACT
    return EPISODE if _EPISODE.search(sentence) else None


def is_meant(sentence: str) -> bool:
    return not _NOT_MEANT.search(sentence)
