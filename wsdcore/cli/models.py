"""The commands that make and locate models."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wsdcore
from wsdcore.cli import common
from wsdcore.experiments import plots

if TYPE_CHECKING:
    from wsdcore.tuning import Tuning

store_option = click.option(
    "--store", required=True, metavar="FILE", help="The model's SQLite file."
)


@click.command()
@click.argument("corpora", nargs=-1, metavar="CORPUS...")
@store_option
@click.option("--from", "base", metavar="MODEL", help="Start from a copy of this model.")
@common.modules_option("The modules to train, or to add to the store.")
@common.key_option
@click.option("--tune/--no-tune", default=True, help="Choose smoothing values and weights.")
@common.jobs_option
@common.scheduler_option
def train(corpora: tuple[str, ...], store: str, **options: Any) -> None:
    """Train on labelled tables or corpora, such as semcor."""
    done = wsdcore.train(corpora, store, **options)
    click.echo(f"Added {done.intake.added:,} labelled words to {store}.")
    for n, why in [
        (done.intake.known, "were in the store already"),
        (done.intake.unlabelled, "are missing from the key"),
        (done.intake.foreign, "have no WordNet 3.0 sense"),
    ]:
        if n:
            click.echo(f"Left out {n:,} that {why}.")
    if done.tuning:
        _print(done.tuning)


@click.command()
@click.argument("corpus", required=False)
@store_option
@common.picture_option("--plot", "Draw performance against smoothing value.")
def tune(corpus: str | None, store: str, plot: Path | None) -> None:
    """Choose smoothing values, weights and a temperature."""
    _print(tuning := wsdcore.tune(store, corpus))
    if plot:
        plots.smoothing(tuning, plot)


def _print(tuning: Tuning) -> None:
    used = sorted(tuning.settings.items(), key=lambda pair: -pair[1].weight)
    common.print_table(
        ["module", "weight", "smoothing"],
        (
            [name, f"{s.weight:.2f}", f"{s.smoothing:.4g}" * (name in tuning.curves)]
            for name, s in used
            if s.weight
        ),
    )
    if idle := [name for name, setting in used if not setting.weight]:
        click.echo(f"No help, so not used: {', '.join(idle)}")
    click.echo(
        f"Expected accuracy: {tuning.accuracy:.1f}% on {tuning.examples:,} held-out examples "
        f"(the prior alone: {tuning.baseline:.1f}%). Temperature {tuning.temperature:.2f}."
    )


@click.command()
@common.json_option
def plugins(as_json: bool) -> None:
    """List the installed modules."""
    from wsdcore import modules

    rows = []
    for name, points in modules.installed().items():
        try:
            modules.find(name)
            problem = {}
        except wsdcore.WsdError as error:
            click.echo(f"Warning: {error}", err=True)
            problem = {"error": str(error)}
        rows += [
            {"name": name, "package": modules.package_of(point), **problem} for point in points
        ]
    if as_json:
        common.print_json(rows)
    else:
        common.print_table(
            ["module", "package", ""],
            ([r["name"], r["package"], "unusable" * ("error" in r)] for r in rows),
        )


@click.command()
@click.argument("model", default="default")
def path(model: str) -> None:
    """Print the path of a model's store."""
    click.echo(wsdcore.path(model).absolute())


@click.command()
@click.argument("models", nargs=-1, metavar="[MODEL]...")
def download(models: tuple[str, ...]) -> None:
    """Fetch and build now what first use would."""
    wsdcore.download(*models)
