"""Training: enter the labelled documents, count them, fit, and tune."""

import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from wsdcore import models, parallel, progress, read, tuning
from wsdcore.document import BATCH_CHARACTERS, Document
from wsdcore.errors import WsdError
from wsdcore.examples import Examples
from wsdcore.frontend import analysis
from wsdcore.modules import Module, components_of, resolve, usable
from wsdcore.morphology import word_class
from wsdcore.store import database, ingest, shards, writing
from wsdcore.store.counts import Tally
from wsdcore.store.reading import Store
from wsdcore.tuning import Tuning

Corpus = str | Path
AGREEMENT = 0.8  # of a user's examples of a word, for it to take one part of speech's endings


@dataclass
class Training:
    intake: ingest.Intake
    modules: Sequence[Module]
    tuning: Tuning | None
    examples: Examples | None = field(repr=False)  # all of them, if a module had to fit them


@dataclass
class Counted:
    """What a worker makes of a shard."""

    tallies: dict[str, Tally]
    analyses: dict[int, bytes]
    classes: Counter[tuple[str, str | None]]  # each own word's tags, as parts of speech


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
        new = any(module.name not in draft.settings for module in chosen)
        for module in chosen:
            writing.add_module(db, module)
        # A few more examples must not undo what was tuned on a whole corpus.
        kept = (
            draft.wordnet
            and not new
            and (base or not corpora or (first and first.kind != "all-words"))
        )
        return learn(db, path, documents, chosen, tune and not kept, workers)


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
    _count(db, Store(path, db), modules, workers)
    store, examples = Store(path, db), None
    if fitting := [module for module in modules if module.fits]:
        ids = [i for (i,) in store.query("SELECT id FROM documents")]
        examples = Examples.stored(store, ids, modules)
        for module in fitting:
            fitted = examples.fit(module, range(len(examples)), store)
            writing.save_fitted(db, store.settings[module.name].id, fitted)
    tuned = tuning.on_own_examples(db, store, modules, examples) if tune else None
    return Training(intake, modules, tuned, examples)


def _count(
    db: sqlite3.Connection,
    store: Store,
    modules: Sequence[Module],
    workers: parallel.Workers | None,
) -> None:
    """Bring each module up to the last document."""
    counted = dict(store.query("SELECT name, counted FROM modules"))
    components = components_of(modules)
    if store.query("SELECT 1 FROM senses WHERE synset_id IS NULL AND pos IS NULL LIMIT 1"):
        components |= {"tagger"}
    writer, classes = writing.TallyWriter(db), Counter[tuple[str, str | None]]()
    for done in sorted({counted[module.name] for module in modules}):
        behind = [m for m in modules if counted[m.name] == done and m.counts]
        ids = [i for (i,) in store.query("SELECT id FROM documents WHERE id > ?", done)]
        [(size,)] = store.query("SELECT total(length(text)) FROM documents WHERE id > ?", done)
        work = partial(
            count_shard, [module.name if workers else module for module in behind], components
        )
        results = (workers.map if workers else map)(work, shards.shards(store, ids))
        for result in progress.track(results, "Counting", 1 + int(size) // BATCH_CHARACTERS):
            for name, tally in result.tallies.items():
                writer.add(store.settings[name].id, tally)
            rows = [
                (i, " ".join(sorted(components)), saved) for i, saved in result.analyses.items()
            ]
            db.executemany("INSERT OR REPLACE INTO analyses VALUES (?, ?, ?)", rows)
            classes += result.classes
    writer.flush()
    db.execute("UPDATE modules SET counted = (SELECT coalesce(max(id), 0) FROM documents)")
    _settle_parts_of_speech(db, classes)


def count_shard(
    modules: list[str | Module], components: frozenset[str], shard: list[shards.Labelled]
) -> Counted:
    targets, fresh = shards.analysed(shard, components)
    return Counted(
        {m.name: m.count(targets, m.observe(targets)) for m in resolve(modules) if len(targets)},
        {i: analysis.to_bytes(doc) for i, doc in fresh.items()},
        Counter((t.labels[0].word, word_class(t.token.tag_)) for t in targets if t.labels[0].own),
    )


def _settle_parts_of_speech(
    db: sqlite3.Connection, classes: Counter[tuple[str, str | None]]
) -> None:
    """So that a user's noun "bank" is found in "banks", but not in "banking"."""
    totals: dict[str, int] = defaultdict(int)
    for (word, _), n in classes.items():
        totals[word] += n
    for (word, pos), n in classes.items():
        if n >= AGREEMENT * totals[word]:
            db.execute(
                "UPDATE senses SET pos = ?1 WHERE word = ?2 AND synset_id IS NULL AND pos IS NULL "
                "AND ?3 >= (SELECT sum(frequency) FROM senses WHERE word = ?2 AND rank = 0) / 2",
                [pos, word, totals[word]],
            )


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
        return resolve(
            [
                *(name for name in store.settings if name not in {m.name for m in asked or []}),
                *(asked or []),
            ],
            store,
        )
    if asked is None:
        # Fitting word by word suits a few words, and not every word of a corpus.
        all_words = first is not None and first.kind == "all-words"
        asked = [module for module in usable() if not (all_words and module.fits)]
        if not asked:
            raise WsdError("no modules are installed. Install wsdcore with its `all` extra.")
    if not any(module.prior for module in asked):
        asked += [module for module in usable() if module.prior]
    return resolve(asked)
