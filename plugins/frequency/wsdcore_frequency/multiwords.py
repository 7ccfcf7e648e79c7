"""How likely words that spell a WordNet entry are to be that entry.

"Of course" nearly always is, and "on the table" hardly ever. multiwords.tsv says how often each
entry, and each kind of entry, was spelt in SemCor and how often it was tagged as a unit.
"""

from collections import Counter
from functools import cache
from pathlib import Path

from wsdcore import Target
from wsdcore.lexicon import Sense
from wsdcore.morphology import FUNCTION_WORDS

TABLE = Path(__file__).with_name("multiwords.tsv")
KIND_WORTH = 2  # an entry's kind counts for this many sightings of the entry itself
# SemCor seldom joins a split phrasal verb, so it cannot say. The finder's rule is strict.
SPLIT_ODDS = 4.0


def kind(target: Target) -> str:
    """How the target is written."""
    if target.particle is not None:
        return "split"
    first, last = target.doc[target.start], target.doc[target.end - 1]
    traits = {
        "joined": not first.whitespace_,
        "capitals": last.text[:1].isupper(),
        "opens": first.lower_ in FUNCTION_WORDS,
        "closes": last.lower_ in FUNCTION_WORDS,
    }
    return "+".join(name for name, holds in traits.items() if holds)


def rows(target: Target, senses: list[Sense]) -> tuple[str, str]:
    """The table's names for one reading of a target, and for its kind."""
    word, pos = senses[0].word, senses[0].pos
    entry = f"{pos}{'-' * ('-' in word)}{'!' * all(sense.proper for sense in senses)}"
    written = kind(target)
    # "A would-be actor" is a unit, and "it would be" is not.
    return f"{word}.{pos}{' joined' * ('joined' in written)}", f"*{entry} {written}".strip()


def odds(target: Target, senses: list[Sense]) -> float:
    if target.particle is not None:
        return SPLIT_ODDS
    spelt, tagged = _table()
    entry, its_kind = rows(target, senses)
    usual = (tagged[its_kind] + 0.5) / (spelt[its_kind] + 1)
    share = (tagged[entry] + KIND_WORTH * usual) / (spelt[entry] + KIND_WORTH)
    return share / (1 - share)


@cache
def _table() -> tuple[Counter[str], Counter[str]]:
    lines = [line.split("\t") for line in TABLE.read_text("utf-8").splitlines()]
    return Counter({n: int(k) for n, k, _ in lines}), Counter({n: int(k) for n, _, k in lines})
