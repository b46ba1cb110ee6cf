"""What the built-in engine knows of the world, where grammar alone cannot tell."""

import re
from functools import cache
from zoneinfo import available_timezones

# Large cities, regions and countries that name no time zone.
_OTHERS = """
    atlanta, austin, baltimore, boston, dallas, houston, las vegas, miami, minneapolis, nashville, nyc,
    orlando, philadelphia, pittsburgh, portland, san diego, san francisco, san jose, seattle, washington,
    california, colorado, florida, oregon, texas, calgary, ottawa, barcelona, bergen, birmingham, bristol,
    cambridge, cologne, edinburgh, florence, frankfurt, geneva, glasgow, hamburg, krakow, leeds, liverpool,
    lyon, manchester, milan, munich, oxford, porto, rotterdam, valencia, abu dhabi, bangalore, beijing,
    chengdu, chennai, delhi, guangzhou, hangzhou, hanoi, kyoto, mumbai, osaka, shenzhen, cape town, rio,
    wellington, argentina, austria, belgium, china, denmark, england, finland, france, germany, greece,
    india, ireland, italy, kenya, korea, netherlands, new zealand, nigeria, norway, peru, scotland, spain,
    sweden, switzerland, thailand, vietnam
"""
CHINESE_PLACES = (
    "北京|上海|天津|重庆|广州|深圳|杭州|南京|苏州|成都|武汉|西安|长沙|郑州|青岛|济南|厦门|福州|合肥|昆明"
    "|沈阳|大连|哈尔滨|长春|宁波|无锡|香港|澳门|台北|新加坡"
)
# What people move to, join or live in that is no town and no employer.
_NO_PLACE = re.compile(
    r"""\b(?:android|angular|aws|azure|chrome|claude|debian|discord|django|docker|emacs|excel|facebook|fedora
    |figma|firefox|gmail|go|instagram|java|jira|kotlin|kubernetes|linux|mac|macbook|mastodon|notion|obsidian
    |outlook|postgres|python|rails|react|redis|ruby|rust|safari|signal|slack|spotify|svelte|swift|teams|telegram
    |twitter|ubuntu|vim|vue|windows|zoom|accounting|design|engineering|finance|management|marketing|operations
    |product|sales|support|club|gym|team|plan|mode|version|step|chapter|shifts?|nights|days|decaf|premium|pro
    |home|night|work|fear|pain|peace|hope|denial|poverty|fun|free|money|least|myself|weekends|hours)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_SPELT_AS_A_PRODUCT = re.compile(r"[\d+#]|(?<!Ma)(?<!M)(?<!De)(?<!La)(?<=[a-z])[A-Z]|\w\.[a-z]|^[A-Z]{4,}")

PEOPLE = (
    r"(?:(?:grand|step)?(?:son|daughter|child|children|kid|mother|father|parent|mom|mum|dad|ma|pa)|baby"
    r"|toddler"
    r"|brother|sister|cousin|niece|nephew|aunt|uncle|wife|husband|partner|spouse|fianc\w+|\w*friend|family"
    r"|[\w-]+-in-law|(?:room|flat)mate|neighbou?r|colleague|boss|manager|dog|puppy|cat|kitten|pet)s?"
)
# One is one of each at a time.
KINDS_OF_PERSON = {
    "occupation": """accountant actor analyst architect artist barista carpenter cashier chef consultant
        dentist designer developer doctor driver editor electrician engineer farmer firefighter freelancer
        journalist lawyer librarian manager mechanic midwife nurse officer paramedic pharmacist photographer
        physician pilot plumber professor programmer researcher scientist student surgeon teacher therapist
        translator waiter waitress writer retired unemployed 师 医生 护士 学生 员 经理 警察 司机""",
    "marriage": "single engaged married divorced separated widowed 单身",
    "diet": "vegan vegetarian pescatarian flexitarian omnivore",
}


def may_name_a_place(name: str) -> bool:
    """Most towns are in no list, so a name is one unless it is known, or spelt, as something else."""
    return is_known_place(name) or not (is_no_place(name) or _SPELT_AS_A_PRODUCT.search(name))


def is_no_place(name: str) -> bool:
    return _NO_PLACE.search(name) is not None and (name.islower() or " " not in name)


def is_known_place(name: str) -> bool:
    return name.lower() in _places()


@cache
def _places() -> frozenset[str]:
    zoned = {part.replace("_", " ") for zone in available_timezones() for part in zone.lower().split("/")}
    return frozenset(zoned | {name.strip() for name in _OTHERS.split(",")})
