"""Labelled targets as plain arrays, which are quick to cache and to cut into batches."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import torch

from wsdcore import Store, Targets
from wsdcore.modules import find
from wsdcore_encoder import traits
from wsdcore_encoder.windows import Splitter, Window

Arrays = dict[str, np.ndarray]
Batch = dict[str, torch.Tensor]
SEMCOR, HELD_OUT, EXAMPLES, DEFINITIONS, SEMEVAL = range(5)
DEVELOPMENT = {HELD_OUT: "held-out SemCor", SEMEVAL: "SemEval-2007"}
UNWEIGHTED = 2  # examples of a sense, beyond which each counts for less
UNCONTESTED = 0.3  # the weight of a target whose reading leaves no choice of sense


def arrays(
    parts: Iterable[tuple[int, Targets]], store: Store, splitters: Mapping[str, Splitter]
) -> Arrays:
    """Arrays by target and by candidate (flat), and each splitter's windows under its name."""
    found = []
    for source, targets in parts:
        found.append(_targets(source, targets, store))
        for name, splitter in splitters.items():
            found[-1] |= _packed(name, list(splitter.windows(targets)))
    return {name: np.concatenate([part[name] for part in found]) for name in found[0]}


def _targets(source: int, targets: Targets, store: Store) -> Arrays:
    # WordNet counted these very tags, and a prior that knows the answers would be overtrusted.
    view = store.without(targets, {}) if source in (SEMCOR, HELD_OUT) else store
    # A reading is a lemma and a part of speech. They are numbered within each target.
    readings = [[(sense.word, sense.pos) for sense in target.senses] for target in targets]
    return {
        "source": np.full(len(targets), source),
        "candidates": targets.sizes,
        "hints": traits.hints(targets),
        "sense": targets.sense_ids,
        "slot": traits.slots(targets),
        "prior": find("frequency").evidence(targets, [], view).astype(np.float32),
        "right": targets.right,
        "reading": np.array([own.index(one) for own in readings for one in own], np.int16),
    }


def _packed(name: str, windows: Sequence[Window]) -> Arrays:
    return {
        f"{name}/targets": np.array([len(window.targets) for window in windows]),
        f"{name}/lengths": np.array([len(window.ids) for window in windows]),
        f"{name}/ids": np.concatenate([window.ids for window in windows]),
        f"{name}/positions": np.concatenate([window.positions for window in windows]),
        f"{name}/sizes": np.concatenate([window.sizes for window in windows]),
    }


def windows(arrays: Arrays, name: str) -> list[Window]:
    """The windows of the splitter called `name`. They hold the targets in order."""
    ends, sizes = arrays[f"{name}/targets"].cumsum(), arrays[f"{name}/sizes"]
    members = np.split(np.arange(len(sizes)), ends[:-1])
    ids = np.split(arrays[f"{name}/ids"], arrays[f"{name}/lengths"].cumsum()[:-1])
    places = np.split(arrays[f"{name}/positions"], sizes.cumsum()[ends[:-1] - 1])
    return [
        Window(own_ids, own.tolist(), positions.tolist(), sizes[own].tolist())
        for own_ids, own, positions in zip(ids, members, places, strict=True)
    ]


class Dataset:
    """Says how much each target counts, and pads the arrays into batches."""

    def __init__(self, arrays: Arrays, rows: np.ndarray, files: np.ndarray) -> None:
        """`rows` and `files` come from `sense_table`. The arrays may hold a teacher's `belief`."""
        sizes, senses, right = arrays["candidates"], arrays["sense"], arrays["right"]
        self.firsts = sizes.cumsum() - sizes
        self.owners = np.repeat(np.arange(len(sizes)), sizes)
        self.labelled = self.greatest(right)
        chosen = right
        if (belief := arrays.get("belief")) is not None:
            guessed = belief == self.greatest(belief)[self.owners]
            chosen = np.where(self.labelled[self.owners], right, guessed)
        reading = self.greatest(np.where(chosen, arrays["reading"], -1))
        in_reading = arrays["reading"] == reading[self.owners]
        self.arrays = arrays | {
            "row": rows[senses],
            "file": files[senses],
            "in_reading": in_reading,
        }

        self.trained_on = ~np.isin(arrays["source"], [*DEVELOPMENT]) & (reading >= 0)
        # Frequent senses are weighted down. `none` counts as a different sense for each word.
        label = self.greatest(senses * chosen)
        label = np.where(label, label, len(rows) + senses[self.firsts])
        seen = np.bincount(label[self.trained_on], minlength=2 * len(rows))[label]
        weights = self.trained_on * np.sqrt(UNWEIGHTED / seen.clip(min=UNWEIGHTED))
        contested = self.greatest(in_reading & ~chosen)
        self.weights = np.where(contested, weights, UNCONTESTED * weights).astype(np.float32)

    def greatest(self, flat: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(flat, self.firsts)

    def batch(self, targets: np.ndarray) -> Batch:
        """These targets' arrays, with the candidates padded to one width."""
        sizes = self.arrays["candidates"][targets, None]
        real = np.arange(sizes.max()) < sizes
        flat = self.firsts[targets, None] + np.arange(sizes.max()) * real
        numbers = {"sense", "row", "file", "slot", "prior", "match", "belief"} & self.arrays.keys()
        found = {
            **{name: self.arrays[name][flat] for name in numbers},
            **{name: self.arrays[name][flat] & real for name in ("right", "in_reading")},
            "real": real,
            **{
                name: self.arrays[name][targets]
                for name in {"hints", "vector"} & self.arrays.keys()
            },
        }
        return {name: torch.from_numpy(array) for name, array in found.items()}


def sense_table(store: Store, synsets: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """By sense id: its place among `synsets`, or one past them, and its lexicographer file."""
    places = {name: row for row, name in enumerate(synsets)}
    senses = store.query(
        "SELECT name, key FROM senses JOIN synsets y ON y.id = synset_id ORDER BY senses.id"
    )
    rows = [len(places), *(places.get(name, len(places)) for name, _ in senses)]
    return np.array(rows), np.array([0, *(traits.lexicographer_file(key) for _, key in senses)])
