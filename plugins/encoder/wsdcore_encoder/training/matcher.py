"""The trained head: a word's state and a sense's gloss, mapped to one space and compared."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wsdcore_encoder.training.dataset import Arrays, Batch, Dataset
from wsdcore_encoder.training.transformer import dropout
from wsdcore_encoder.traits import HINTS, SLOTS

HIDDEN, DIMENSIONS = 768, 256
SHARPNESS = 13  # from a cosine to a logit
LEXICOGRAPHER_FILES = 45
IN_BATCH, READINGS, TEACHER, VECTORS = 0.15, 0.4, 1.0, 4.0  # the weights of the parts of the loss


class Matcher(nn.Module):
    def __init__(self, glosses: np.ndarray, states: np.ndarray, dropped: float) -> None:
        super().__init__()
        self.dropped = dropped
        self.glosses = torch.from_numpy(glosses)
        sample = torch.from_numpy(states[::50]).float()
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
        x = dropout((states - self.mean) / self.spread, self.dropped, self.training)
        hidden = functional.gelu(self.hidden(torch.cat([x, 3 * hints], 1)), approximate="tanh")
        output = self.output(dropout(hidden, 0.2, self.training))
        return functional.normalize(output[:, :DIMENSIONS] + self.direct(x)), output[:, DIMENSIONS:]

    def senses(self, rows: Tensor, files: Tensor) -> Tensor:
        glossed = self.gloss(self.glosses.index_select(0, rows))
        return functional.normalize(glossed + self.files.index_select(0, files))

    def forward(self, states: Tensor, b: Batch) -> Batch:
        """What a pupil imitates: each target's `vector`, each candidate's `match` and `belief`."""
        words, kinds = self.words(states, b["hints"])
        has_vector = b["real"] & (b["sense"] != 0)
        pairs, index = (b["row"] * LEXICOGRAPHER_FILES + b["file"])[has_vector].unique(
            return_inverse=True
        )
        senses = self.senses(pairs // LEXICOGRAPHER_FILES, pairs % LEXICOGRAPHER_FILES)
        asked = words.index_select(0, has_vector.nonzero()[:, 0])
        cosines = (asked * senses.index_select(0, index)).sum(1)
        matches = torch.zeros(has_vector.shape).masked_scatter(has_vector, SHARPNESS * cosines)
        beliefs = (
            self.mix[0] * b["prior"] + self.mix[1] * matches.detach() + kinds.gather(1, b["slot"])
        )
        rivals = senses.index_select(0, index[self._glossed(b)[has_vector]].unique())
        return {"vector": words, "match": matches, "belief": beliefs, "rivals": rivals}

    def losses(self, states: Tensor, b: Batch) -> Tensor:
        found = self(states, b)
        matches, beliefs = found["match"], found["belief"]
        running = READINGS * (b["real"] & (b["sense"] == 0)).any(1)
        # The prior is left out here, and the weights even out the senses, so that the match is
        # evidence about the context alone.
        losses = surprise(matches, b["right"], b["in_reading"])
        losses = b["right"].any(1) * (losses + running * surprise(beliefs, b["right"], b["real"]))
        # Against the other words' right senses too, which teaches what the senses are about.
        glossed = self._glossed(b)
        others = (SHARPNESS * found["vector"] @ found["rivals"].T).logsumexp(1)
        losses = losses + IN_BATCH * glossed.any(1) * (others - only(matches, glossed).logsumexp(1))
        if "vector" in b:
            differences = unlikeness(matches, b["match"], b["in_reading"])
            differences = differences + running * unlikeness(beliefs, b["belief"], b["real"])
            angles = 1 - (found["vector"] * b["vector"]).sum(1)
            losses = losses + TEACHER * differences + VECTORS * angles
        return losses

    @torch.no_grad()
    def lessons(self, states: np.ndarray, dataset: Dataset) -> Arrays:
        """What this head says of every target, as arrays for a pupil's dataset."""
        parts = []
        for targets in np.array_split(np.arange(len(states)), len(states) // 4096):
            b = dataset.batch(targets)
            found = self(torch.from_numpy(states[targets]), b)
            flat = {name: found[name][b["real"]] for name in ("match", "belief")}
            parts.append(flat | {"vector": found["vector"].half()})
        return {name: torch.cat([part[name] for part in parts]).numpy() for name in parts[0]}

    def inherit(self, teacher: "Matcher") -> None:
        """Take the teacher's sense vectors as they are, so that both share one space."""
        self.gloss = teacher.gloss.requires_grad_(False)
        self.files = teacher.files.requires_grad_(False)

    def _glossed(self, b: Batch) -> Tensor:
        return b["right"] & (b["row"] < len(self.glosses) - 1)


def only(logits: Tensor, among: Tensor) -> Tensor:
    return logits.masked_fill(~among, -1e4)


def surprise(logits: Tensor, right: Tensor, among: Tensor) -> Tensor:
    return only(logits, among).logsumexp(1) - only(logits, right & among).logsumexp(1)


def unlikeness(logits: Tensor, taught: Tensor, among: Tensor) -> Tensor:
    return -(only(taught, among).softmax(1) * only(logits, among).log_softmax(1)).sum(1)
