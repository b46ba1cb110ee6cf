"""The strands of a life that the built-in engines can tell apart, in English and Chinese."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from foundation.text.embedder import EmbedderUnavailable, Vectors, current_embedder
from foundation.text.terms import terms

# The cosine from which a statement with none of a strand's words still belongs to it.
_NEAR = 0.18
_PHRASE_WEIGHT = 3


@dataclass(frozen=True)
class Strand:
    title: str
    chinese_title: str
    # What a prompt calls it, and what a statement about it says.
    names: str
    words: str = ""
    # A pattern that marks it more surely than any word does.
    phrases: str = r"(?!)"

    def hits(self, text: str, text_terms: set[str]) -> int:
        said = len(self._stems & text_terms) + len(self._chinese.findall(text))
        return said + _PHRASE_WEIGHT * self.marks(text)

    def marks(self, text: str) -> bool:
        return re.search(self.phrases, text, re.I) is not None

    def is_named_by(self, subject: str) -> bool:
        return any(
            set(terms(name)) <= set(terms(subject)) if name.isascii() else name in subject
            for name in self.names.split()
        )

    @cached_property
    def _stems(self) -> set[str]:
        return set(terms(" ".join(filter(str.isascii, f"{self.names} {self.words}".split()))))

    @cached_property
    def _chinese(self) -> re.Pattern[str]:
        chinese = [word for word in f"{self.names} {self.words}".split() if not word.isascii()]
        return re.compile("|".join(chinese) or r"(?!)")


IDENTITY = Strand(
    "Background",
    "基本情况",
    "identity background basic 基本 身份",
    "born birthday age hometown citizen nationality pronouns native timezone apartment neighborhood "
    "出生 生日 老家 家乡 母语 公寓",
    r"\bname\b(?: is|:)|\byears? old\b|\b(?:i|he|she|they|user) (?:now |currently )?(?:lives?|grew up) in\b"
    r"|\bmoved to\b|\b(?:i'?m|i am|is) (?:from|based in)\b|^(?:city|country|location|language):"
    r"|我叫|我的名字|\d+ ?岁|住在|搬到|来自",
)
PRACTICE = Strand(
    "Team practice",
    "团队做法",
    "convention practice doctrine 规范 流程",
    "approval reviewer 审批 评审",
    r"\b(?:our|the|their) (?:team|company|project|repo\w*|codebase|policy|convention|rule)s?\b.{0,40}"
    r"\b(?:requires?|uses?|must|should|always|never|prefers?|follows?|is to|forbids?|needs?)\b"
    r"|\bwe (?:always|never|must|require|only|don'?t|do not|use|prefer|follow|deploy|release|review|squash)\b"
    r"|(?:我们|团队|公司|项目).{0,12}(?:要求|规定|必须|禁止|统一|一律|约定|从不|使用)",
)
INTERACTION = Strand(
    "How to interact",
    "沟通方式",
    "communication interact interaction 沟通 交流",
    "concise emoji jargon verbose 简洁 语气 表情",
    r"\bcall me\b|\b(?:answers?|replies|responses?|explanations?|bullet points)\b"
    r"|\b(?:reply|respond|speak|talk|write|explain) (?:to me|in)\b|\b(?:email|text|contact|address) me\b"
    r"|叫我|称呼|回复|回答",
)
VALUES = Strand(
    "Values and decisions",
    "价值观与决策",
    "values decisions beliefs goals 价值观 决策 目标",
    "principle ethical faith religion risk priority dream motivate 原则 信仰 风险 梦想",
    r"\bi (?:\w+ly )?(?:believe|value|decide|tend to|care about|weigh)\b|\b(?:matters?|important) to me\b"
    r"|\b(?:before|when) (?:i decide|deciding|choosing)\b|我(?:认为|相信|看重|重视)|做决定",
)
WORK = Strand(
    "Work and study",
    "工作与学习",
    "work job career study education profession 工作 职业 学习 教育",
    "employer company office boss colleague manager engineer teacher nurse designer developer client "
    "business project meeting school university college degree student exam course class learn "
    "公司 上班 同事 老板 工程师 老师 项目 负责 学校 大学 考试 专业",
)
FAMILY = Strand(
    "Family and friends",
    "家人与朋友",
    "family friends relationships pets 家庭 家人 朋友 宠物",
    "wife husband partner married girlfriend boyfriend son daughter child baby mother father parent sister "
    "brother grandmother grandma grandpa dog cat puppy "
    "妻子 丈夫 老婆 老公 孩子 儿子 女儿 父母 妈妈 爸爸 姐姐 妹妹 哥哥 弟弟 猫 狗",
)
HEALTH = Strand(
    "Health",
    "健康",
    "health medical wellbeing fitness 健康 医疗 身体",
    "allergy allergic intolerant doctor medication medicine pill diabetes diabetic asthma injury pain blood "
    "cholesterol sleep insomnia anxiety stress therapy pregnant surgery migraine gym workout exercise yoga "
    "过敏 医生 医院 药 病 血压 睡眠 失眠 焦虑 压力 锻炼 健身 瑜伽",
    r"\ballerg|\bintoleran|过敏",
)
OTHER = Strand("Other", "其他", "")

STRANDS = (
    IDENTITY,
    PRACTICE,
    INTERACTION,
    VALUES,
    HEALTH,
    Strand(
        "Food and drink",
        "饮食",
        "food diet drink nutrition cooking meals 饮食 食物 美食 口味",
        "eat vegan vegetarian gluten dairy lactose halal kosher meat fish seafood nut peanut spicy sugar "
        "fruit vegetable coffee latte tea wine beer restaurant cuisine recipe bake breakfast lunch "
        "dinner snack 吃 喝 茶 咖啡 拿铁 酒 菜 辣 素食 做饭 烹饪 餐",
    ),
    WORK,
    FAMILY,
    Strand(
        "Travel",
        "旅行",
        "travel trips transport 旅行 旅游 出行",
        "flight fly airline airport hotel vacation holiday abroad visit tour beach train car drive commute "
        "飞机 航班 酒店 度假 出差 火车 开车",
    ),
    Strand(
        "Sport and outdoors",
        "运动与户外",
        "sports outdoors 运动 户外",
        "run marathon swim hike camp climb bike cycling ski surf football soccer basketball tennis golf "
        "跑步 游泳 徒步 爬山 登山 露营 骑行 滑雪 球",
    ),
    Strand(
        "Arts and hobbies",
        "文艺与爱好",
        "hobbies arts music books films entertainment 爱好 艺术 音乐 电影 娱乐",
        "read novel author poetry movie series podcast song band jazz concert guitar piano sing dance paint "
        "draw photography pottery craft garden game chess museum 书 小说 歌 琴 画 摄影 舞 游戏 剧",
    ),
    Strand(
        "Technology",
        "技术",
        "technology software programming code 技术 软件 编程",
        "computer laptop phone app device database server api python javascript linux editor framework "
        "电脑 手机 代码 数据库 服务器",
    ),
    Strand(
        "Money and shopping",
        "消费与理财",
        "money shopping finance budget 购物 理财 消费 预算",
        "buy price cheap expensive afford invest savings loan brand clothes wear shoes "
        "买 价格 投资 品牌 衣服",
    ),
)


def strands_of(texts: Sequence[str]) -> list[Strand]:
    """By a text's words; where they say nothing, by its meaning, if the embedder can read it."""
    found = [strand_by_words(text) for text in texts]
    if unsure := [place for place, strand in enumerate(found) if strand is OTHER]:
        with suppress(EmbedderUnavailable):
            embedder = current_embedder()
            closeness = np.inner(embedder.embed([texts[place] for place in unsure]), _meanings(embedder.name))
            for place, row in zip(unsure, closeness, strict=True):
                if row.max() >= _NEAR:
                    found[place] = _BY_MEANING[int(row.argmax())]
    return found


def strand_by_words(text: str) -> Strand:
    text_terms = set(terms(text))
    return max((OTHER, *STRANDS), key=lambda strand: strand.hits(text, text_terms))


# The first four are ways of speaking, not subjects: only their words tell them.
_BY_MEANING = STRANDS[4:]


@cache
def _meanings(_embedder_name: str) -> Vectors:
    described = (f"{strand.names} {strand.words}".split() for strand in _BY_MEANING)
    return current_embedder().embed([" ".join(filter(str.isascii, words)) for words in described])
