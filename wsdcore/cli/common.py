"""What the commands share: options, tables and how errors end."""

import dataclasses
import errno
import io
import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from wsdcore.errors import WsdError


class Command(click.Command):
    """A command whose errors end in a message, not a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(130)
        except (WsdError, OSError) as error:
            if getattr(error, "errno", None) == errno.EPIPE or os.environ.get("WSD_DEBUG"):
                raise  # click ends a closed pipe quietly
            advice = "" if isinstance(error, WsdError) else ". Check the path and the free space."
            raise click.ClickException(f"{error}{advice}") from None


class Group(Command, click.Group):
    pass


def _names(ctx: click.Context, param: click.Parameter, value: str | None) -> list[str] | None:
    names = [name.strip() for name in (value or "").split(",") if name.strip()]
    if value is not None and not names:
        raise click.BadParameter("name at least one module; `wsd plugins` lists them")
    return names or None


def _picture(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    from wsdcore.experiments import plots

    if path:
        plots.check(path)
    return path


def model_option(default: str | None = "default") -> Any:
    return click.option(
        "--model", default=default, show_default=True, help="default, preiss or a store's path."
    )


def modules_option(text: str = "Use only these of the model's modules.") -> Any:
    return click.option("--modules", metavar="A,B", callback=_names, help=text)


def picture_option(name: str, text: str) -> Any:
    return click.option(name, type=click.Path(path_type=Path), callback=_picture, help=text)


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
key_option = click.option(
    "--key", type=click.Path(), help="The key, if it is not beside the corpus."
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 61), default=1, metavar="N", help="Worker processes."
)
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")
log_odds_option = click.option(
    "--log-odds",
    type=click.FloatRange(0),
    metavar="T",
    help="Keep the senses with log(best / p) <= T.",
)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, default=dataclasses.asdict))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich.console import Console
    from rich.table import Table

    from wsdcore.write.lines import printable

    table = Table(box=None, pad_edge=False)
    for name in header:
        table.add_column(printable(name), overflow="fold")
    for row in rows:
        table.add_row(
            *(f"{cell:.1f}" if isinstance(cell, float) else printable(str(cell)) for cell in row)
        )
    # In a pipe, a row is one line.
    console = Console(
        markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 400
    )
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
