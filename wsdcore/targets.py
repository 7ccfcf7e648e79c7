"""The words to disambiguate, and batches of them: what every hook receives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from wsdcore.document import Mark
from wsdcore.lexicon import Candidates, Sense

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

OUTSIDE = "<edge>"  # the context beyond the end of a sentence


def tag(token: Token) -> str:
    return token.tag_


def lemma(token: Token) -> str:
    return token.lemma_.lower()


@dataclass(slots=True, eq=False)
class Target:
    """Tokens `start` to `end` of `doc`, and the senses that they may have."""

    doc: Doc
    start: int
    end: int
    candidates: Candidates
    labels: tuple[Sense, ...] = ()  # the right senses, in training
    mark: Mark | None = None  # where the input itself asked about this word
    particle: int | None = None  # the token "off" in "turn it off"

    @property
    def senses(self) -> tuple[Sense, ...]:
        return self.candidates.senses

    @property
    def span(self) -> Span:
        return self.doc[self.start : self.end]

    @property
    def text(self) -> str:
        return self.doc[self.start].text if self.end - self.start == 1 else self.span.text

    @property
    def head(self) -> int:
        """The token that stands for the target: "took" in "took off", "rate" in "tax rate"."""
        if self.end - self.start > 1 and self.doc[self.start].tag_.startswith("V"):
            return self.start
        return self.end - 1

    @property
    def token(self) -> Token:
        return self.doc[self.head]

    @property
    def covers(self) -> list[int]:
        """All its tokens."""
        return [*range(self.start, self.end), *([self.particle] if self.particle else [])]

    @property
    def multiword(self) -> bool:
        return self.end - self.start > 1 or self.particle is not None

    @property
    def case(self) -> str:
        """`lower`, `capital`, or `initial` for a capital that its place would explain."""
        first = self.doc[self.start]
        if not first.text[:1].isupper():
            return "lower"
        opens = first.is_sent_start or first.i == 0 or first.nbor(-1).text in "\"'(:\n"
        return "initial" if opens else "capital"


class Targets:
    """A batch of targets. A flat array has one number for each candidate of each, in order."""

    def __init__(self, targets: Iterable[Target]) -> None:
        self._targets = list(targets)
        self.sizes = np.array([len(target.candidates.ids) for target in self._targets], np.int64)
        self.firsts = self.sizes.cumsum() - self.sizes  # where each target starts in a flat array
        self._described: dict[Callable[[Token], str], np.ndarray] = {}

    def __len__(self) -> int:
        return len(self._targets)

    def __iter__(self) -> Iterator[Target]:
        return iter(self._targets)

    def __getitem__(self, index: int) -> Target:
        return self._targets[index]

    def take(self, indices: Iterable[int]) -> Targets:
        return Targets(self._targets[i] for i in indices)

    @cached_property
    def sense_ids(self) -> np.ndarray:
        """Flat: each candidate's id in the store, which is 0 for `none`."""
        return np.concatenate([np.zeros(0, np.int64), *(t.candidates.ids for t in self)])

    @cached_property
    def words(self) -> list[str]:
        """Each target's lemma: the most frequent, where its form allows several."""
        return [target.candidates.word for target in self]

    @cached_property
    def right(self) -> np.ndarray:
        """Flat: whether each candidate is among its target's labels."""
        return np.array([sense in t.labels for t in self for sense in t.senses], bool)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From one value a target to a flat array."""
        return np.repeat(values, self.sizes)

    def split(self, flat: np.ndarray) -> list[np.ndarray]:
        """From a flat array to one row a target."""
        bounds = zip(self.firsts.tolist(), self.sizes.tolist(), strict=True)
        return [flat[first : first + size] for first, size in bounds]

    def sum(self, flat: np.ndarray) -> np.ndarray:
        return np.add.reduceat(flat, self.firsts)

    def max(self, flat: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(flat, self.firsts)

    def best(self, flat: np.ndarray) -> np.ndarray:
        """The flat index of each target's greatest value, and the first in a tie."""
        places = np.where(flat == self.spread(self.max(flat)), np.arange(len(flat)), len(flat))
        return np.minimum.reduceat(places, self.firsts)

    def normalise(self, logs: np.ndarray) -> np.ndarray:
        """Shift flat log values so that each target's exponentials sum to one."""
        logs = logs - self.spread(self.max(logs))
        return logs - self.spread(np.log(self.sum(np.exp(logs))))

    def neighbours(self, offset: int, describe: Callable[[Token], str]) -> list[str]:
        """`describe` the token that is `offset` places from each target, within its sentence."""
        if describe not in self._described:
            texts = [describe(token) for doc in self.docs for token in doc]
            self._described[describe] = np.array([*texts, OUTSIDE], object)
        sentences, starts, heads, lasts = self._places
        anchors = starts if offset < 0 else lasts if offset > 0 else heads
        places = anchors + offset
        inside = (places >= 0) & (places < len(sentences))
        inside &= sentences.take(places, mode="clip") == sentences[anchors]
        return list(self._described[describe][np.where(inside, places, -1)])

    @cached_property
    def docs(self) -> dict[Doc, list[int]]:
        """Each document, with the indices of its targets."""
        docs: dict[Doc, list[int]] = {}
        for i, target in enumerate(self):
            docs.setdefault(target.doc, []).append(i)
        return docs

    @cached_property
    def _places(self) -> tuple[np.ndarray, ...]:
        """With the documents end to end: each token's sentence, and each target's tokens."""
        opens = [token.i == 0 or bool(token.is_sent_start) for doc in self.docs for token in doc]
        bases = dict(zip(self.docs, np.cumsum([0, *map(len, self.docs)]).tolist(), strict=False))
        places = [(bases[t.doc], t.start, t.head, t.end - 1) for t in self]
        base, *tokens = np.array(places, np.int64).reshape(-1, 4).T
        return np.cumsum(opens), *(base + token for token in tokens)
