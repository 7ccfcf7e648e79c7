"""The output formats. Each turns one tagged document into text, so that workers can do it."""

from collections.abc import Callable
from dataclasses import dataclass

from wsdcore.lexicon import Lexicon
from wsdcore.results import Tagged
from wsdcore.write import conllu, html, lines


@dataclass(frozen=True)
class Format:
    render: Callable[[Tagged, Lexicon], str]
    suffix: str
    forced: bool = False  # it gives the best sense alone, unless more are asked for
    opening: str = ""
    closing: str = ""


FORMATS = {
    "table": Format(lines.table, ".txt", forced=True),
    "jsonl": Format(lines.jsonl, ".jsonl"),
    "key": Format(lines.key, ".key", forced=True),
    "senseval": Format(lines.senseval, ".answers", forced=True),
    "conllu": Format(conllu.render, ".conllu", forced=True),
    "html": Format(html.section, ".html", opening=html.OPENING, closing=html.CLOSING),
}
