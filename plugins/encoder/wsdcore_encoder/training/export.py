"""From the trained model to the arrays that ship, calibrated on examples that it never saw."""

import hashlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wsdcore import progress
from wsdcore_encoder.network import Network
from wsdcore_encoder.training.dataset import DEVELOPMENT, Arrays, Dataset
from wsdcore_encoder.training.matcher import LEXICOGRAPHER_FILES, SHARPNESS, Matcher, surprise
from wsdcore_encoder.traits import SLOTS
from wsdcore_encoder.windows import Window

LEVELS = 31  # six bits a dimension, which costs no accuracy and compresses well


@torch.no_grad()
def arrays(
    matcher: Matcher,
    dataset: Dataset,
    network: Network,
    windows: Sequence[Window],
    synsets: np.ndarray,
    files: np.ndarray,
) -> tuple[Arrays, float]:
    """The head's arrays, and the weight that the prior should have beside it.

    `synsets` and `files` are the id and the lexicographer file of each synset that has a gloss.
    """
    held_out = np.isin(dataset.arrays["source"], [*DEVELOPMENT])
    states = np.concatenate([network.run([w])[0] for w in windows if held_out[w.targets[0]]])
    states = states[dataset.labelled[held_out]]
    development = np.flatnonzero(held_out & dataset.labelled)
    words, kinds = matcher.words(torch.from_numpy(states), dataset.batch(development)["hints"])
    # After the synsets come the lexicographer files, for every synset that has no gloss.
    rows = torch.arange(len(files) + LEXICOGRAPHER_FILES).clamp(max=len(files))
    glossed = matcher.senses(rows, torch.tensor([*files, *range(LEXICOGRAPHER_FILES)]))
    parts = [glossed, *_centroids(dataset, glossed)]

    prior, mix, scale, bias = _calibrate(dataset, development, words, kinds, parts)
    vectors = SHARPNESS * torch.stack(parts, 2) @ mix
    scales = vectors.abs().amax(1) / LEVELS
    order = np.concatenate([np.argsort(synsets), len(files) + np.arange(LEXICOGRAPHER_FILES)])
    output, output_bias = matcher.output.weight.T.clone(), matcher.output.bias.clone()
    output[:, -SLOTS:] *= scale
    output_bias[-SLOTS:] = output_bias[-SLOTS:] * scale + bias
    hidden = matcher.hidden.weight.T.clone()
    hidden[states.shape[1] :] *= 3  # as in `Matcher.words`
    found = {
        "mean": matcher.mean,
        "spread": matcher.spread,
        "hidden": hidden.half(),
        "hidden_bias": matcher.hidden.bias,
        "output": output.half(),
        "output_bias": output_bias,
        "direct": matcher.direct.weight.T.half(),
        "vectors": (vectors / scales[:, None]).round().to(torch.int8)[order],
        "scales": scales[order],
        "synsets": torch.from_numpy(np.sort(synsets)),
    }
    return {name: tensor.contiguous().numpy() for name, tensor in found.items()}, prior


def identified(trained: Arrays) -> Arrays:
    """With an id, by which prepared graphs and users' classifiers know these weights."""
    digest = hashlib.sha256(b"".join(trained[name].tobytes() for name in sorted(trained)))
    return trained | {"id": np.array(digest.hexdigest()[:16])}


def _centroids(dataset: Dataset, glossed: Tensor) -> list[Tensor]:
    """The teacher's mean example of each synset, and its gloss, both scaled by the count."""
    a, owners = dataset.arrays, dataset.owners
    clear = np.add.reduceat(a["right"].astype(int), dataset.firsts) < 3
    used = (
        a["right"]
        & (dataset.trained_on & clear)[owners]
        & (a["row"] < len(glossed) - LEXICOGRAPHER_FILES)
    )
    rows = torch.from_numpy(a["row"][used])
    sums = torch.zeros_like(glossed).index_add(
        0, rows, torch.from_numpy(a["vector"][owners[used]]).float()
    )
    n = torch.bincount(rows, minlength=len(glossed))[:, None]
    return [functional.normalize(sums) * n / (n + 2), glossed * n / (n + 2)]


def _calibrate(
    dataset: Dataset, targets: np.ndarray, words: Tensor, kinds: Tensor, parts: list[Tensor]
) -> tuple[float, Tensor, Tensor, Tensor]:
    """The prior's weight, each part's, and the readings' scale and bias, by least log loss."""
    b = dataset.batch(targets)
    last = len(parts[0]) - LEXICOGRAPHER_FILES
    rows = torch.where(b["row"] < last, b["row"], last + b["file"])
    has_vector = b["real"] & (b["sense"] != 0)
    matches = torch.zeros(*rows.shape, len(parts))
    asked = SHARPNESS * words[has_vector.nonzero()[:, 0]]
    matches[has_vector] = torch.stack(
        [(asked * part[rows[has_vector]]).sum(1) for part in parts], 1
    )
    readings = kinds.gather(1, b["slot"])
    running = (b["real"] & (b["sense"] == 0)).any(1)
    prior, scale = torch.tensor(0.6), torch.tensor(1.0)
    mix, bias = torch.eye(len(parts))[0].clone(), torch.zeros(SLOTS)
    fitted = [tensor.requires_grad_() for tensor in (prior, mix, scale, bias)]
    optimiser = torch.optim.LBFGS(fitted, max_iter=80, line_search_fn="strong_wolfe")

    def logits() -> Tensor:
        return prior * b["prior"] + matches @ mix + scale * readings + bias[b["slot"]]

    def loss() -> Tensor:
        optimiser.zero_grad()
        now = logits()
        given, found = (surprise(now, b["right"], b[among]) for among in ("in_reading", "real"))
        total = ((given + running * found).sum() + bias.square().sum()) / len(targets)
        total.backward()
        return total

    optimiser.step(loss)
    for source, name in DEVELOPMENT.items():
        scored = torch.from_numpy(dataset.arrays["source"][targets] == source)
        scored &= (b["right"] & has_vector).any(1) & (b["right"].sum(1) < 3)
        best = (
            logits().masked_fill(~b[among], -1e4).argmax(1, keepdim=True)
            for among in ("in_reading", "real")
        )
        given, found = (b["right"].gather(1, choice)[scored].float().mean() for choice in best)
        progress.say(f"{name}: {given:.2%} given the lemma and class, {found:.2%} without")
    return float(prior), mix.detach(), scale.detach(), bias.detach()
