"""Cross-validation and learning curves. The corpus is analysed, observed and counted only once."""

import random
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from wsdcore import models, progress, training, tuning
from wsdcore.combine import combine
from wsdcore.errors import WsdError
from wsdcore.examples import Examples
from wsdcore.experiments.outcomes import Evaluation, Outcome, outcome, summarise
from wsdcore.modules import Module
from wsdcore.store.reading import Store

CURVE_SIZES = (10, 25, 50, 100, 200, 350, 500, 750, 1000, 1500, 2000, 3000)
Modules = Iterable[str | Module] | None


def validate(
    corpus: str | Path,
    base: models.Model | None,
    modules: Modules,
    key: Path | None,
    k: int,
    log_odds: float | None,
) -> Evaluation:
    """Test each fold on a model that was counted, fitted and tuned on the others."""
    with _trained(corpus, base, modules, key) as (store, examples, notes):
        folds = examples.folds(range(len(examples)), k)
        if len(folds) < k:
            raise WsdError(f"{corpus} has {len(folds)} document(s), too few for {k} folds.")
        outcomes = [
            found
            for fold in progress.track(folds, "Folds", k)
            for found in _test(store, examples, fold, fold, log_odds, base is None)
        ]
        return summarise(outcomes, notes)


def learning_curve(
    corpus: str | Path, modules: Modules = None, key: Path | None = None
) -> dict[int, float]:
    """F1 on a fifth of the corpus, by the number of other examples trained on (Preiss, 5.2)."""
    with _trained(corpus, None, modules, key) as (store, examples, _):
        test, *others = examples.folds(range(len(examples)), 5)
        pool = [i for fold in others for i in fold]
        random.Random(0).shuffle(pool)
        sizes = [size for size in CURVE_SIZES if size < len(pool)] + [len(pool)]
        return {
            size: summarise(_test(store, examples, test, test + pool[size:], None, True), []).f1
            for size in progress.track(sizes, "Learning curve", len(sizes))
        }


@contextmanager
def _trained(
    corpus: str | Path, base: models.Model | None, modules: Modules, key: Path | None
) -> Iterator[tuple[Store, Examples, list[str]]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "folds.db"
        before = (
            Store(models.path(base)).query("SELECT count(*) FROM documents")[0][0] if base else 0
        )
        done = training.train(corpus, path, base=base, modules=modules, key=key, tune=False)
        with closing(Store(path)) as store:
            ids = [i for (i,) in store.query("SELECT id FROM documents WHERE id > ?", before)]
            examples = (
                done.examples
                if done.examples and not before
                else Examples.stored(store, ids, done.modules)
            )
            skipped = done.intake.unlabelled + done.intake.foreign
            yield (
                store,
                examples,
                [f"{skipped} instances have no known sense, and are not scored"] * bool(skipped),
            )


def _test(
    store: Store,
    examples: Examples,
    test: Sequence[int],
    hidden: Sequence[int],
    log_odds: float | None,
    tune: bool,
) -> list[Outcome]:
    view = examples.unseen(store, hidden)
    inner = examples.folds(set(range(len(examples))) - set(hidden), tuning.FOLDS) if tune else []
    if tuned := tuning.choose(
        examples, [(examples.unseen(store, [*hidden, *f]), f) for f in inner]
    ):
        view.settings, view.temperature = tuned.settings, tuned.temperature
    targets = examples.targets.take(test)
    evidence = {m: m.evidence(targets, examples.contexts(m, test), view) for m in examples.modules}
    weights = {m: view.settings[m.name].weight / view.temperature for m in examples.modules}
    rows = targets.split(np.exp(combine(targets, evidence, weights)))
    return [
        outcome("", [sense.key for sense in target.labels], target, p, view, log_odds)
        for target, p in zip(targets, rows, strict=True)
    ]
