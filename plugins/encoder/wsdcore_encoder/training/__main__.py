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
from wsdcore_encoder.training import dataset, examples, export, glosses, loop
from wsdcore_encoder.training.dataset import Arrays, Dataset
from wsdcore_encoder.training.matcher import Matcher
from wsdcore_encoder.training.transformer import Transformer
from wsdcore_encoder.windows import Splitter

HELD_OUT_EVERY = 12  # SemCor documents


def main(folder: Path) -> None:
    torch.manual_seed(0)
    store, splitter, weights = (
        Store(models.lexicon()),
        Splitter(base.file("tokenizer.json")),
        base.weights(),
    )

    def stage(name: str, make: Callable[[], Arrays]) -> Arrays:
        def save(draft: Path) -> None:
            progress.say(f"Making {name}")
            with draft.open("wb") as file:
                np.savez(file, allow_pickle=False, **make())

        return dict(np.load(atomic.ensure(folder / f"{name}.npz", save)))

    def read_glosses() -> Arrays:
        synsets = glosses.contested(wordnet.reader())
        pooled = glosses.encode(synsets, splitter.tokenizer, weights)
        return {
            "names": np.array([s.name() for s in synsets]),
            "features": glosses.features(synsets, pooled),
        }

    senses = stage("senses", read_glosses)
    arrays = stage(
        "examples", lambda: dataset.arrays(_parts(Finder(store.lexicon)), store, splitter)
    )
    data = Dataset(arrays, *dataset.sense_table(store, senses["names"].tolist()))
    transformer = Transformer(weights, LAYERS).eval()
    with torch.no_grad():
        sample = torch.cat([loop.states(transformer, [window]) for window in data.windows[::100]])
    matcher = Matcher(senses["features"], sample)
    loop.train(transformer, matcher, data, folder / "checkpoint.pt")

    # The rest sees the states that users will get: those of the int8 graph.
    adapter = transformer.adapter([window.ids for window in data.windows[::500]])
    network = Network(graph.build(base.adapted(weights, adapter), [LAYERS]))
    states = stage("states", lambda: {"states": network.states(data.windows)})["states"]
    head, prior = export.arrays(matcher, data, states, *_synsets(store, senses["names"].tolist()))
    peaks = Transformer(weights, WHOLE).adapter([window.ids for window in data.windows[::2000]])
    trained = export.identified(
        head | _under("adapter", adapter) | _under("whole", peaks, ".peaks")
    )
    with atomic.replacing(WEIGHTS) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **trained)
    progress.say(f"Wrote {WEIGHTS}. In models.toml, give `frequency` the weight {prior:.2f}.")


def _under(prefix: str, arrays: Arrays, suffix: str = "") -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items() if name.endswith(suffix)}


def _synsets(store: Store, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The id and the lexicographer file of each of these."""
    rows = store.query("SELECT name, y.id, key FROM senses JOIN synsets y ON y.id = synset_id")
    known = {name: (number, traits.lexicographer_file(key)) for name, number, key in rows}
    ids, files = np.array([known[name] for name in names]).T
    return ids, files


def _parts(finder: Finder) -> Iterator[tuple[int, Targets]]:
    for _, document in read.labelled(["semeval2007"]):
        [doc] = analysis.analyse([document], ())
        yield dataset.SEMEVAL, Targets(examples.marked(finder, doc, document))
    yield dataset.DEFINITIONS, examples.from_definitions(finder)
    yield dataset.EXAMPLES, examples.from_examples(finder, wordnet.reader())
    for number, targets in enumerate(examples.from_semcor(finder)):
        yield dataset.HELD_OUT if number % HELD_OUT_EVERY == 5 else dataset.SEMCOR, targets


if __name__ == "__main__":
    main(Path(sys.argv[1]))
