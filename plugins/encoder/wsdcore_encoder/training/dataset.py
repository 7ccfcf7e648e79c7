"""Labelled targets as plain arrays, which are quick to cache and to cut into batches."""

from collections.abc import Iterable, Sequence

import numpy as np

from wsdcore import Store, Targets
from wsdcore.modules import find
from wsdcore_encoder import traits
from wsdcore_encoder.windows import Splitter, Window

Arrays = dict[str, np.ndarray]
SEMCOR, HELD_OUT, EXAMPLES, DEFINITIONS, SEMEVAL = range(5)
UNWEIGHTED = 2  # examples of a sense, beyond which each counts for less


def arrays(parts: Iterable[tuple[int, Targets]], store: Store, splitter: Splitter) -> Arrays:
    """Arrays by target, by candidate (flat), by window, and by subword."""
    found = [
        _part(source, number, part, store, splitter) for number, (source, part) in enumerate(parts)
    ]
    return {name: np.concatenate([part[name] for part in found]) for name in found[0]}


def _part(source: int, number: int, targets: Targets, store: Store, splitter: Splitter) -> Arrays:
    windows = list(splitter.windows(targets))
    targets = targets.take(i for window in windows for i in window.targets)
    # WordNet counted these very tags, and a prior that knows the answers would be overtrusted.
    view = store.without(targets, {}) if source in (SEMCOR, HELD_OUT) else store
    readings = [(t.labels[0].word, t.labels[0].pos) for t in targets]
    return {
        "source": np.full(len(targets), source),
        "document": np.full(len(targets), number),
        "candidates": targets.sizes,
        "hints": traits.hints(targets),
        "subwords": np.array([size for window in windows for size in window.sizes]),
        "sense": targets.sense_ids,
        "slot": traits.slots(targets),
        "prior": find("frequency").evidence(targets, [], view).astype(np.float32),
        "right": targets.right,
        "in_reading": np.array(
            [(s.word, s.pos) == r for t, r in zip(targets, readings, strict=True) for s in t.senses]
        ),
        "window_targets": np.array([len(window.targets) for window in windows]),
        "window_length": np.array([len(window.ids) for window in windows]),
        "ids": np.concatenate([window.ids for window in windows]),
        "positions": np.array([place for window in windows for place in window.positions]),
    }


class Dataset:
    """Cuts the arrays into batches of whole windows."""

    def __init__(self, arrays: Arrays, rows: np.ndarray, files: np.ndarray) -> None:
        """`rows` and `files` come from `sense_table`."""
        self.arrays = arrays | {"row": rows[arrays["sense"]], "file": files[arrays["sense"]]}
        sizes, counts = arrays["candidates"], arrays["window_targets"]
        self.firsts = sizes.cumsum() - sizes
        members = np.split(np.arange(len(sizes)), counts.cumsum()[:-1])
        ids = np.split(arrays["ids"], arrays["window_length"].cumsum()[:-1])
        places = np.split(
            arrays["positions"], arrays["subwords"].cumsum()[counts.cumsum()[:-1] - 1]
        )
        self.windows = [
            Window(own_ids, own.tolist(), positions.tolist(), arrays["subwords"][own].tolist())
            for own_ids, own, positions in zip(ids, members, places, strict=True)
        ]
        self.trained_on = np.isin(arrays["source"], (SEMCOR, EXAMPLES, DEFINITIONS))
        # Frequent senses are weighted down. `none` counts as a different sense for each word.
        label = np.maximum.reduceat(arrays["sense"] * arrays["right"], self.firsts)
        label = np.where(label, label, len(rows) + arrays["sense"][self.firsts])
        seen = np.bincount(label[self.trained_on], minlength=2 * len(rows))[label]
        self.weights = np.sqrt(UNWEIGHTED / seen.clip(min=UNWEIGHTED), dtype=np.float32)

    def batch(self, targets: np.ndarray) -> Arrays:
        """These targets' arrays, with the candidates padded to one width."""
        sizes = self.arrays["candidates"][targets, None]
        real = np.arange(sizes.max()) < sizes
        flat = self.firsts[targets, None] + np.arange(sizes.max()) * real
        return {
            **{name: self.arrays[name][flat] for name in ("sense", "row", "file", "slot", "prior")},
            **{name: self.arrays[name][flat] & real for name in ("right", "in_reading")},
            "real": real,
            "hints": self.arrays["hints"][targets],
            "weight": self.weights[targets],
        }


def sense_table(store: Store, synsets: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """By sense id: its place among `synsets`, or one past them, and its lexicographer file."""
    places = {name: row for row, name in enumerate(synsets)}
    senses = store.query(
        "SELECT name, key FROM senses JOIN synsets y ON y.id = synset_id ORDER BY senses.id"
    )
    rows = [len(places), *(places.get(name, len(places)) for name, _ in senses)]
    return np.array(rows), np.array([0, *(traits.lexicographer_file(key) for _, key in senses)])
