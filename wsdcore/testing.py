"""The contract that every module must keep, as one check for a plugin's own tests."""

import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np

from wsdcore import training
from wsdcore.document import Document, Mark
from wsdcore.frontend import analysis
from wsdcore.frontend.finder import Finder
from wsdcore.modules import Module, components_of, resolve
from wsdcore.store import database, writing
from wsdcore.store.reading import Store
from wsdcore.targets import Targets

LABELLED = [
    ("She paid her wages into the bank on Friday.", "bank", "money"),
    ("The bank raised its interest rates again.", "bank", "money"),
    ("We fished from the muddy bank of the river.", "bank", "river"),
    ("Reeds cover the bank, where herons wade.", "bank", "river"),
    ("The bat flew out of the cave at dusk.", "bat", "animal"),
    ("He swung the bat and hit the ball.", "bat", "club"),
]
UNSEEN = ("A crane stood on the muddy river at dusk.", "crane", "bird")


def check_module(module: str | Module) -> None:
    """Raise AssertionError or WsdError, saying why, unless the module keeps the contract.

    It must be deterministic and independent of the batch, give finite evidence for the candidates
    alone, count shards that add up and, if it counts, be uniform on a word that it never saw.
    """
    [module] = resolve([module])
    documents = [_document(*row) for row in [*LABELLED, UNSEEN]]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "contract.db"
        with database.editing(path) as db:
            unseen = [("bird",), ("machine",)]
            db.executemany(
                "INSERT INTO senses VALUES (NULL, 'crane', ?, 'n', 'crane', 'crane', 0, 0, NULL)",
                unseen,
            )
            writing.add_module(db, module)
            training.learn(
                db, path, [("contract", d) for d in documents[:-1]], [module], tune=False
            )
        with closing(Store(path)) as store:
            docs = analysis.analyse(documents, components_of([module]))
            _check(module, Finder(store.lexicon).targets(documents, docs), store)


def _check(module: Module, targets: Targets, store: Store) -> None:
    def evidence(batch: Targets) -> np.ndarray:
        return module.evidence(batch, module.observe(batch), store)  # checks shape and range

    def counts(batch: Targets) -> Counter[tuple[int, str]]:
        tally, total = module.count(batch, module.observe(batch)), Counter[tuple[int, str]]()
        for sense, context, n in tally.rows.tolist():
            total[sense, tally.contexts[context]] += n
        return +total

    def require(holds: bool, fault: str) -> None:
        if not holds:
            raise AssertionError(f"the module {module.name} {fault}")

    whole, singly = evidence(targets), [targets.take([i]) for i in range(len(targets))]
    require(np.array_equal(whole, evidence(targets)), "gives different evidence for the same input")
    alone = np.concatenate([evidence(one) for one in singly])
    require(np.allclose(whole, alone, atol=1e-3), "gives evidence that depends on the batch")
    if module.counts:
        require(
            sum(map(counts, singly), Counter()) == counts(targets), "has shards that do not add up"
        )
        require(
            np.ptp(targets.split(whole)[-1]) < 1e-9, "is not uniform on a word unseen in training"
        )


def _document(text: str, word: str, sense: str) -> Document:
    mark = Mark(text.index(word), text.index(word) + len(word), None, word, None, (sense,))
    return Document(word, text, (mark,), kind="table")
