"""The `wsd` command. It only calls the Python interface, and loads that when a command runs."""

import click

from wsdcore.cli import experiments, models, tagging
from wsdcore.cli.common import Group


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wsdcore")
def main() -> None:
    """Word sense disambiguation. Try: wsd tag --text "The bank raised its rates." """


for command in (
    tagging.tag,
    tagging.explain,
    models.train,
    models.tune,
    models.plugins,
    models.path,
    models.download,
    experiments.evaluate,
    experiments.score,
    experiments.ablate,
):
    main.add_command(command)
