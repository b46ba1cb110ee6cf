"""The terms by which text is found: English stems, and Chinese characters and bigrams."""

import re
import unicodedata

import Stemmer

# Scripts written without spaces: Thai, kana, Han and Hangul.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
# Indic vowel signs are marks, which \w leaves out.
_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_WORD = re.compile(rf"{_LETTER}+(?:'[a-z]+)?")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z]+)?")
_UNSPACED_RUN = re.compile(rf"[{UNSPACED}]+")
_GIST_WORD = re.compile(rf"(?:{_LETTER}|['$%{UNSPACED}])+")
_GIST_CHARACTERS, _GIST_WORDS = 2000, 72
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")

STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any are aren't as at be because been before being
    below between both but by can can't cannot could couldn't did didn't do does doesn't doing don't done
    down during each few for from further had hadn't has hasn't have haven't having he he'd he'll he's her
    here here's hers herself him himself his how how's i i'd i'll i'm i've if in into is isn't it it'll it's
    its itself just let's me might more most must my myself no nor not of off on once only or other our ours
    ourselves out over own same shall she she'd she'll she's should shouldn't so some such than that that's
    the their theirs them themselves then there there's these they they'd they'll they're they've this those
    through to too under until up very was wasn't we we'd we'll we're we've were weren't what what's when
    where where's which while who who's whom whose why will with won't would wouldn't you you'd you'll you're
    you've your yours yourself yourselves
    """.split()  # noqa: SIM905
)
_IDLE_WORDS = STOP_WORDS - {"no", "not", "don't", "when", "where", "who", "why", "how"}
STOP_CHARACTERS = frozenset(
    "的了是我你您他她它们在和与也就都而及着或吗呢吧啊呀么什这那哪个些有过很还把被给对"
)

# A stemmer cannot see that "bought" is "buy".
_BASE_FORMS = {
    form: base
    for base, *forms in map(
        str.split,
        """
        become became, begin began begun, break broke broken, bring brought, build built, buy bought,
        catch caught, child children kid kids, choose chose chosen, come came, draw drew drawn,
        drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt,
        fight fought, find found, fly flew flown, foot feet, forget forgot forgotten, get got gotten,
        give gave given, go went gone goes, grow grew grown, hang hung, hear heard, hold held, keep kept,
        know knew known, lead led, learn learnt, lose lost, make made, man men, mean meant, meet met,
        mouse mice, pay paid, ride rode ridden, run ran, say said, see saw seen, seek sought, sell sold,
        send sent, shoot shot, show shown, sing sang sung, sit sat, sleep slept, speak spoke spoken,
        spend spent, stand stood, steal stole stolen, swim swam swum, take took taken, teach taught,
        tell told, think thought, throw threw thrown, tooth teeth, understand understood, wake woke,
        wear wore worn, win won, woman women, write wrote written, mother mom mum, father dad,
        favorite favourite fave fav, color colour, photo pic pics picture pictures
        """.split(","),  # noqa: SIM905
    )
    for form in forms
}

# With its cache off the stemmer keeps nothing between calls, so threads can share it.
_stemmer = Stemmer.Stemmer("english", 0)


def terms(text: str) -> list[str]:
    """Stems without stop words, in order and with repeats; then unspaced scripts' characters and bigrams."""
    if text.isascii():
        return _stems(_ASCII_WORD.findall(text.lower()))
    folded = _fold(text)
    found = _stems(_WORD.findall(folded))
    for run in _UNSPACED_RUN.findall(folded):
        found += [character for character in run if character not in STOP_CHARACTERS]
        pairs = (run[index : index + 2] for index in range(len(run) - 1))
        found += [pair for pair in pairs if not STOP_CHARACTERS.issuperset(pair)]
    return found


def words(text: str) -> list[str]:
    """Every word as written but in lower case, stop words too; then each run of an unspaced script."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    folded = _fold(text)
    return _WORD.findall(folded) + _UNSPACED_RUN.findall(folded)


def gist(text: str) -> str:
    """The head of a text without its punctuation and the stop words that say nothing of its subject."""
    written = _GIST_WORD.findall(text[:_GIST_CHARACTERS].replace("’", "'"))
    return " ".join([word for word in written if word.lower() not in _IDLE_WORDS][:_GIST_WORDS]) or text


def _stems(written: list[str]) -> list[str]:
    stems: list[str] = _stemmer.stemWords(
        [_BASE_FORMS.get(word, word) for word in written if word not in STOP_WORDS]
    )
    return stems


def _fold(text: str) -> str:
    """Lower case, with full-width forms, curly apostrophes and Latin accents made plain."""
    decomposed = unicodedata.normalize("NFKD", text).casefold().replace("’", "'")
    return unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", decomposed))
