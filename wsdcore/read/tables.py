"""CSV, TSV and JSON Lines: a `text` column, and optionally `id`, `word`, `start` and `sense`."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import orjson

from wsdcore import wordnet
from wsdcore.document import Document, Mark
from wsdcore.errors import WsdError
from wsdcore.morphology import fold, regular_bases
from wsdcore.read import streams

TITLE_ROWS = 20  # how far down the header may be
COLUMNS = ("id", "text", "word", "start", "sense")
_WORD = re.compile(r"[\w\u0300-\u036f]+|[^\w\s-]")


def header(head: str) -> tuple[int, str, list[str]] | None:
    """The header's line from 0, its separator and its names."""
    found = []
    for number, line in enumerate(islice(io.StringIO(head, newline=""), TITLE_ROWS)):
        for separator in ",;\t|":
            names = [name.strip().strip('"').strip().lower() for name in line.split(separator)]
            if "text" in names:
                found.append((number, separator, names))
    return max(found, key=lambda f: (len(set(f[2]) & set(COLUMNS)), -f[0]), default=None)


def delimited(name: str, blocks: Iterable[str]) -> Iterator[Document]:
    blocks = iter(blocks)
    if not (head := next(blocks, "")).strip():
        return
    if not (found := header(head)):
        raise WsdError(f"{name} has no column called `text`. Give it a header row that names one.")
    skipped, separator, names = found
    if twice := [column for column in COLUMNS if names.count(column) > 1]:
        raise WsdError(f"{name} has two columns called `{twice[0]}`. Rename one.")
    csv.field_size_limit(streams.LONGEST_LINE)
    # A typed TSV does not quote, so its text may begin with a quotation mark.
    typed = separator == "\t" and re.search(
        r'(?:^|\t)"(?:[^"\t]|"")*+(?:\t|"[^\t\r\n])', head, re.M
    )
    lines = islice(streams.lines(name, chain([head], blocks)), skipped, None)
    heading = next(lines)
    rows = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if typed else csv.QUOTE_MINIMAL,
        skipinitialspace=f"{separator} " in heading,
        strict=True,
    )
    number = skipped + 1
    try:
        for number, cells in enumerate(rows, skipped + 2):
            if any(cell.strip() for cell in cells[len(names) :]):
                raise WsdError(
                    f"{name}, row {number} has more cells than the header. "
                    f"Put quotation marks around text that holds {separator!r}."
                )
            if any(cell.strip() for cell in cells):
                yield _document(
                    name, number, dict(zip(names, chain(cells, [""] * len(names)), strict=False))
                )
    except csv.Error as error:
        raise WsdError(f"{name}, row {number + 1}: {error}. Check its quotation marks.") from None


def json_lines(name: str, blocks: Iterable[str]) -> Iterator[Document]:
    for number, line in enumerate(streams.lines(name, blocks), 1):
        if not line.strip():
            continue
        try:
            row = {key.strip().lower(): value for key, value in orjson.loads(line).items()}
        except (ValueError, AttributeError):
            raise WsdError(
                f"{name}, row {number} is not a JSON object. Put one on each line."
            ) from None
        if "text" not in row or not isinstance(row["text"], str | None):
            raise WsdError(f'{name}, row {number} has no "text" string. Give it one.')
        yield _document(name, number, row)


def _document(name: str, number: int, row: dict[str, Any]) -> Document:
    place, text = f"{name}, row {number}", row["text"] or ""
    given_id = _cell(row.get("id")) or None
    title = given_id or f"{name}:{number}"
    if "word" not in row:
        return Document(title, text)
    if not fold(word := _cell(row["word"])):
        raise WsdError(f"{place} has no word. Fill it in, or remove the row.")
    labels = row["sense"] if isinstance(row.get("sense"), list) else [row.get("sense")]
    senses = tuple(filter(None, map(_cell, labels)))
    start, end = _locate(place, text, word, _cell(row.get("start")))
    mark = Mark(start, end, given_id, word, None, senses)
    return Document(title, text, (mark,), kind="table", source=place)


def _cell(value: Any) -> str:
    return "" if value is None else " ".join(str(value).split())


def _locate(place: str, text: str, word: str, start: str) -> tuple[int, int]:
    if start and not re.fullmatch(r"[0-9]{1,12}([.,]0*)?", start):
        raise WsdError(
            f"{place}: start is {start!r}. Give the word's offset in characters, from 0."
        )
    wanted = int(re.split("[.,]", start)[0]) if start else None
    everywhere = []
    for spans in _occurrences(text, word):
        everywhere += spans
        if len(found := [span for span in spans if wanted in (None, span[0])]) == 1:
            return found[0]
        if found:
            offsets = " and ".join(str(first) for first, _ in found)
            raise WsdError(
                f"{place}: {word!r} stands {len(found)} times in its text, at {offsets}. "
                "Add a `start` column that says which."
            )
    if everywhere:
        raise WsdError(
            f"{place}: {word!r} is not at {wanted} but at {everywhere[0][0]}. Correct `start`."
        )
    raise WsdError(f"{place}: {word!r} is not in its text. Correct the word or the text.")


def _occurrences(text: str, word: str) -> Iterator[list[tuple[int, int]]]:
    """Where the word stands: as given, then inflected, then irregularly inflected."""
    parts = [fold(part) for part in _WORD.findall(word)]
    tokens = list(_WORD.finditer(text))
    forms = [fold(token.group()) for token in tokens]

    def where(spellings: list[set[str]]) -> list[tuple[int, int]]:
        return [
            (tokens[i].start(), tokens[i + len(parts) - 1].end())
            for i in range(len(tokens) - len(parts) + 1)
            if all(part in spellings[i + k] for k, part in enumerate(parts))
        ]

    yield where([{form} for form in forms])
    spellings = [{form, *(base for base, _ in regular_bases(form))} for form in forms]
    yield where(spellings)
    irregular = [(form, base) for form, _, base in wordnet.irregulars() if base in parts]
    yield where([own | {b for f, b in irregular if f in own} for own in spellings])
