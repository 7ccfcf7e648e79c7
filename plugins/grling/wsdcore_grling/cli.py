"""`wsd-grling`: what the search found for one word."""

from pathlib import Path

import click

import wsdcore
from wsdcore.cli import common
from wsdcore.morphology import fold
from wsdcore_grling import decomposable, picture
from wsdcore_grling.classifier import Classifier


@click.command(cls=common.Command)
@click.argument("store")
@click.argument("word")
@common.picture_option("--plot", "Draw the search and the chosen model.")
def main(store: str, word: str, plot: Path | None) -> None:
    """Show the model that grling chose for WORD in STORE, with its diagnostics."""
    found = Classifier.fitted(
        wsdcore.Store(wsdcore.path(store)), "grling", fold(word).replace(" ", "_")
    )
    cliques = [clique for clique, _ in decomposable.factors(found.final)[1:]]
    common.print_table(
        ["cliques"], ([", ".join(found.features.names[v] for v in sorted(c))] for c in cliques)
    )
    common.print_table(
        ["sense", "collocations"],
        ([key, len(words)] for key, words in found.features.collocations.items()),
    )
    click.echo(f"Measure of form: {found.measure_of_form():.1f}%")
    click.echo(f"Measure of feature set: {found.measure_of_feature_set():.1f}%")
    if plot:
        picture.draw(found, plot)
