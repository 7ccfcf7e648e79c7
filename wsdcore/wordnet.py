"""WordNet 3.0 through NLTK: for filling a store, and for handing a sense on to NLTK."""

import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any

from wsdcore import data
from wsdcore.errors import WsdError
from wsdcore.morphology import fold

VERSION = "3.0"
POS_OF_DIGIT = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}


@cache
def reader() -> Any:
    """NLTK's reader over our copy. It takes seconds to open, so tagging never uses it."""
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    class Reader(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the slow mapping between versions, which only other languages need."""

    folder = data.corpus("wordnet").resolve()
    nltk.data.path.append(str(folder.parent.parent))  # NLTK reads nothing off its search path
    with warnings.catch_warnings(action="ignore"):
        wordnet = Reader(str(folder), None)
    if wordnet.get_version() != VERSION:
        raise WsdError(f"{folder} is not WordNet {VERSION}. Replace it with NLTK's `wordnet`.")
    return wordnet


def synsets() -> Iterator[tuple[int, str, int, str]]:
    """Rows for the store's `synsets` table."""
    for synset in reader().all_synsets():
        yield (
            synset_id(synset.pos(), synset.offset()),
            synset.name(),
            synset.offset(),
            synset.definition(),
        )


def senses() -> Iterator[tuple[str, str, str, str, str, int, int, int]]:
    """Rows for the store's `senses` table."""
    # The sense index has every key with its rank and count. NLTK would seek each count on disk.
    for line in (data.corpus("wordnet") / "index.sense").read_text("utf-8").splitlines():
        key, offset, rank, frequency = line.split()
        word, _, code = key.partition("%")
        pos = POS_OF_DIGIT[code[0]]
        names = reader().synset_from_pos_and_offset(pos, int(offset)).lemma_names()
        spelling = max(name for name in names if name.lower() == word)  # lower case, if both
        yield (
            word,
            key,
            pos,
            spelling,
            fold(word),
            int(rank),
            int(frequency),
            synset_id(pos, int(offset)),
        )


@cache
def irregulars() -> frozenset[tuple[str, str, str]]:
    """Each irregular (form, part of speech, base)."""
    return frozenset(
        (fold(line.split()[0]), pos, fold(base))
        for name, pos in {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}.items()
        for line in (data.corpus("wordnet") / f"{name}.exc").read_text("utf-8").splitlines()
        for base in line.split()[1:]
    )


def synset_id(pos: str, offset: int) -> int:
    return "nvar".index(pos.replace("s", "a")) * 100_000_000 + offset
