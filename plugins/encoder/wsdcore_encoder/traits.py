"""What the head is told besides the text, which the base model reads in lower case."""

from functools import lru_cache

import numpy as np

from wsdcore import Targets
from wsdcore.lexicon import Candidates
from wsdcore.morphology import fold

HINTS = 5
SLOTS = 5 * 2 * 2 * 2
_CLASSES = {"n": 0, "v": 1, "a": 2, "r": 3, None: 4}


def hints(targets: Targets) -> np.ndarray:
    """For each target: its case, whether it is a multiword, and its neighbours' case."""
    found = np.zeros((len(targets), HINTS), np.float32)
    for doc, indices in targets.docs.items():
        titled = [*doc.to_array("IS_TITLE").tolist(), 0]  # the last stands for both ends
        found[indices] = [
            (
                t.case == "capital",
                t.case == "initial",
                t.multiword,
                titled[t.start - 1],
                titled[t.end],
            )
            for t in map(targets.__getitem__, indices)
        ]
    return found


def slots(targets: Targets) -> np.ndarray:
    """Flat: the kind of reading that each candidate is. The head scores every kind."""
    return np.concatenate([_slots(t.candidates, t.text, t.multiword) for t in targets])


@lru_cache(50_000)
def _slots(candidates: Candidates, text: str, multiword: bool) -> np.ndarray:
    form = fold(text)
    kinds = [
        (_CLASSES[sense.pos], multiword, sense.proper, sense.id != 0 and fold(sense.word) != form)
        for sense in candidates.senses
    ]
    return np.ravel_multi_index(tuple(np.array(kinds, int).T), (5, 2, 2, 2))


def lexicographer_file(key: str) -> int:
    return int(key.partition("%")[2][2:4])
