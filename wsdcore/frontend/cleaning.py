"""Text as the tagger and the lexicon expect it, with the way back to the original offsets."""

import re
import unicodedata
from functools import lru_cache

import numpy as np

LONGEST_RUN = 120  # spaCy's tokenizer takes quadratic time over a run with no space

_IRREGULAR = re.compile(
    r"(?P<space>\s{2,}|[^\S ])"
    r"|(?P<accented>\w[\u0300-\u036f]+)"
    r"|(?P<ligature>[\ufb00-\ufb06])"
    r"|(?P<invisible>[\u00ad\u200b\u2060\ufeff]+)"
    rf"|(?P<run>(?<=\S{{{LONGEST_RUN}}})\S)"
)
_PARAGRAPH = re.compile(r"\n[^\n]*\n|\r[^\r]*\r|[\f\u2029]")
_PLAIN: dict[int, int | str | None] = {
    **str.maketrans("‘’“”\u2010\u2011", "''\"\"--"),
    **dict.fromkeys(range(0xD800, 0xE000), "?"),
}
# Three words in capitals, or a paragraph of two, are shouting rather than acronyms.
_SHOUTING = re.compile(
    r"\b[A-Z][A-Z'-]*+(?: [A-Z][A-Z'-]*+){2,}\b|^(?=[^\n]*[A-Z] [A-Z])[^a-z\n]+$", re.M
)


def clean(text: str) -> tuple[str, np.ndarray]:
    """The cleaned text, and the original offset of each of its characters and of its end.

    White space becomes one space, or one newline between paragraphs.
    """
    parts: list[str] = []
    origins: list[int] = []
    at = last_break = 0
    for found in _IRREGULAR.finditer(text):
        old = found.group()
        if found.lastgroup == "space":
            new = "\n" if _PARAGRAPH.search(old) else " "
        elif found.lastgroup == "invisible":
            new = ""
        elif found.lastgroup != "run":
            new = unicodedata.normalize("NFKC", old)
        elif found.start() - last_break >= LONGEST_RUN // (1 if old.isalnum() else 2):
            new, last_break = f" {old}", found.start()
        else:
            continue
        parts += [text[at : found.start()], new]
        origins += [*range(at, found.start()), *[found.start()] * len(new)]
        at = found.end()
    cleaned = ("".join(parts) + text[at:]).translate(_PLAIN)
    return quieten(cleaned), np.array([*origins, *range(at, len(text) + 1)])


def quieten(text: str) -> str:
    """Put passages in capitals into lower case. Offsets do not move."""
    return _SHOUTING.sub(_lower, text)


@lru_cache(50_000)
def clean_token(token: str) -> str:
    return clean(token)[0] or "_"


def _lower(found: re.Match[str]) -> str:
    # Letter by letter, because a few capitals become two characters.
    return "".join(letter.lower()[0] for letter in found.group())
