"""The pictures. A path's suffix chooses the format: .png, .svg or .pdf."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wsdcore import atomic
from wsdcore.errors import WsdError

if TYPE_CHECKING:
    from wsdcore.experiments.ablation import Ablation
    from wsdcore.experiments.outcomes import Evaluation
    from wsdcore.tuning import Tuning

SUFFIXES = (".png", ".svg", ".pdf")


def check(path: Path) -> None:
    """Fail now, rather than after the experiment."""
    if path.suffix.lower() not in SUFFIXES:
        raise WsdError(f"cannot draw {path}. End its name with one of: {', '.join(SUFFIXES)}.")
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise WsdError("plots need matplotlib. Install wsdcore with its `plots` extra.") from None


@contextmanager
def figure(path: str | Path, width: float = 7, height: float = 4.5) -> Iterator[Any]:
    check(path := Path(path))
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"text.parse_math": False}):  # a label with $ in it stays text
        yield (drawing := Figure((width, height), dpi=130, layout="constrained"))
        with atomic.replacing(path) as draft:
            drawing.savefig(draft, format=path.suffix[1:].lower())


def smoothing(tuning: Tuning, path: str | Path) -> None:
    """Preiss's Figure 2, for the modules that gain most."""
    from wsdcore.tuning import SMOOTHINGS

    with figure(path) as drawing:
        axes = drawing.subplots()
        for name in sorted(tuning.curves, key=lambda name: -max(tuning.curves[name]))[:8]:
            chosen = list(SMOOTHINGS).index(tuning.settings[name].smoothing)
            axes.plot(SMOOTHINGS, tuning.curves[name], "o-", label=name, markevery=[chosen])
        axes.axhline(tuning.baseline, color="grey", linestyle=":", label="prior alone")
        axes.set(xscale="log", xlabel="smoothing value (a dot marks the one chosen)")
        axes.set(
            ylabel="held-out accuracy with the prior, %",
            title="Performance against smoothing value",
        )
        axes.xaxis.set_major_formatter("{x:g}")
        drawing.legend(loc="outside right upper")


def subsets(ablation: Ablation, path: str | Path) -> None:
    """Preiss's Figure 3: each subset's F1, above the modules that are in it."""
    ordered = ablation.subsets[::-1]
    names = max((subset.modules for subset in ordered), key=len)
    with figure(path, 10, 5.5) as drawing:
        top, bottom = drawing.subplots(2, sharex=True, height_ratios=[5, 2])
        top.plot([subset.f1 for subset in ordered], ".")
        top.axhline(ablation.full, color="tab:green", label="all modules")
        top.axhline(ablation.prior, color="grey", linestyle=":", label="prior alone")
        top.set(ylabel="F1", title="Combinations of modules")
        top.legend()
        for row, name in enumerate(names):
            inside = [i for i, subset in enumerate(ordered) if name in subset.modules]
            bottom.plot(inside, [row] * len(inside), "s", color="black", markersize=3)
        bottom.set_yticks(range(len(names)), names)
        bottom.set(xticks=[], xlabel="subsets, from worst to best")
        bottom.invert_yaxis()


def learning_curve(curve: Mapping[int, float], path: str | Path) -> None:
    with figure(path) as drawing:
        axes = drawing.subplots()
        axes.plot(list(curve), list(curve.values()), "o-")
        axes.set(xlabel="training examples", ylabel="F1", title="Learning curve")
        axes.grid(alpha=0.3)


def reliability(evaluation: Evaluation, path: str | Path) -> None:
    with figure(path, 5.5, 5.5) as drawing:
        axes = drawing.subplots()
        axes.plot([0, 1], [0, 1], ":", color="grey", label="perfect calibration")
        axes.plot(
            [b[0] for b in evaluation.reliability],
            [b[1] for b in evaluation.reliability],
            "o-",
            label="the model, with each bin's size",
        )
        for said, was, n in evaluation.reliability:
            axes.annotate(str(n), (said, was), (4, -12), textcoords="offset points", fontsize=8)
        axes.set(xlabel="probability of the best sense", ylabel="share of those that were right")
        axes.set(title=f"Calibration error {evaluation.ece:.3f}", aspect="equal")
        axes.legend()
