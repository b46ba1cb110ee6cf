"""Enough of a gazetteer to tell "I moved to Lisbon" from "I moved to Postgres"."""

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


def is_known_place(name: str) -> bool:
    return name.lower() in _places()


@cache
def _places() -> frozenset[str]:
    zoned = {part.replace("_", " ") for zone in available_timezones() for part in zone.lower().split("/")}
    return frozenset(zoned | {name.strip() for name in _OTHERS.split(",")})
