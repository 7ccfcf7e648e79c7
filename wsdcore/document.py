"""What the readers produce: text, and any spans that the input marks in it."""

import hashlib
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal, Protocol, TypeVar

from wsdcore.errors import WsdError


class HasText(Protocol):
    @property
    def text(self) -> str: ...


T = TypeVar("T", bound=HasText)

PIECE_WORDS = 3000
PIECE_CHARACTERS = 200_000
LONGEST_TOKEN = 100_000
BATCH_CHARACTERS = 40_000

_FULL_PIECE = re.compile(rf"(?:\s*+\S++){{{PIECE_WORDS}}}\s")
# Where to end a piece, best first: after a paragraph, a sentence or a word.
_BREAKS = [re.compile(rf"(?s).*{end}\s*") for end in (r"\n[^\S\n]*\n", r"[.!?][\"”’')]*\s", r"\s")]
_ENDLESS = re.compile(rf"(?<!\S)\S{{{LONGEST_TOKEN + 1}}}")


@dataclass(frozen=True, slots=True)
class Mark:
    """A word that the input asks about, with whatever it says of it."""

    start: int
    end: int
    id: str | None = None
    lemma: str | None = None
    pos: str | None = None
    senses: tuple[str, ...] = ()
    satellites: tuple[tuple[int, int], ...] = ()  # the other parts of a split multiword

    def moved(self, by: int) -> "Mark":
        satellites = tuple((start + by, end + by) for start, end in self.satellites)
        return replace(self, start=self.start + by, end=self.end + by, satellites=satellites)


@dataclass(frozen=True, slots=True)
class Document:
    """A text, or one piece of a long text. Marks and tokens count from the start of the piece."""

    name: str
    text: str
    marks: tuple[Mark, ...] | None = None  # None in running text, where we find the targets
    offset: int = 0  # of this piece in the whole text
    kind: Literal["all-words", "lexical sample", "table"] = "all-words"
    sentences: tuple[tuple[tuple[int, int], ...], ...] | None = None  # given tokens, by sentence
    source: Any = None  # the reader's own record, for a writer of the same format
    repeat: int = 1  # 2 where its file has held the same labelled text once before

    def digest(self) -> str:
        """The same for any two documents with the same text and labels."""
        labels = [(mark.start, mark.end, mark.senses) for mark in self.marks or () if mark.senses]
        return hashlib.sha256(repr((self.text, labels)).encode()).hexdigest()[:32]


def split(name: str, blocks: Iterable[str]) -> Iterator[Document]:
    """Running text as pieces of bounded size. Where they end does not depend on the blocks."""
    text, at, offset = "", 0, 0
    for block in chain(blocks, [None]):
        text, at = text[at:] + (block or ""), 0
        while len(text) - at > (0 if block is None else PIECE_CHARACTERS):
            head = text[at : at + PIECE_CHARACTERS]
            if endless := _ENDLESS.search(head):
                raise WsdError(
                    f"{name}: more than {LONGEST_TOKEN:,} characters follow position "
                    f"{offset + endless.start():,} without a space. Remove what is not text."
                )
            size = _piece_size(head)
            yield Document(name, head[:size], offset=offset)
            at, offset = at + size, offset + size
    if not offset:
        yield Document(name, "")


def _piece_size(head: str) -> int:
    full = _FULL_PIECE.match(head)
    if not full and len(head) < PIECE_CHARACTERS:
        return len(head)
    limit = full.end() if full else len(head)
    ends = (pattern.match(head, limit // 2, limit) for pattern in _BREAKS)
    return next((found.end() for found in ends if found), limit)


def pieces(document: Document) -> Iterator[Document]:
    """A whole document, whose marks are in order, in pieces. A piece never parts a mark."""
    if document.marks is None:
        yield from split(document.name, [document.text])
        return
    if len(document.text) < 2 * PIECE_WORDS:
        yield document
        return
    marks, taken, start = document.marks, 0, 0
    for piece in split(document.name, [document.text]):
        end, first = piece.offset + len(piece.text), taken
        last = bisect_left(marks, end, first, key=lambda mark: mark.start)
        if all(mark.end <= end for mark in marks[first:last]):
            inside = tuple(mark.moved(-start) for mark in marks[first:last])
            yield replace(
                document,
                text=document.text[start:end],
                marks=inside,
                offset=document.offset + start,
            )
            taken, start = last, end


def batches(documents: Iterable[T]) -> Iterator[list[T]]:
    """Groups large enough for numpy to pay, and small enough to keep memory flat."""
    batch: list[T] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 20  # even an empty one costs something
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
