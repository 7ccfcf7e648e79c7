"""From files to documents. A file's format is recognised from the file."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from wsdcore.document import Document, pieces, split
from wsdcore.errors import WsdError
from wsdcore.read import answers, conllu, corpora, raganato, semcor, senseval, streams, tables

Reader = Callable[[str, Iterable[str]], Iterator[Document]]
_BY_SUFFIX: dict[str, Reader] = {
    ".csv": tables.delimited,
    ".tsv": tables.delimited,
    ".jsonl": tables.json_lines,
    ".ndjson": tables.json_lines,
    ".conllu": conllu.read,
}
_BY_ELEMENT: dict[str, Reader] = {
    r"<lexelt\b": senseval.lexical_sample,
    r"<contextfile\b|<context\s+filename": semcor.read,
    r"<sentence\b": raganato.read,
    r"<head\s[^<>]*\bid=": senseval.all_words,
}


def documents(name: str, blocks: Iterable[str]) -> Iterator[Document]:
    """The documents in a file, in pieces of bounded size."""
    reader, blocks = _recognise(name, blocks)
    for document in reader(name, blocks):
        yield from [document] if reader in (split, conllu.read) else pieces(document)


def labelled(
    sources: Iterable[str | Path], key: Path | None = None
) -> Iterator[tuple[str, Document]]:
    """Each document of some corpora with its corpus's name. Marks carry their right senses."""
    for corpus in sources:
        found = False
        for path in corpora.files(corpus):
            for document in _labelled_file(path, key, Path(corpus).is_dir()):
                found = found or any(mark.senses for mark in document.marks or ())
                yield Path(corpus).name, document
        if not found:
            raise WsdError(
                f"{corpus} has no labelled words. A table needs the columns text, word and sense; "
                "XML needs a key with the same ids, beside it or given with --key."
            )


def _labelled_file(path: Path, key: Path | None, in_folder: bool) -> Iterator[Document]:
    reader, blocks = _recognise(str(path), streams.read(path))
    if reader is split:
        if in_folder:
            return  # a README, or a key
        reader = tables.delimited
    # Numbered so that a row which a file repeats counts each time, and a file given twice once.
    repeats: Counter[str] = Counter()
    for document in _with_key(path, reader(str(path), blocks), key):
        for piece in pieces(document):
            repeats[digest := piece.digest()] += 1
            yield replace(piece, repeat=repeats[digest])


def _with_key(path: Path, found: Iterable[Document], key: Path | None) -> Iterator[Document]:
    """Label the marks from the given key, or those that have no labels from a key nearby."""
    senses: dict[str, tuple[str, ...]] | None = None
    for document in found:
        if document.marks is None:
            raise WsdError(
                f"{path} marks no words. A table needs the columns text, word and sense."
            )
        if key or (document.kind != "table" and not any(mark.senses for mark in document.marks)):
            if senses is None:
                source = key or corpora.key_beside(path)
                senses = {}
                for answer in answers.read(source) if source else []:
                    senses.setdefault(answer.id, tuple(answer.senses))
            marks = tuple(replace(m, senses=senses.get(m.id or "", ())) for m in document.marks)
            document = replace(document, marks=marks)
        yield document


def _recognise(name: str, blocks: Iterable[str]) -> tuple[Reader, Iterable[str]]:
    blocks = iter(blocks)
    head = next(blocks, "")
    return _reader(name, head), chain([head], blocks)


def _reader(name: str, head: str) -> Reader:
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    start = head.lstrip()
    if re.match(r"<(\?xml|!DOCTYPE (?!html)|corpus\b|context|lexelt\b)", start, re.I) or (
        suffix == ".xml" and start
    ):
        for element, reader in _BY_ELEMENT.items():
            if re.search(element, start, re.I):
                return reader
        raise WsdError(
            f"{name} is XML, but not Raganato's, Senseval's or SemCor's. Save it as plain text."
        )
    if re.match(r'\{[^\n]*"text"\s*:[^\n]*\}\s*$', start.partition("\n")[0], re.I):
        return tables.json_lines
    if re.match(r"(?:#[^\n]*\n)*1(?:-\d+)?(?:\t[^\t\n]+){9}(?:\n|$)", start):
        return conllu.read
    header = tables.header(head)
    if header and header[0] == 0 and len(set(header[2]) & set(tables.COLUMNS)) > 1:
        return tables.delimited
    return split
