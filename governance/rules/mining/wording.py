"""A habit as an instruction, in the language of the drafts. This is for the agent, so not translated."""

from governance.rules.mining.habits import Habit

_NAMES = {
    "emoji": ("an emoji", "emojis", "表情符号"),
    "hashtag": ("a hashtag", "hashtags", "话题标签"),
    "link": ("a link", "links", "链接"),
    "exclamation": ("an exclamation mark", "exclamation marks", "感叹号"),
}
_SENTENCES = {
    "replace": ("Write “{replacement}” instead of “{phrase}”.", "用“{replacement}”代替“{phrase}”。"),
    "no phrase": ("Do not write “{phrase}”.", "不要写“{phrase}”。"),
    "phrase": ("Always include “{phrase}”.", "始终加上“{phrase}”。"),
    "no greeting": ("Do not open with a greeting.", "开头不要使用问候语。"),
    "greeting": ("Always open with a greeting.", "开头始终使用问候语。"),
    "no sign_off": ("Do not end with a sign-off.", "结尾不要使用落款。"),
    "sign_off": ("Always end with a sign-off.", "结尾始终使用落款。"),
    "characters": ("Keep it within {most} characters.", "不要超过{most}个字符。"),
    "no mark": ("Do not use {many}.", "不要使用{chinese}。"),
    "mark": ("Always include {one}.", "始终加上{chinese}。"),
    "one mark": ("Use at most one {bare}.", "最多使用1个{chinese}。"),
    "few marks": ("Use at most {most} {many}.", "最多使用{most}个{chinese}。"),
}


def instruction_for(habit: Habit) -> str:
    check = habit.check
    one, many, chinese = _NAMES.get(check.feature, ("", "", ""))
    thing = "mark" if one else check.feature
    if habit.replacement:
        kind = "replace"
    elif one and check.at_most:
        kind = "one mark" if check.at_most == 1 else "few marks"
    else:
        kind = f"no {thing}" if check.at_most == 0 else thing
    return _SENTENCES[kind][habit.in_chinese].format(
        phrase=check.phrase,
        replacement=habit.replacement,
        most=check.at_most,
        one=one,
        bare=one.partition(" ")[2],
        many=many,
        chinese=chinese,
    )
