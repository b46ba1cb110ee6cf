"""A habit as an instruction, in the language of the drafts. This is for the agent, so not translated."""

from governance.rules.mining.habits import Habit

# One, many, and the Chinese.
_NAMES = {
    "emoji": ("an emoji", "emojis", "表情符号"),
    "hashtag": ("a hashtag", "hashtags", "话题标签"),
    "link": ("a link", "links", "链接"),
    "exclamation": ("an exclamation mark", "exclamation marks", "感叹号"),
    "greeting": ("a greeting", "greetings", "问候语"),
    "sign_off": ("a sign-off", "sign-offs", "落款"),
    "characters": ("a character", "characters", "字符"),
    "words": ("a word", "words", "词"),
}
# By kind of bound, and feature where that reads better.
_SENTENCES = {
    ("replace", "phrase"): ("Write “{replacement}” instead of {one}.", "用“{replacement}”代替{chinese}。"),
    ("never", "phrase"): ("Do not write {one}.", "不要写{chinese}。"),
    ("never", "greeting"): ("Do not open with {one}.", "开头不要使用{chinese}。"),
    ("never", "sign_off"): ("Do not end with {one}.", "结尾不要使用{chinese}。"),
    ("never", ""): ("Do not use {many}.", "不要使用{chinese}。"),
    ("always", "greeting"): ("Always open with {one}.", "开头始终使用{chinese}。"),
    ("always", "sign_off"): ("Always end with {one}.", "结尾始终使用{chinese}。"),
    ("always", ""): ("Always include {one}.", "始终加上{chinese}。"),
    ("once", ""): ("Use {one} at most once.", "最多使用1个{chinese}。"),
    ("most", "characters"): ("Keep it within {most} {many}.", "不要超过{most}个{chinese}。"),
    ("most", ""): ("Use at most {most} {many}.", "最多使用{most}个{chinese}。"),
    ("least", ""): ("Use at least {least} {many}.", "至少使用{least}个{chinese}。"),
    ("between", ""): ("Use from {least} to {most} {many}.", "使用{least}到{most}个{chinese}。"),
}


def instruction_for(habit: Habit) -> str:
    check = habit.check
    one, many, chinese = _NAMES.get(check.feature) or (f"“{check.phrase}”",) * 3
    if habit.replacement:
        kind = "replace"
    elif check.at_most is None:
        kind = "always" if check.at_least == 1 else "least"
    else:
        kind = "between" if check.at_least else {0: "never", 1: "once"}.get(check.at_most, "most")
    sentences = _SENTENCES.get((kind, check.feature)) or _SENTENCES[kind, ""]
    return sentences[habit.in_chinese].format(
        replacement=habit.replacement,
        least=check.at_least,
        most=check.at_most,
        one=one,
        many=many,
        chinese=chinese,
    )
