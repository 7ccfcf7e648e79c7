"""What tagging returns."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wsdcore.document import Document
from wsdcore.errors import WsdError
from wsdcore.targets import Target, Targets

if TYPE_CHECKING:
    from wsdcore.lexicon import Lexicon, Sense


class Candidate(NamedTuple):
    key: str
    p: float


@dataclass(slots=True)
class Word:
    """A tagged word. `sense` and the five fields after it describe the best candidate."""

    doc: str
    id: str | None
    start: int
    end: int
    text: str
    lemma: str
    pos: str | None
    sense: str
    p: float
    synset: str | None
    offset: int | None
    wordnet: str | None
    gloss: str | None
    senses: list[Candidate]

    def to_dict(self) -> dict[str, Any]:
        """The word as a line of the `jsonl` format."""
        fields = {name: getattr(self, name) for name in self.__slots__}
        fields["senses"] = [{"key": key, "p": p} for key, p in self.senses]
        if self.id is None:
            del fields["id"]
        return fields

    def to_nltk(self) -> Any:
        """The best sense as NLTK's `Synset`."""
        from wsdcore import wordnet

        if self.synset is None:
            raise WsdError(f"the sense {self.sense!r} is not in WordNet, so it has no synset.")
        return wordnet.reader().synset_from_pos_and_offset(self.pos, self.offset)

    def top(self, n: int) -> Word:
        """With only the best `n` senses, whose probabilities stay as they are."""
        return replace(self, senses=self.senses[:n])

    def within(self, log_odds: float) -> Word:
        """With only the senses for which log(best / p) <= `log_odds`, renormalised."""
        kept = [sense for sense in self.senses if sense.p >= self.p * math.exp(-log_odds)]
        total = sum(sense.p for sense in kept)
        senses = [Candidate(key, p / total) for key, p in kept]
        return replace(self, p=senses[0].p, senses=senses)


@dataclass(slots=True)
class Tagged:
    """A document with its words, and the tokens that they were found among."""

    document: Document
    words: list[Word]
    covered: list[list[int]]  # each word's tokens
    tokens: list[list[int]]  # each token's start and end in `document.text`
    sentence_starts: list[int]


class Words(list[Word]):
    """The words of one text. A notebook shows them as shaded text."""

    def __init__(self, pieces: Iterable[Tagged], lexicon: Lexicon) -> None:
        self._pieces, self._lexicon = list(pieces), lexicon
        super().__init__(word for piece in self._pieces for word in piece.words)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)  # the lexicon's connection cannot travel

    def _repr_html_(self) -> str:
        from wsdcore.write import html

        return html.STYLE + "".join(html.passage(piece, self._lexicon) for piece in self._pieces)


def ranked(
    targets: Targets, probabilities: np.ndarray, kept: Sequence[int]
) -> Iterator[tuple[Target, Sense, list[Candidate]]]:
    """Each kept target with its best sense and all its candidates, best first."""
    order = np.lexsort((-probabilities, targets.spread(np.arange(len(targets)))))
    senses = [sense for target in targets for sense in target.senses]
    senses = [senses[i] for i in order.tolist()]
    pairs = zip([sense.key for sense in senses], probabilities[order].tolist(), strict=True)
    candidates = list(starmap(Candidate, pairs))
    firsts, sizes = targets.firsts.tolist(), targets.sizes.tolist()
    for i in kept:
        yield targets[i], senses[firsts[i]], candidates[firsts[i] : firsts[i] + sizes[i]]
