"""What tagging returns."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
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
    # Two lists, because a small object for each candidate would cost a tenth of the tagging time.
    keys: list[str]
    probabilities: list[float]

    @property
    def senses(self) -> list[Candidate]:
        """Every candidate, best first."""
        return list(map(Candidate, self.keys, self.probabilities))

    def to_dict(self) -> dict[str, Any]:
        """The word as a line of the `jsonl` format."""
        fields = {name: getattr(self, name) for name in self.__slots__}
        pairs = zip(fields.pop("keys"), fields.pop("probabilities"), strict=True)
        fields["senses"] = [{"key": key, "p": p} for key, p in pairs]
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
        return replace(self, keys=self.keys[:n], probabilities=self.probabilities[:n])

    def within(self, log_odds: float) -> Word:
        """With only the senses for which log(best / p) <= `log_odds`, renormalised."""
        kept = [p for p in self.probabilities if p >= self.p * math.exp(-log_odds)]
        shares = [p / math.fsum(kept) for p in kept]
        return replace(self, p=shares[0], keys=self.keys[: len(kept)], probabilities=shares)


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
) -> Iterator[tuple[Target, Sense, list[str], list[float]]]:
    """Each kept target with its best sense, and its keys and probabilities, best first."""
    order = np.lexsort((-probabilities, targets.spread(np.arange(len(targets)))))
    senses = [sense for target in targets for sense in target.senses]
    senses = [senses[i] for i in order.tolist()]
    keys, shares = [sense.key for sense in senses], probabilities[order].tolist()
    firsts, sizes = targets.firsts.tolist(), targets.sizes.tolist()
    for i in kept:
        own = slice(firsts[i], firsts[i] + sizes[i])
        yield targets[i], senses[own.start], keys[own], shares[own]
