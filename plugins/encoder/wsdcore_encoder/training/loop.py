"""Gradient descent: of a head alone on frozen states, and of the adapter with its head."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from wsdcore import atomic, progress
from wsdcore_encoder.training.dataset import Dataset
from wsdcore_encoder.training.matcher import Matcher
from wsdcore_encoder.training.transformer import Transformer
from wsdcore_encoder.windows import Window

HEAD_STEPS, TARGETS_A_STEP, HEAD_RATE = 800, 1024, 2e-3
SUBWORDS_IN_ALL, SUBWORDS_A_STEP = 5_000_000, 1600
WARM_HEAD_RATE, ADAPTER_RATE = 8e-4, 6e-4
WARM_UP_STEPS, CHECKPOINT_STEPS = 40, 100


def train_head(matcher: Matcher, states: np.ndarray, dataset: Dataset, checkpoint: Path) -> None:
    """Targets are drawn in proportion to their weights."""
    chances = dataset.weights / dataset.weights.sum(dtype=float)
    shape = HEAD_STEPS, TARGETS_A_STEP
    batches = np.random.default_rng(0).choice(len(chances), shape, p=chances)

    def loss(step: int) -> Tensor:
        targets = batches[step]
        return matcher.losses(torch.from_numpy(states[targets]), dataset.batch(targets)).mean()

    _descend({matcher: HEAD_RATE}, loss, HEAD_STEPS, checkpoint)


def train_adapter(
    transformer: Transformer,
    matcher: Matcher,
    windows: Sequence[Window],
    below: np.ndarray,
    dataset: Dataset,
    checkpoint: Path,
) -> None:
    """`below` is what the frozen layers make of the windows' subwords, end to end."""
    lengths = np.array([len(window.ids) for window in windows])
    inputs = np.split(below, lengths.cumsum()[:-1])
    batches = _schedule(lengths, np.array([dataset.weights[w.targets].sum() for w in windows]))

    def loss(step: int) -> Tensor:
        chosen = sorted(batches[step], key=lambda i: lengths[i])
        state = torch.from_numpy(np.concatenate([inputs[i] for i in chosen], dtype=np.float32))
        found = _states(transformer, [windows[i] for i in chosen], state)
        targets = np.concatenate([windows[i].targets for i in chosen])
        weights = torch.from_numpy(dataset.weights[targets])
        return matcher.losses(found, dataset.batch(targets)) @ weights / weights.sum()

    _descend({matcher: WARM_HEAD_RATE, transformer: ADAPTER_RATE}, loss, len(batches), checkpoint)


def _states(transformer: Transformer, windows: Sequence[Window], state: Tensor) -> Tensor:
    """Each target's mean state."""
    lengths = [len(window.ids) for window in windows]
    starts = np.cumsum(lengths) - lengths
    wanted = np.concatenate([start + w.positions for start, w in zip(starts, windows, strict=True)])
    unique, index = torch.from_numpy(wanted).unique(return_inverse=True)
    found = transformer(state, lengths, unique).index_select(0, index)
    sizes = torch.tensor([size for window in windows for size in window.sizes])
    sums = found.new_zeros(len(sizes), found.shape[1])
    return sums.index_add(0, torch.repeat_interleave(sizes), found) / sizes[:, None]


def _schedule(lengths: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    """Each step's windows. One comes round more often the more it teaches for its length."""
    worth = weights / lengths
    appeal = np.minimum(worth, np.quantile(worth, 0.75)) ** 0.75
    visits = (appeal * SUBWORDS_IN_ALL / (appeal @ lengths)).clip(min=1e-9)
    # Each window's visits are evenly spaced over the run, from a random start.
    starts = np.random.default_rng(0).random((len(lengths), 1))
    times = (np.arange(np.ceil(visits.max())) + starts) / visits[:, None]
    order = np.nonzero(times < 1)[0][np.argsort(times[times < 1])]
    return np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // SUBWORDS_A_STEP)) + 1)


def _descend(
    rates: Mapping[nn.Module, float], loss: Callable[[int], Tensor], steps: int, checkpoint: Path
) -> None:
    """Run the steps, or what a checkpoint leaves of them."""
    parts = nn.ModuleList(rates).train()
    groups = [{"params": part.parameters()} for part in parts]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    done = 0
    if checkpoint.exists():
        done, *saved = torch.load(checkpoint)
        parts.load_state_dict(saved[0])
        optimiser.load_state_dict(saved[1])
    for step in progress.track(range(done, steps), f"Training {checkpoint.stem}", steps - done):
        for group, rate in zip(optimiser.param_groups, rates.values(), strict=True):
            group["lr"] = rate * min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
        optimiser.zero_grad()
        loss(step).backward()
        optimiser.step()
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            with atomic.replacing(checkpoint) as draft:
                torch.save((step + 1, parts.state_dict(), optimiser.state_dict()), draft)
    parts.eval()
