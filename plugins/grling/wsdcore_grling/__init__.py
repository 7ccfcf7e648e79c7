"""grling-sdm (O'Hara, Wiebe and Bruce): a decomposable model chosen for each word by search."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from wsdcore import Store, Targets, hookimpl, lidstone
from wsdcore_grling import features
from wsdcore_grling.classifier import Classifier

components = ("lemmatizer",)


@hookimpl
def observe_context(targets: Targets) -> list[str]:
    return features.observe(targets)


@hookimpl
def count(targets: Targets, contexts: Sequence[str]) -> Iterator[tuple[str, str, str, int]]:
    return lidstone.count(targets, contexts)


@hookimpl
def fit(module: str, targets: Targets, store: Store) -> dict[str, bytes]:
    senses = defaultdict(set)
    for target in targets:
        for sense in target.labels:
            senses[sense.word].add(sense)
    ambiguous = [word for word in senses if len(senses[word]) > 1]
    return {word: Classifier(store, module, word).run_search().to_bytes() for word in ambiguous}


@hookimpl
def distribution(
    module: str, targets: Targets, contexts: Sequence[str], store: Store
) -> np.ndarray:
    """P(sense | features) / P(sense), and 1 for a sense that training never saw."""
    by_word = defaultdict(list)
    for i, target in enumerate(targets):
        for word in {sense.word for sense in target.senses} & store.fitted(module).keys():
            by_word[word].append(i)
    evidence = np.ones(len(targets.sense_ids))
    rows = targets.split(evidence)
    for word, indices in by_word.items():
        if (module, word) not in store.cache:
            store.cache[module, word] = Classifier.fitted(store, module, word)
        classifier = store.cache[module, word]
        ratios = classifier.posterior([contexts[i] for i in indices]) / classifier.prior
        for i, row in zip(indices, ratios, strict=True):
            by_sense = dict(zip(classifier.senses, row, strict=True))
            rows[i] *= [by_sense.get(sense, 1) for sense in targets[i].senses]
    return evidence
