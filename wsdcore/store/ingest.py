"""Entering labelled documents into a store, with any senses of the user's own that they bring."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from wsdcore.document import Document, Mark
from wsdcore.errors import WsdError
from wsdcore.frontend.finder import Finder
from wsdcore.lexicon import Lexicon
from wsdcore.morphology import fold
from wsdcore.store.reading import Store

WORDNET_KEY = re.compile(r"[^\s%]+%[1-5]:\d\d:\d\d:\S*")


@dataclass
class Intake:
    added: int = 0  # labelled words
    known: int = 0  # those in documents that the store had already
    unlabelled: int = 0  # marked words that no key labels
    foreign: int = 0  # those whose keys are not in the store's WordNet


def ingest(
    db: sqlite3.Connection, store: Store, documents: Iterable[tuple[str, Document]]
) -> Intake:
    intake, finder = Intake(), Finder(store.lexicon)
    db.execute("CREATE TEMP TABLE own (document_id, start, end, form, spelling, pos, label)")
    for corpus, document in documents:
        marks = [mark for mark in document.marks or () if mark.senses]
        if document.kind == "table" and document.marks and not marks:
            raise WsdError(f"{document.source} has no sense. Fill it in, or remove the row.")
        intake.unlabelled += len(document.marks or ()) - len(marks)
        if not marks:
            continue
        row = corpus, document.name, f"{document.digest()}.{document.repeat}", document.text
        cursor = db.execute("INSERT OR IGNORE INTO documents VALUES (NULL, ?, ?, ?, ?)", row)
        if not cursor.rowcount:
            intake.known += len(marks)
            continue
        for mark in marks:
            entered = _enter(db, store, finder, cursor.lastrowid, document, mark)
            intake.added += entered
            intake.foreign += not entered
    _enter_own(db, store.lexicon)
    db.execute(
        "UPDATE senses SET frequency = max(frequency, n) "
        "FROM (SELECT sense_id, count(*) AS n FROM labels GROUP BY 1) WHERE id = sense_id"
    )
    return intake


def _enter(
    db: sqlite3.Connection,
    store: Store,
    finder: Finder,
    document_id: int | None,
    document: Document,
    mark: Mark,
) -> bool:
    place, text = (document_id, mark.start, mark.end), document.text[mark.start : mark.end]
    entered = False
    for label in mark.senses:
        if store.wordnet and (WORDNET_KEY.fullmatch(label) or document.kind == "all-words"):
            sense = store.lexicon.by_key(label.lower())
            if document.kind == "table" and not (
                sense
                and sense in finder.written(text) + store.lexicon.of_lemma(mark.lemma or "", None)
            ):
                raise WsdError(
                    f"{document.source}: {label} is not a sense of {text!r} in WordNet "
                    f"{store.wordnet}. `wsd tag --top 99 --text` lists the keys of a word."
                )
            if sense is None:
                continue
            db.execute("INSERT OR IGNORE INTO labels VALUES (?, ?, ?, ?)", (*place, sense.id))
        elif label == "P" and document.kind != "table" and len(mark.senses) > 1:
            continue  # Senseval's flag for a proper name, beside the real sense
        else:
            word = mark.lemma or text
            db.execute(
                "INSERT INTO own VALUES (?, ?, ?, ?, ?, ?, ?)",
                (*place, fold(word), word, mark.pos, label),
            )
        entered = True
    return entered


def _enter_own(db: sqlite3.Connection, lexicon: Lexicon) -> None:
    """Make senses of the user's labels. Those that differ only in case are one."""
    old = db.execute("SELECT form, key, id FROM senses WHERE synset_id IS NULL").fetchall()
    new = db.execute(
        "SELECT form, label, spelling, pos, min(rowid) FROM own GROUP BY 1, 2 ORDER BY 5"
    ).fetchall()
    labels = defaultdict(set)
    for form, label, *_ in old + new:
        labels[form].add(label.casefold())
    lemmas = _lemmas(labels, lexicon) | {form: form for form, _, _ in old}
    ids = {(form, label.casefold()): sense_id for form, label, sense_id in old}
    db.execute("CREATE INDEX temp.own_by_label ON own (form, label)")
    for form, label, spelling, pos, _ in new:
        lemma = lemmas[form]
        if (lemma, label.casefold()) not in ids:
            row = lemma.replace(" ", "_"), label, pos, spelling if lemma == form else lemma, lemma
            cursor = db.execute("INSERT INTO senses VALUES (NULL, ?, ?, ?, ?, ?, 0, 0, NULL)", row)
            ids[lemma, label.casefold()] = cursor.lastrowid
        db.execute(
            "INSERT OR IGNORE INTO labels SELECT document_id, start, end, ? FROM own "
            "WHERE form = ? AND label = ?",
            (ids[lemma, label.casefold()], form, label),
        )
    db.execute("DROP TABLE own")


def _lemmas(labels: dict[str, set[str]], lexicon: Lexicon) -> dict[str, str]:
    """Forms with a base and a label in common are one word: "serves" and "served" are "serve"."""
    sharing = defaultdict(set)
    for form in labels:
        for base, pos in lexicon.bases(form):
            if pos in (None, "n", "v"):
                sharing[base].add(form)

    def lemma(form: str) -> str:
        bases = [
            base
            for base, _ in lexicon.bases(form)
            if form in sharing[base]
            and any(labels[form] & labels[other] for other in sharing[base] - {form})
        ]
        return max(
            bases, key=lambda base: (len(sharing[base]), base in labels, len(base)), default=form
        )

    return {form: lemma(form) for form in labels}
