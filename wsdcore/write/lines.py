"""The formats with a line for each word."""

import re

import orjson

from wsdcore.lexicon import Lexicon
from wsdcore.results import Tagged, Word

_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def jsonl(tagged: Tagged, lexicon: Lexicon) -> str:
    lines = (
        orjson.dumps(word.to_dict(), option=orjson.OPT_APPEND_NEWLINE) for word in tagged.words
    )
    # Some readers of lines would take these for line ends.
    return b"".join(lines).decode().replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def key(tagged: Tagged, lexicon: Lexicon) -> str:
    return "".join(f"{_id(word)} {' '.join(map(field, word.keys))}\n" for word in tagged.words)


def senseval(tagged: Tagged, lexicon: Lexicon) -> str:
    lines = []
    for word in tagged.words:
        weighted = [f"{'U' if key == 'none' else field(key)}/{p:.6f}" for key, p in word.senses]
        lines.append(f"{field(word.doc)} {_id(word)} {' '.join(weighted)}\n")
    return "".join(lines)


def table(tagged: Tagged, lexicon: Lexicon) -> str:
    lines = []
    if (
        tagged.words
        and not tagged.document.offset
        and tagged.document.name not in ("text", "stdin")
    ):
        lines.append(f"# {printable(tagged.document.name)}")
    for word in tagged.words:
        for i, (key, p) in enumerate(word.senses):
            sense = lexicon.by_key(key) if word.wordnet else None
            text = "" if i else printable(word.text)
            lines.append(f"{text:16} {p:4.2f}  {printable(key):26} {sense.gloss if sense else ''}")
    return "".join(f"{line.rstrip()}\n" for line in lines)


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor or break a line."""
    return _UNPRINTABLE.sub(" ", text)


def field(text: str) -> str:
    """Text as one field of a line that is split at spaces."""
    return _UNPRINTABLE.sub("_", text)


def _id(word: Word) -> str:
    return field(word.id or f"{word.doc}:{word.start}-{word.end}")
