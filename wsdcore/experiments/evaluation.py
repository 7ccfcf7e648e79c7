"""Running a model over a labelled corpus."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from wsdcore import models, progress, read
from wsdcore.document import Document, batches
from wsdcore.errors import WsdError
from wsdcore.experiments import folds as cross
from wsdcore.experiments.outcomes import Evaluation, Outcome, outcome, summarise
from wsdcore.experiments.scoring import note
from wsdcore.frontend import analysis
from wsdcore.frontend.finder import settle, tokens
from wsdcore.modules import Module
from wsdcore.read import answers, corpora
from wsdcore.store.reading import Store
from wsdcore.tagger import Tagger


def evaluate(
    corpus: str | Path,
    model: models.Model | None = None,
    *,
    modules: Iterable[str | Module] | None = None,
    key: str | os.PathLike[str] | None = None,
    raw: bool = False,
    folds: int | None = None,
    log_odds: float | None = None,
) -> Evaluation:
    """Score a model, `default` unless given. With `folds`, train on the corpus itself instead."""
    if folds:
        if raw:
            raise WsdError("--folds uses the corpus's own targets, so it cannot go with --raw.")
        return cross.validate(corpus, model, modules, Path(key) if key else None, folds, log_odds)
    documents = [document for _, document in read.labelled([corpus], Path(key) if key else None)]
    tagger = models.load(model or "default", modules)
    notes = cautions(tagger.store, documents)
    groups = list(batches(documents))
    done = tagger.each(partial(_outcomes, tagger, raw, log_odds), groups)
    outcomes = list(chain.from_iterable(progress.track(done, "Evaluating", len(groups))))
    # An instance that is in the key alone still counts against recall.
    scored = {found.id for found in outcomes}
    source = Path(key) if key else corpora.key_beside(corpora.files(corpus)[0])
    listed = answers.read(source) if source else []
    lost = [answer for answer in listed if answer.id not in scored]
    lost = lost if len(lost) < len(listed) else []  # or else it is some other corpus's key
    outcomes += [Outcome(answer.id, tuple(answer.senses), None) for answer in lost]
    notes += note(
        [a.id for a in lost], "instances of the key are not in the corpus, and count as unanswered"
    )
    return summarise(outcomes, notes)


def cautions(store: Store, documents: Sequence[Document]) -> list[str]:
    """What a reader of the scores must know about the corpus and its key."""
    marks = [(mark.id or d.name, mark.senses) for d in documents for mark in d.marks or ()]
    own = {
        key.casefold() for (key,) in store.query("SELECT key FROM senses WHERE synset_id IS NULL")
    }
    unknown = [
        name
        for name, keys in marks
        if keys
        and not any(k == "U" or k.casefold() in own or store.lexicon.by_key(k) for k in keys)
    ]
    if len(unknown) == sum(bool(keys) for _, keys in marks):
        raise WsdError(
            f"none of the corpus's senses is in {store.path}. For labels that are not "
            "WordNet's, give a --model trained on them, or cross-validate with --folds 5."
        )
    trained = store.digests()
    seen = [d.name for d in documents if d.digest() in trained]
    return [
        *note(
            [name for name, keys in marks if not keys],
            "instances are missing from the key, and are not scored",
        ),
        *note(
            unknown,
            "instances have unknown keys, as from another WordNet version, and count as wrong",
        ),
        *note(seen, "documents were trained on, which flatters the scores"),
    ]


def _outcomes(
    tagger: Tagger, raw: bool, log_odds: float | None, documents: list[Document]
) -> list[Outcome]:
    given = [replace(document, marks=None) for document in documents] if raw else documents
    docs = analysis.analyse(given, tagger.components)
    targets = tagger.finder.targets(given, docs)
    probabilities = tagger.probabilities(targets)
    rows = targets.split(probabilities)
    kept = settle(targets, probabilities)
    covering = {(targets[i].doc, token): i for i in kept for token in targets[i].covers}

    def answers_for() -> Iterator[int | None]:
        """On raw text, a marked word's answer is whichever tagged word covers its start."""
        for document, doc in zip(documents, docs, strict=True):
            for start, end in tokens(doc, document):
                yield next(
                    (covering[doc, i] for i in range(start, end) if (doc, i) in covering), None
                )

    marks = [(document, mark) for document in documents for mark in document.marks or ()]
    return [
        outcome(
            mark.id or document.name,
            mark.senses,
            None if i is None else targets[i],
            np.zeros(0) if i is None else rows[i],
            tagger.store,
            log_odds,
        )
        for (document, mark), i in zip(marks, answers_for() if raw else kept, strict=True)
        if mark.senses
    ]
