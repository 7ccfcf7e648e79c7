"""`wsd evaluate`, `wsd score` and `wsd ablate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wsdcore
from wsdcore.cli import common
from wsdcore.experiments import plots

if TYPE_CHECKING:
    from wsdcore.experiments.scoring import Report, Score


@click.command()
@click.argument("corpus")
@common.model_option(None)
@common.modules_option()
@common.key_option
@click.option("--raw", is_flag=True, help="Discard the given tokens, lemmas and tags.")
@click.option("--folds", type=click.IntRange(2), metavar="K", help="Train on the corpus, K times.")
@common.log_odds_option
@common.picture_option("--plot", "Draw a reliability diagram.")
@common.picture_option("--curve", "Draw the learning curve instead of scoring a model.")
@common.json_option
def evaluate(
    corpus: str, plot: Path | None, curve: Path | None, as_json: bool, **options: Any
) -> None:
    """Score a model on a labelled corpus."""
    if curve:
        from wsdcore.experiments.folds import learning_curve

        points = learning_curve(corpus, options["modules"], options["key"] and Path(options["key"]))
        plots.learning_curve(points, curve)
        if as_json:
            common.print_json(points)
        else:
            common.print_table(["examples", "F1"], points.items())
        return
    result = wsdcore.evaluate(corpus, **options)
    if plot:
        plots.reliability(result, plot)
    if as_json:
        common.print_json(result)
        return
    _print(result)
    rare = result.not_first_sense
    click.echo(f"F1 where the right sense is not the first: {rare.f1:.1f} ({rare.total} instances)")
    click.echo(f"Calibration error {result.ece:.3f}, log loss {result.log_loss:.3f}")


@click.command()
@click.argument("answers")
@click.argument("key")
@common.json_option
def score(answers: str, key: str, as_json: bool) -> None:
    """Score a file of ANSWERS against a KEY."""
    result = wsdcore.score(answers, key)
    if as_json:
        common.print_json(result)
    else:
        _print(result)


def _print(report: Report) -> None:
    def parts(of: Report) -> dict[str, Score]:
        return {"all": of, **of.by_set, **of.by_pos}

    common.print_table(
        ["", "instances", "precision", "recall", "F1", *report.baselines],
        (
            [
                name,
                s.total,
                s.precision,
                s.recall,
                s.f1,
                *(parts(b)[name].f1 for b in report.baselines.values()),
            ]
            for name, s in parts(report).items()
        ),
    )
    click.echo(f"\n95% interval of F1: {report.interval[0]:.1f} to {report.interval[1]:.1f}")
    for note in report.notes:
        click.echo(f"Note: {note}")


@click.command()
@click.argument("corpus")
@common.model_option("preiss")
@common.modules_option("Search the subsets of these, not of the best seven.")
@common.key_option
@common.picture_option("--plot", "Draw every subset's F1.")
@common.json_option
def ablate(corpus: str, plot: Path | None, as_json: bool, **options: Any) -> None:
    """Rank a model's modules and search their subsets."""
    result = wsdcore.ablate(corpus, **options)
    if plot:
        plots.subsets(result, plot)
    if as_json:
        common.print_json(result)
        return
    click.echo(
        f"F1 of the prior {result.prior:.1f}, "
        f"of all modules {result.full:.1f} (p = {result.p_value:.2g})\n"
    )
    common.print_table(
        ["module", "smoothing", "weight", "with the prior", "all but it", "p"],
        (
            [
                w.module,
                f"{w.smoothing:.4g}" if w.smoothing else "",
                f"{w.weight:.2f}",
                w.alone,
                w.without,
                f"{w.p_value:.2g}",
            ]
            for w in result.ranking
        ),
    )
    click.echo(f"\nThe best of {len(result.subsets)} subsets. Each p is against all modules.")
    common.print_table(
        ["F1", "p", "modules besides the prior"],
        ([s.f1, f"{s.p_value:.2g}", ",".join(s.modules)] for s in result.subsets[:10]),
    )
    for note in result.notes:
        click.echo(f"Note: {note}")
