"""From targets to the model's input: windows of subwords, and which of them are each target."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from spacy.tokens import Doc
from tokenizers import Tokenizer

from wsdcore import Targets

START, END, UNKNOWN = 0, 2, 104  # in MPNet's vocabulary
USUAL = 96  # neighbouring sentences share a window up to this many subwords
LONGEST = 192  # a longer sentence is cut into equal parts
TOKEN_SUBWORDS = 12


@dataclass(slots=True)
class Window:
    ids: np.ndarray
    targets: list[int]
    positions: list[int]  # in `ids`, of the subwords of each target in turn
    sizes: list[int]  # how many each has

    def pool(self, states: np.ndarray) -> np.ndarray:
        """From a state for each of `positions` to a mean for each target."""
        sizes = np.array(self.sizes)
        return np.add.reduceat(states, sizes.cumsum() - sizes) / sizes[:, None].astype(np.float32)


class Splitter:
    def __init__(self, tokenizer: Path, by_paragraph: bool = False) -> None:
        self.by_paragraph = by_paragraph
        self.tokenizer = Tokenizer.from_file(str(tokenizer))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # "</s>" in a text is only text
        self._subwords = lru_cache(100_000)(self._encode)

    def windows(self, targets: Targets) -> Iterator[Window]:
        """The windows that hold a target. They depend on the document alone, not on the batch."""
        for doc, indices in targets.docs.items():
            subwords = [self._subwords(token.text) for token in doc]
            starts = np.cumsum([0, *map(len, subwords)])
            ids = np.array([i for token in subwords for i in token])
            breaks = [token.i for token in doc if token.is_space] if self.by_paragraph else []
            cuts = _cuts(doc, starts, set(starts[breaks].tolist()))
            edges = starts.tolist()
            owners = np.searchsorted(cuts, starts[[targets[i].start for i in indices]], "right")
            windows: dict[int, Window] = {}
            for i, owner in zip(indices, owners.tolist(), strict=True):
                target, low, high = targets[i], cuts[owner - 1], cuts[owner]
                if owner not in windows:
                    windows[owner] = Window(
                        np.concatenate([[START], ids[low:high], [END]]), [], [], []
                    )
                own = [*range(edges[target.start], edges[target.end])]
                if target.particle is not None:
                    own.append(edges[target.particle])
                own = [place - low + 1 for place in own if place < high]
                windows[owner].targets.append(i)
                windows[owner].positions += own
                windows[owner].sizes.append(len(own))
            yield from windows.values()

    def _encode(self, token: str) -> list[int]:
        if token.isspace():
            return []
        ids = self.tokenizer.encode(token, add_special_tokens=False).ids
        # That there is a number matters to a word's sense, but not which: one subword says it.
        return ids[: TOKEN_SUBWORDS if any(map(str.isalpha, token)) else 1] or [UNKNOWN]


def _cuts(doc: Doc, starts: np.ndarray, breaks: set[int]) -> list[int]:
    """Where the windows begin and end, in subwords. A sentence at a break begins one."""
    ends = [*starts[np.flatnonzero(doc.to_array("SENT_START") == 1)].tolist(), int(starts[-1])]
    cuts, last = [0], 0
    for end in ends:
        if (end - cuts[-1] > USUAL or last in breaks) and last > cuts[-1]:
            cuts.append(last)
        if end - cuts[-1] > LONGEST - 2:
            parts = -(-(end - cuts[-1]) // (LONGEST - 2 - TOKEN_SUBWORDS))
            even = np.linspace(cuts[-1], end, parts + 1)[1:-1]
            cuts += [*starts[np.searchsorted(starts, even)].tolist(), end]
        last = end
    return cuts if cuts[-1] == last else [*cuts, last]
