"""CoNLL-U. Its lines are kept as they are, so that the writer can give every column back."""

from collections.abc import Iterable, Iterator
from itertools import chain

from wsdcore.document import PIECE_WORDS, Document
from wsdcore.errors import WsdError
from wsdcore.read import markup, streams


def read(name: str, blocks: Iterable[str]) -> Iterator[Document]:
    title, offset = name, 0
    held: list[list[str]] = []
    size = 0
    for sentence in _sentences(name, blocks):
        opening = next((line for line in sentence if line.startswith("# newdoc")), None)
        if held and (opening or size > PIECE_WORDS):
            yield (document := _document(title, held, offset))
            held, size, offset = [], 0, offset + len(document.text)
        if opening:
            title, offset = opening.partition("=")[2].strip() or name, 0
        held.append(sentence)
        size += len(sentence)
    if held:
        yield _document(title, held, offset)


def is_word(line: str) -> bool:
    """Whether a line is a word, not a comment, a range like 1-2 or an empty node like 1.1."""
    return line.partition("\t")[0].isdigit()


def _sentences(name: str, blocks: Iterable[str]) -> Iterator[list[str]]:
    sentence: list[str] = []
    for number, line in enumerate(chain(streams.lines(name, blocks), [""]), 1):
        if line.strip():
            if not line.startswith("#") and line.count("\t") != 9:
                raise WsdError(f"{name}, line {number}: CoNLL-U needs ten columns, between tabs.")
            sentence.append(line.rstrip("\r\n"))
        elif sentence:
            yield sentence
            sentence = []


def _document(title: str, sentences: list[list[str]], offset: int) -> Document:
    text, spans = markup.Text(), []
    for sentence in sentences:
        tokens, last, tight = [], "", False  # `last` ends the range, such as don't, now open
        for columns in (line.split("\t") for line in sentence if not line.startswith("#")):
            if "-" in columns[0]:
                last, tight = columns[0].partition("-")[2], "SpaceAfter=No" in columns[9]
            elif columns[0].isdigit():
                tokens.append(text.append(columns[1]))
                if last in ("", columns[0]):
                    text.append("" if tight or "SpaceAfter=No" in columns[9] else " ")
                    last, tight = "", False
        spans.append(tuple(tokens))
    return Document(title, str(text), offset=offset, sentences=tuple(spans), source=sentences)
