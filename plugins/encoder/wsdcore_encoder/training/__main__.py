"""`python -m wsdcore_encoder.training FOLDER` rebuilds weights.npz, checkpointing in FOLDER."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch

from wsdcore import Store, Targets, atomic, models, progress, read, wordnet
from wsdcore.frontend import analysis
from wsdcore.frontend.finder import Finder
from wsdcore_encoder import base, graph, traits
from wsdcore_encoder.model import LAYERS, WEIGHTS, WHOLE
from wsdcore_encoder.network import Network
from wsdcore_encoder.training import dataset, examples, export, frozen, glosses, large, loop
from wsdcore_encoder.training.dataset import Arrays, Dataset
from wsdcore_encoder.training.matcher import Matcher
from wsdcore_encoder.training.transformer import Transformer
from wsdcore_encoder.windows import Splitter

HELD_OUT_EVERY = 12  # SemCor documents
FROZEN = 2  # layers without an adapter, whose states need computing only once


def main(folder: Path) -> None:
    torch.manual_seed(0)
    store, weights = Store(models.lexicon()), base.weights()
    splitters = {"student": Splitter(base.file("tokenizer.json")), "teacher": large.Splitter()}

    def stage(name: str, make: Callable[[], Arrays]) -> Arrays:
        def save(draft: Path) -> None:
            progress.say(f"Making {name}")
            with draft.open("wb") as file:
                np.savez(file, allow_pickle=False, **make())

        return dict(np.load(atomic.ensure(folder / f"{name}.npz", save)))

    def states(name: str, make: Callable[[], np.ndarray]) -> np.ndarray:
        return stage(name, lambda: {"states": make()})["states"]

    senses = stage("senses", lambda: glosses.arrays(splitters["student"].tokenizer, weights))
    arrays = stage("examples", lambda: dataset.arrays(_parts(store), store, splitters))
    table = dataset.sense_table(store, senses["names"].tolist())
    windows, theirs = dataset.windows(arrays, "student"), dataset.windows(arrays, "teacher")

    # The teacher is a head on both models, frozen. It learns from the labels alone.
    plain = states("plain", lambda: frozen.states(weights, [LAYERS], windows))
    deep = states("large", lambda: frozen.states(large.weights(), [large.LAYERS], theirs))
    both = np.hstack([deep, plain])
    teacher, data = Matcher(senses["features"], both, dropped=0.3), Dataset(arrays, *table)
    loop.train_head(teacher, both, data, folder / "teacher.pt")
    data = Dataset(arrays | teacher.lessons(both, data), *table)

    # The student learns from the labels and the teacher: first its head, then its adapter too.
    student = Matcher(senses["features"], plain, dropped=0.1)
    student.inherit(teacher)
    loop.train_head(student, plain, data, folder / "head.pt")
    del both, deep, plain
    below = states("lower", lambda: frozen.states(weights, [FROZEN], frozen.every_subword(windows)))
    transformer = Transformer(weights, range(FROZEN, LAYERS))
    loop.train_adapter(transformer, student, windows, below, data, folder / "adapter.pt")

    # Calibration sees the states that users will get: those of the int8 graph.
    adapter = transformer.adapter()
    adapter |= _feed_forward(frozen.peaks(base.adapted(weights, adapter), LAYERS, windows))
    network = Network(graph.build(base.adapted(weights, adapter), [LAYERS]))
    synsets = _synsets(store, senses["names"].tolist())
    head, prior = export.arrays(student, data, network, windows, *synsets)
    whole = _feed_forward(frozen.peaks(weights, WHOLE, windows))
    trained = export.identified(head | _under("adapter", adapter) | _under("whole", whole))
    with atomic.replacing(WEIGHTS) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **trained)
    progress.say(f"Wrote {WEIGHTS}. In models.toml, give `frequency` the weight {prior:.2f}.")


def _feed_forward(peaks: Arrays) -> Arrays:
    """Each use of peaks costs users time, and these are where they matter most."""
    return {name: array for name, array in peaks.items() if name.endswith("dense.peaks")}


def _under(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def _synsets(store: Store, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The id and the lexicographer file of each of these."""
    rows = store.query("SELECT name, y.id, key FROM senses JOIN synsets y ON y.id = synset_id")
    known = {name: (number, traits.lexicographer_file(key)) for name, number, key in rows}
    ids, files = np.array([known[name] for name in names]).T
    return ids, files


def _parts(store: Store) -> Iterator[tuple[int, Targets]]:
    finder = Finder(store.lexicon)
    for _, document in read.labelled(["semeval2007"]):
        [doc] = analysis.analyse([document], ())
        yield dataset.SEMEVAL, Targets(examples.marked(finder, doc, document))
    yield dataset.DEFINITIONS, examples.from_definitions(finder)
    yield dataset.EXAMPLES, examples.from_examples(finder, wordnet.reader())
    for number, targets in enumerate(examples.from_semcor(finder)):
        yield dataset.HELD_OUT if number % HELD_OUT_EVERY == 5 else dataset.SEMCOR, targets


if __name__ == "__main__":
    main(Path(sys.argv[1]))
