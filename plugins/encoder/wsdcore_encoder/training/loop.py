"""Training the adapter and the head together."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from wsdcore import atomic, progress
from wsdcore_encoder.training.dataset import Dataset
from wsdcore_encoder.training.matcher import Matcher
from wsdcore_encoder.training.transformer import Transformer
from wsdcore_encoder.windows import Window

SUBWORDS_IN_ALL = 3_400_000
SUBWORDS_A_STEP = 1600
HEAD_RATE, ADAPTER_RATE = 1.5e-3, 6e-4
CHECKPOINT_STEPS = 100


def states(transformer: Transformer, windows: Sequence[Window]) -> Tensor:
    """Each target's mean state. Windows of like length go together, to waste little on padding."""
    starts = np.cumsum([0, *(len(window.ids) for window in windows)])
    wanted = np.concatenate(
        [start + np.array(w.positions) for start, w in zip(starts, windows, strict=False)]
    )
    unique, index = torch.from_numpy(wanted).unique(return_inverse=True)
    found = transformer([window.ids for window in windows], unique)[index]
    sizes = torch.tensor([size for window in windows for size in window.sizes])
    sums = found.new_zeros(len(sizes), found.shape[1]).index_add(
        0, torch.repeat_interleave(sizes), found
    )
    return sums / sizes[:, None]


def schedule(dataset: Dataset) -> list[list[Window]]:
    """The batches. A window comes round more often the more it teaches for its length."""
    random = np.random.default_rng(0)
    windows = [window for window in dataset.windows if dataset.trained_on[window.targets[0]]]
    lengths = np.array([len(window.ids) for window in windows])
    worth = np.array([dataset.weights[window.targets].sum() for window in windows]) / lengths
    appeal = np.minimum(worth, np.quantile(worth, 0.75)) ** 0.75
    visits = appeal * SUBWORDS_IN_ALL / (appeal @ lengths)
    # Each window's visits are evenly spaced over the run, from a random start.
    times = (np.arange(np.ceil(visits.max())) + random.random((len(windows), 1))) / visits[:, None]
    order = np.nonzero(times < 1)[0][np.argsort(times[times < 1])]
    steps = np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // SUBWORDS_A_STEP)) + 1)
    return [[windows[i] for i in step] for step in steps]


def train(transformer: Transformer, matcher: Matcher, dataset: Dataset, checkpoint: Path) -> None:
    """Run the schedule, or what a checkpoint leaves of it."""
    batches = schedule(dataset)
    both = torch.nn.ModuleList([matcher, transformer]).train()
    groups = [
        {"params": part.parameters(), "lr": rate}
        for part, rate in zip(both, (HEAD_RATE, ADAPTER_RATE), strict=True)
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    done = 0
    if checkpoint.exists():
        done, *saved = torch.load(checkpoint)
        both.load_state_dict(saved[0])
        optimiser.load_state_dict(saved[1])
    for step in progress.track(range(done, len(batches)), "Training", len(batches) - done):
        for group, rate in zip(optimiser.param_groups, (HEAD_RATE, ADAPTER_RATE), strict=True):
            group["lr"] = rate * min((step + 1) / 60, 1 - step / len(batches))
        windows = sorted(batches[step], key=lambda window: len(window.ids))
        short = sum(len(window.ids) < 32 for window in windows)
        found = torch.cat(
            [states(transformer, part) for part in (windows[:short], windows[short:]) if part]
        )
        targets = np.concatenate([window.targets for window in windows])
        optimiser.zero_grad()
        matcher.loss(found, dataset.batch(targets)).backward()
        optimiser.step()
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == len(batches):
            with atomic.replacing(checkpoint) as draft:
                torch.save((step + 1, both.state_dict(), optimiser.state_dict()), draft)
