"""The trained head: a word's state and a sense's gloss, mapped to one space and compared."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wsdcore_encoder.training.dataset import Arrays
from wsdcore_encoder.traits import HINTS, SLOTS

HIDDEN, DIMENSIONS = 768, 256
SHARPNESS = 13  # from a cosine to a logit
LEXICOGRAPHER_FILES = 45
IN_BATCH = 0.15


class Matcher(nn.Module):
    def __init__(self, glosses: np.ndarray, sample: Tensor) -> None:
        super().__init__()
        self.glosses = torch.from_numpy(glosses)
        self.mean, self.spread = sample.mean(0), sample.std(0)
        self.hidden = nn.Linear(sample.shape[1] + HINTS, HIDDEN)
        self.output = nn.Linear(HIDDEN, DIMENSIONS + SLOTS)
        self.direct = nn.Linear(sample.shape[1], DIMENSIONS, bias=False)
        self.gloss = nn.Linear(glosses.shape[1], DIMENSIONS, bias=False)
        self.files = nn.Parameter(0.05 * torch.randn(LEXICOGRAPHER_FILES, DIMENSIONS))
        # How much the prior and the match count when readings compete.
        self.mix = nn.Parameter(torch.tensor([0.6, 0.8]))

    def words(self, states: Tensor, hints: Tensor) -> tuple[Tensor, Tensor]:
        """Each target's unit vector, and its score for each kind of reading."""
        x = functional.dropout((states - self.mean) / self.spread, 0.15, self.training)
        hidden = functional.gelu(self.hidden(torch.cat([x, 3 * hints], 1)), approximate="tanh")
        output = self.output(functional.dropout(hidden, 0.2, self.training))
        return functional.normalize(output[:, :DIMENSIONS] + self.direct(x)), output[:, DIMENSIONS:]

    def senses(self, rows: Tensor, files: Tensor) -> Tensor:
        return functional.normalize(self.gloss(self.glosses[rows]) + self.files[files])

    def loss(self, states: Tensor, batch: Arrays) -> Tensor:
        b = {name: torch.from_numpy(array) for name, array in batch.items()}
        words, kinds = self.words(states, b["hints"])
        pairs, index = (b["row"] * LEXICOGRAPHER_FILES + b["file"]).unique(return_inverse=True)
        rows = pairs // LEXICOGRAPHER_FILES
        everything = SHARPNESS * words @ self.senses(rows, pairs % LEXICOGRAPHER_FILES).T
        matches = everything.gather(1, index) * (b["sense"] != 0)

        # The prior is left out here, and the weights even out the senses, so that the match is
        # evidence about the context alone.
        losses = surprise(matches, b["right"], b["in_reading"])
        readings = (
            self.mix[0] * b["prior"] + self.mix[1] * matches.detach() + kinds.gather(1, b["slot"])
        )
        running = (b["real"] & (b["sense"] == 0)).any(1)
        losses = losses + 0.4 * running * surprise(readings, b["right"], b["real"])
        # Against the other words' right senses too, which teaches what the senses are about.
        glossed = b["right"] & (rows[index] < len(self.glosses) - 1)
        others = everything[:, index[glossed].unique()].logsumexp(1)
        own = matches.masked_fill(~glossed, -1e4).logsumexp(1)
        losses = losses + IN_BATCH * glossed.any(1) * (others - own)
        return (b["weight"] * losses).sum()


def surprise(logits: Tensor, right: Tensor, among: Tensor) -> Tensor:
    return logits.masked_fill(~among, -1e4).logsumexp(1) - logits.masked_fill(
        ~(right & among), -1e4
    ).logsumexp(1)
