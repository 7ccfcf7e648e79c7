"""The forms of English words: how they are spelt for look-up, and what they may inflect."""

import re
import unicodedata

FUNCTION_WORDS = frozenset(
    """
    a an the this that these those some any no every each all both another such
    i me my mine we us our ours you your yours he him his she her hers it its they them their
    theirs one who whom whose which what there here
    about above across after against along among around as at before behind below between by down
    during for from in into like of off on onto out over per since than through to toward towards
    under until up upon with within without
    and or but nor so if because while when where whether though although not
    am is are was were be been being has have had do does did
    can could may might must shall should will would
    """.split()  # noqa: SIM905
)
CLITICS = {"'s": "be", "'re": "be", "'m": "be", "'ve": "have"}

_SEPARATORS = re.compile(r"[\s_-]+")
_ACCENTS = re.compile("[\u0300-\u036f\u00ad]")
_DOUBLES = r"(?!^[^aeiou]*[aeiou][^aeiouwxy](?:ed|ing|er|est)$)"  # "hoped" is never from "hop"
_RULES = [
    (pos, re.compile(pattern), ending)
    for parts_of_speech, pattern, ending in [
        ("nv", r"(.+[^s])s", ""),
        ("nv", r"(.+(?:[sxzo]|[cs]h))es", ""),
        ("nv", r"(.+)ies", "y"),
        ("n", r"(.*)men", "man"),
        ("v", r"(.+)ied", "y"),
        ("v", r"(..+)(?:ed|ing)", "e"),
        ("v", rf"(?:{_DOUBLES}|(?=go|do))(..+)(?:ed|ing)", ""),
        ("v", r"(.+[aeiou]([bdgmnpt]))\2(?:ed|ing)", ""),
        ("a", r"(..+)(?:er|est)", "e"),
        ("a", rf"{_DOUBLES}(...+)(?:er|est)", ""),
    ]
    for pos in parts_of_speech
]


def fold(text: str) -> str:
    """Without capitals or accents, and with a space for each hyphen or underscore."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
        text = text.encode(errors="replace").decode()  # SQLite takes no lone surrogates
    return _SEPARATORS.sub(" ", text.lower()).strip()


def regular_bases(form: str) -> list[tuple[str, str]]:
    """Each (base, part of speech) that regular endings allow, whether or not it is a word."""
    if form in CLITICS:
        return [(CLITICS[form], "v")]
    if form in FUNCTION_WORDS and form not in ("being", "does"):
        return []
    matches = ((rule.fullmatch(form), ending, pos) for pos, rule, ending in _RULES)
    return [(found[1] + ending, pos) for found, ending, pos in matches if found]


def word_class(tag: str) -> str | None:
    """WordNet's part of speech for a Penn or CLAWS tag."""
    if tag in ("RP", "NFP"):
        return None
    return {"N": "n", "V": "v", "J": "a", "R": "r"}.get(tag[:1])
