"""Counting a store's documents, shard by shard, here or on workers."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from wsdcore import parallel, progress
from wsdcore.document import BATCH_CHARACTERS
from wsdcore.frontend import analysis
from wsdcore.modules import Module, components_of, resolve
from wsdcore.morphology import word_class
from wsdcore.store import shards, writing
from wsdcore.store.counts import Tally
from wsdcore.store.reading import Store

AGREEMENT = 0.8  # of a user's examples of a word, for it to take one part of speech's endings


@dataclass
class Counted:
    """What a worker makes of a shard."""

    tallies: dict[str, Tally]
    analyses: dict[int, bytes]
    classes: Counter[tuple[str, str | None]]  # each own word's tags, as parts of speech


def count(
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
