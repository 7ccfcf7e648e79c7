"""Tagging: analyse, find the targets, ask each module, and combine."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, groupby
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from spacy.tokens import Doc

from wsdcore import parallel
from wsdcore.combine import combine
from wsdcore.document import Document, batches, split
from wsdcore.errors import WsdError
from wsdcore.frontend import analysis
from wsdcore.frontend.finder import Finder, settle
from wsdcore.modules import Module, components_of, resolve
from wsdcore.results import Tagged, Word, Words, ranked
from wsdcore.store.reading import Store
from wsdcore.targets import Targets

if TYPE_CHECKING:
    from wsdcore.explain import Explanation

A = TypeVar("A")
B = TypeVar("B")


class Tagger:
    """A model, ready to tag. One serves any number of threads."""

    def __init__(self, store: Store, modules: Iterable[str | Module] | None = None) -> None:
        self.store = store
        self.finder = Finder(store.lexicon)
        used = [name for name, setting in store.settings.items() if setting.weight]
        self.modules = resolve(used if modules is None else modules, store)
        self.weights = {module: self._weight(module) for module in self.modules}
        self.components = components_of(self.modules)

    def tag(self, text: str) -> Words:
        """The words of a text that have a sense."""
        return next(self._pipe([("text", text)]))

    def pipe(self, texts: Iterable[str]) -> Iterator[Words]:
        """The words of each text in turn. A word's `doc` is its text's number, from 0."""
        if isinstance(texts, str):
            raise TypeError("pipe takes many texts. For one, call tag.")
        return self._pipe((str(number), text) for number, text in enumerate(texts))

    def explain(self, word: str, text: str, nth: int = 0) -> Explanation:
        """Why the `nth` occurrence of a word, from 0, gets its probabilities."""
        from wsdcore.explain import explain

        return explain(self, word, text, nth)

    def targets(self, documents: Sequence[Document]) -> Targets:
        return self.finder.targets(documents, analysis.analyse(documents, self.components))

    def evidence(self, targets: Targets) -> dict[Module, np.ndarray]:
        return {m: m.evidence(targets, m.observe(targets), self.store) for m in self.modules}

    def probabilities(self, targets: Targets) -> np.ndarray:
        return np.exp(combine(targets, self.evidence(targets), self.weights))

    def tag_batch(self, documents: Sequence[Document], docs: Sequence[Doc] = ()) -> list[Tagged]:
        """Tag documents of bounded size. `docs` are their analyses, if these exist already."""
        docs = docs or analysis.analyse(documents, self.components)
        targets = self.finder.targets(documents, docs)
        probabilities = self.probabilities(targets)
        tagged = {
            doc: Tagged(
                document, [], [], analysis.spans(doc).tolist(), analysis.sentence_starts(doc)
            )
            for document, doc in zip(documents, docs, strict=True)
        }
        kept = settle(targets, probabilities)
        for target, best, keys, shares in ranked(targets, probabilities, kept):
            into, mark = tagged[target.doc], target.mark
            start = mark.start if mark else into.tokens[target.start][0]
            end = mark.end if mark else into.tokens[target.end - 1][1]
            text, shift = into.document.text[start:end], into.document.offset
            word = Word(
                doc=into.document.name,
                id=mark.id if mark else None,
                start=start + shift,
                end=end + shift,
                text=text,
                lemma=best.word or text.lower(),
                pos=best.pos,
                sense=best.key,
                p=shares[0],
                synset=best.synset,
                offset=best.offset,
                wordnet=best.synset and self.store.wordnet,
                gloss=best.gloss,
                keys=keys,
                probabilities=shares,
            )
            into.words.append(word)
            into.covered.append(target.covers)
        return list(tagged.values())

    def each(self, work: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
        """Work through batches. While a module computes outside Python, Python does the next."""
        if not any(module.parallel for module in self.modules) or parallel.cores() == 1:
            yield from map(work, items)
            return
        with ThreadPoolExecutor(2) as threads:
            yield from parallel.Workers(threads, 3).map(work, items)

    def _pipe(self, texts: Iterable[tuple[str, str]]) -> Iterator[Words]:
        pieces = (piece for name, text in texts for piece in split(name, [_checked(name, text)]))
        tagged = chain.from_iterable(self.each(self.tag_batch, batches(pieces)))
        for _, group in groupby(tagged, lambda piece: piece.document.name):
            yield Words(group, self.store.lexicon)

    def _weight(self, module: Module) -> float:
        if setting := self.store.settings.get(module.name):
            return setting.weight / self.store.temperature
        if module.counts:
            raise WsdError(
                f"{self.store.path} has no counts for the module {module.name}. Choose a --model "
                f"that has, such as preiss, or add it with `wsd train --modules {module.name}`."
            )
        return module.weight


def _checked(name: str, text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"a text must be a string, not {type(text).__name__} (at {name!r})")
    return text
