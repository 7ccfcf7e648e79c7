"""`wsd tag` and `wsd explain`."""

import sys
from typing import Any

import click

import wsdcore
from wsdcore.cli import common


@click.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option("--text", help="Tag this text.")
@common.model_option()
@common.modules_option()
@click.option(
    "--format",
    type=click.Choice(["table", "jsonl", "key", "senseval", "conllu", "html"]),
    help="By default, table on a terminal and otherwise jsonl.",
)
@click.option("-o", "--output", metavar="PATH", help="A file, or a folder/ for one file an input.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Keep the best N senses.")
@common.log_odds_option
@common.jobs_option
@common.scheduler_option
def tag(files: tuple[str, ...], **options: Any) -> None:
    """Tag files, folders or standard input."""
    if files and options["text"] is not None:
        raise click.UsageError("Give files or --text, not both.")
    if options["top"] and options["log_odds"] is not None:
        raise click.UsageError("Give --top or --log-odds, not both.")
    if not files and options["text"] is None and sys.stdin.isatty():
        click.echo("Type some text, then Ctrl-D on a new line.", err=True)
    if errors := wsdcore.tag_files(() if files == ("-",) else files, **options):
        raise wsdcore.WsdError("\n".join([*map(str, errors), "The other inputs were tagged."]))


@click.command()
@click.argument("word")
@click.option("--text", required=True, help="The text that holds the word.")
@common.model_option()
@common.modules_option()
@click.option("--nth", type=click.IntRange(0), default=0, help="Which occurrence, from 0.")
@click.option("--top", type=click.IntRange(1), default=4, show_default=True, help="Senses to show.")
@common.json_option
def explain(
    word: str, text: str, model: str, modules: list[str] | None, nth: int, top: int, as_json: bool
) -> None:
    """Show why WORD gets its sense."""
    why = wsdcore.load(model, modules).explain(word, text, nth)
    if as_json:
        common.print_json(why)
        return
    keys = list(why.posterior)[:top]
    common.print_table(
        ["", f"senses of {why.text}", "prior", "posterior", "gloss"],
        (
            [i, key, f"{why.prior[key]:.3f}", f"{why.posterior[key]:.3f}", why.glosses[key] or ""]
            for i, key in enumerate(keys, 1)
        ),
    )
    click.echo("\nEach module's change to log P(sense), and (n) the counts behind it:")
    rows = []
    for part in why.parts:
        counts = [f" ({sum(part.counts[key].values())})" * bool(part.contexts) for key in keys]
        moves = [f"{part.moved[key]:+z.2f}{n}" for key, n in zip(keys, counts, strict=True)]
        smoothing = "" if part.smoothing is None else f"{part.smoothing:.4g}"
        observed = ", ".join(part.contexts[:8]) + ", ..." * (len(part.contexts) > 8)
        rows.append([part.module, f"{part.weight:.2f}", smoothing, *moves, observed])
    numbers = [f"sense {i + 1}" for i in range(len(keys))]
    common.print_table(["module", "weight", "smoothing", *numbers, "context"], rows)
