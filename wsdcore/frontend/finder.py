"""Finds the targets in an analysed document.

In running text every reading is a target, so "took off", "took" and "off" all are. A multiword
has the candidate `none` for "these words are not a unit here", and `settle` keeps the winners.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from wsdcore.document import Document, Mark
from wsdcore.frontend import analysis, phrasal
from wsdcore.lexicon import CACHED_FORMS, Candidates, Lexicon, Sense
from wsdcore.morphology import fold
from wsdcore.targets import Target, Targets

# WordNet lists these only as symbols and acronyms: helium, the United States, astatine.
SYMBOLS = frozenset(["an", "as", "at", "he", "it", "me", "or", "us", "who"])
LONGEST_MULTIWORD = 17  # tokens: WordNet's nine words, with hyphens between


class _Form(NamedTuple):
    folded: str
    candidates: Candidates | None
    bases: list[tuple[str, str | None]]
    beginnings: frozenset[str]


class Finder:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._form = lru_cache(CACHED_FORMS)(self._look_up)

    def targets(self, documents: Sequence[Document], docs: Sequence[Doc]) -> Targets:
        found: list[Target] = []
        for document, doc in zip(documents, docs, strict=True):
            found += self.running(doc) if document.marks is None else self.marked(doc, document)
        return Targets(found)

    def running(self, doc: Doc) -> Iterator[Target]:
        texts = [token.text for token in doc]
        forms = [self._form(text) for text in texts]
        spaces = doc.to_array("SPACY").tolist()
        for start, form in enumerate(forms):
            if form.candidates:
                yield Target(doc, start, start + 1, form.candidates)
            if not form.beginnings:
                continue
            for end, senses in self._multiwords(texts, forms, spaces, start):
                yield Target(doc, start, end, self.lexicon.candidates(senses, none=True))
            for particle in phrasal.particles(texts, start):
                if senses := self._phrase([form, forms[particle]], "v"):
                    candidates = self.lexicon.candidates(senses, none=True)
                    yield Target(doc, start, start + 1, candidates, particle=particle)

    def marked(self, doc: Doc, document: Document) -> Iterator[Target]:
        for mark, (start, end) in zip(document.marks or (), tokens(doc, document), strict=True):
            candidates = self.lexicon.candidates(self._senses_of(mark, document.text))
            right = {label.casefold() for label in mark.senses}
            labels = (
                tuple(s for s in candidates.senses if s.key.casefold() in right) if right else ()
            )
            yield Target(doc, start, end, candidates, labels, mark)

    def written(self, text: str, pos: str | None = None) -> list[Sense]:
        """The senses of a word or phrase as it stands in a text, whatever its inflection."""
        if senses := self.lexicon.of_form(fold(text)):
            return [sense for sense in senses if sense.own or pos in (None, sense.pos)]
        return self._phrase([self._form(word) for word in fold(text).split()], pos)

    def _senses_of(self, mark: Mark, text: str) -> list[Sense]:
        named = self.lexicon.of_lemma(mark.lemma, mark.pos) if mark.lemma else []
        if mark.satellites and not any(sense.own for sense in named):
            parts = sorted([(mark.start, mark.end), *mark.satellites])
            if senses := self.written(" ".join(text[a:b] for a, b in parts if a >= 0), mark.pos):
                return senses
        word = text[mark.start : mark.end]
        if named and (mark.pos or fold(word) != fold(mark.lemma or "")):
            return named
        # A table's `word` that just repeats the text may be inflected: "saw", "glasses".
        return [s for s in named if s.own] or self.written(word, mark.pos) or self.written(word)

    def _look_up(self, text: str) -> _Form:
        folded = fold(text)
        if not folded:
            return _Form(folded, None, [], frozenset())
        senses = self.lexicon.of_form(folded)
        if folded in SYMBOLS and not text.isupper():
            senses = [s for s in senses if s.own and not s.spelling.isupper()]
        elif len(folded.strip(".")) < 2 or not any(letter.isalpha() for letter in folded):
            senses = [s for s in senses if s.own]
        # A user's word stays itself, even if it could be an inflection of another of theirs.
        senses = [s for s in self.lexicon.entry(folded) if s.own and s in senses] or senses
        bases = self.lexicon.bases(folded)
        beginnings = [found for base, _ in bases if (found := self.lexicon.beginnings(base))]
        return _Form(
            folded,
            self.lexicon.candidates(senses, none=True) if senses else None,
            bases,
            beginnings[0] if len(beginnings) == 1 else frozenset().union(*beginnings),
        )

    def _multiwords(
        self, texts: list[str], forms: list[_Form], spaces: list[int], start: int
    ) -> Iterator[tuple[int, list[Sense]]]:
        """The end and the senses of each entry that the tokens from `start` spell."""
        beginnings, readings = forms[start].beginnings, forms[start].bases
        for i in range(start + 1, min(start + LONGEST_MULTIWORD, len(texts))):
            if texts[i] == "-" and not spaces[i - 1] and not spaces[i]:
                continue
            gap = " " if spaces[i - 1] or texts[i - 1] == "-" else ""
            if not (readings := _extend(readings, gap, forms[i], beginnings)):
                return
            if senses := [s for base, pos in readings for s in self.lexicon.of_base(base, pos)]:
                yield i + 1, senses

    def _phrase(self, words: list[_Form], only: str | None) -> list[Sense]:
        readings = words[0].bases if words else []
        for word in words[1:]:
            readings = _extend(readings, " ", word, words[0].beginnings)
        senses = [sense for base, pos in readings for sense in self.lexicon.of_base(base, pos)]
        return [sense for sense in senses if only in (None, sense.pos or only)]


def _extend(
    readings: list[tuple[str, str | None]], gap: str, word: _Form, beginnings: frozenset[str]
) -> list[tuple[str, str | None]]:
    """Add a word to each reading. One word may be inflected, and it fixes the part of speech."""
    return [
        (longer, pos or inflected)
        for so_far, pos in readings
        for base, inflected in word.bases
        if (longer := so_far + gap + base) in beginnings and not (pos and inflected)
    ]


def tokens(doc: Doc, document: Document) -> list[tuple[int, int]]:
    """The range of tokens under each mark."""
    spans, marks = analysis.spans(doc), document.marks or ()
    starts = np.searchsorted(spans[:, 1], [mark.start for mark in marks], side="right")
    starts = np.minimum(starts, len(doc) - 1)
    ends = np.maximum(np.searchsorted(spans[:, 0], [mark.end for mark in marks]), starts + 1)
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def settle(targets: Targets, probabilities: np.ndarray) -> list[int]:
    """The targets to report: every marked one, and the best readings of running text.

    Of overlapping readings that have a sense, a user's own word wins, then the longest.
    """
    best = targets.best(probabilities)
    has_sense = (targets.sense_ids[best] != 0).tolist()
    none = targets.sum(probabilities * (targets.sense_ids == 0)).tolist()

    def precedence(i: int) -> tuple[bool, int, bool, float]:
        target = targets[i]
        return not target.senses[0].own, target.start - target.end, not target.particle, none[i]

    kept = []
    for indices in targets.docs.values():
        if targets[indices[0]].mark:
            kept += indices
            continue
        taken: set[int] = set()
        for i in sorted((i for i in indices if has_sense[i]), key=precedence):
            if taken.isdisjoint(covers := targets[i].covers):
                taken.update(covers)
                kept.append(i)
    return sorted(kept)
