"""Training: enter the labelled documents, count them, fit, and tune."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from wsdcore import counting, models, parallel, progress, read, tuning
from wsdcore.document import Document
from wsdcore.errors import WsdError
from wsdcore.examples import Examples
from wsdcore.modules import Module, resolve, usable
from wsdcore.store import database, ingest, writing
from wsdcore.store.reading import Store
from wsdcore.tuning import Tuning

Corpus = str | Path


@dataclass
class Training:
    intake: ingest.Intake
    modules: Sequence[Module]
    tuning: Tuning | None
    examples: Examples | None = field(repr=False)  # all of them, if a module had to fit them


def train(
    corpora: Corpus | Sequence[Corpus],
    store: str | os.PathLike[str],
    *,
    base: models.Model | None = None,
    modules: Iterable[str | Module] | None = None,
    key: str | os.PathLike[str] | None = None,
    tune: bool = True,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Training:
    """Add corpora, modules or both to a store, which starts as a copy of `base` if it is new."""
    path = Path(store)
    corpora = [corpora] if isinstance(corpora, str | Path) else corpora
    asked = None if modules is None else resolve(modules)
    documents = read.labelled(corpora, Path(key) if key else None)
    origin = _origin(path, base)
    first, documents = _peek(documents)
    if first is None and origin is None and not path.exists():
        raise WsdError("there is nothing to train on. Name a corpus, or a model with --from.")
    if first and origin is None and not path.exists() and _uses_wordnet(first):
        origin = models.lexicon()

    with database.editing(path, origin) as db, parallel.workers(jobs, scheduler) as workers:
        draft = Store(path, db)
        if not draft.wordnet:
            writing.add_irregulars(db)
        chosen = _choose(draft, asked, first)
        for module in chosen:
            writing.add_module(db, module)
        return learn(db, path, documents, chosen, tune, workers)


def learn(
    db: sqlite3.Connection,
    path: Path,
    documents: Iterable[tuple[str, Document]],
    modules: Sequence[Module],
    tune: bool,
    workers: parallel.Workers | None = None,
) -> Training:
    intake = ingest.ingest(db, Store(path, db), progress.track(documents, "Reading"))
    if intake.foreign and not intake.added:
        raise WsdError(
            f"none of the {intake.foreign:,} labels is a sense key of this store's WordNet. "
            "Give labels of your own as a table or a lexical sample."
        )
    counting.count(db, Store(path, db), modules, workers)
    store, examples = Store(path, db), None
    if fitting := [module for module in modules if module.fits]:
        ids = [i for (i,) in store.query("SELECT id FROM documents")]
        examples = Examples.stored(store, ids, modules)
        for module in fitting:
            fitted = examples.fit(module, range(len(examples)), store)
            writing.save_fitted(db, store.settings[module.name].id, fitted)
    tuned = tuning.on_own_examples(db, store, modules, examples) if tune else None
    return Training(intake, modules, tuned, examples)


def _origin(path: Path, base: models.Model | None) -> Path | None:
    if str(path) in models.RECIPES:
        raise WsdError(f"{path} names a built-in model. Use `--from {path} --store mine.db`.")
    if base is None:
        return None
    origin = models.path(base)
    if path.exists():
        if path.samefile(origin):
            raise WsdError(f"--from leaves {base} as it is. Give --store another file.")
        ours, theirs = Store(path), Store(origin)
        extends = (
            ours.settings.keys() >= theirs.settings.keys() and ours.digests() >= theirs.digests()
        )
        ours.close()
        if not extends or ours.wordnet != theirs.wordnet:
            raise WsdError(f"{path} exists and was not made from {base}. Name a new --store.")
    return origin


def _peek(
    documents: Iterator[tuple[str, Document]],
) -> tuple[Document | None, Iterator[tuple[str, Document]]]:
    """The first document with a label, and all the documents again."""
    read_so_far = []
    for corpus, document in documents:
        read_so_far.append((corpus, document))
        if any(mark.senses for mark in document.marks or ()):
            return document, chain(read_so_far, documents)
    return None, iter(read_so_far)


def _uses_wordnet(document: Document) -> bool:
    """A lexical sample keeps its own inventory even so, since its keys are of an older WordNet."""
    labels = (label for mark in document.marks or () for label in mark.senses)
    return document.kind != "lexical sample" and any(map(ingest.WORDNET_KEY.fullmatch, labels))


def _choose(store: Store, asked: list[Module] | None, first: Document | None) -> list[Module]:
    if store.settings:
        named = {module.name for module in asked or []}
        return resolve([*(store.settings.keys() - named), *(asked or [])], store)
    if asked is None:
        # Fitting word by word suits a few words, and not every word of a corpus.
        all_words = first is not None and first.kind == "all-words"
        asked = [module for module in usable() if not (all_words and module.fits)]
        if not asked:
            raise WsdError("no modules are installed. Install wsdcore with its `all` extra.")
    if not any(module.prior for module in asked):
        asked += [module for module in usable() if module.prior]
    return resolve(asked)
