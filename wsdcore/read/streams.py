"""Bytes to text, a block at a time."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import charset_normalizer

from wsdcore.errors import WsdError

BLOCK = 1 << 20
LONGEST_LINE = 100_000_000  # characters in one row of a table; running text has no limit
_BINARY = re.compile(r"\x00|\A%PDF-")


def read(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            yield from decode(str(path), file)
    except OSError as error:
        raise WsdError(f"cannot read {path}: {error.strerror}. Check the path.") from None


def decode(name: str, file: IO[bytes]) -> Iterator[str]:
    """A file's text, gzipped or not, with its line ends as they are."""
    buffered = io.BufferedReader(file)  # type: ignore[type-var]
    source = gzip.open(buffered) if buffered.peek(2)[:2] == b"\x1f\x8b" else buffered  # noqa: SIM115
    decoder, done = None, 0
    try:
        while block := source.read(BLOCK):
            # ASCII reads the same in each encoding, so the first other block decides.
            if decoder is None and not block.isascii():
                decoder = _decoder(name, block)
            text = decoder.decode(block) if decoder else block.decode("ascii")
            if _BINARY.search(text):
                raise _not_text(name)
            yield text
            done += len(block)
        if decoder:
            decoder.decode(b"", final=True)
    except UnicodeError:
        raise WsdError(
            f"{name} changes encoding, or is cut short, after byte {done:,}. Save it as UTF-8."
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise WsdError(f"{name} is a damaged gzip file ({error}). Get a whole copy.") from None
    finally:
        buffered.detach()


def _decoder(name: str, block: bytes) -> codecs.IncrementalDecoder:
    whole_characters = block if len(block) < BLOCK else block[: block.rfind(b" ") & ~1]
    matches = charset_normalizer.from_bytes(
        whole_characters,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=float("inf"),  # odd text is still text
        preemptive_behaviour=False,
        explain=False,
    )
    # Bytes that are valid UTF-8 or UTF-16 are so on purpose, however the text scores.
    possible = {encoding for match in matches for encoding in match.could_be_from_charset}
    for encoding, codec in {"utf_8": "utf-8-sig", "utf_16": "utf-16", "cp1252": "cp1252"}.items():
        if encoding in possible:
            return codecs.getincrementaldecoder(codec)()
    raise _not_text(name)


def _not_text(name: str) -> WsdError:
    return WsdError(
        f"{name} is binary, not text in UTF-8, UTF-16 or Windows-1252. Export it as UTF-8 text."
    )


def lines(name: str, blocks: Iterable[str]) -> Iterator[str]:
    """Lines with their ends, whichever kind those are."""
    rest = ""
    for block in blocks:
        rest += block
        end = max(rest.rfind("\n"), rest.rfind("\r", 0, -1)) + 1
        yield from io.StringIO(rest[:end], newline="")
        if len(rest := rest[end:]) > LONGEST_LINE:
            raise WsdError(f"{name} has a line of over {LONGEST_LINE:,} characters. Split it.")
    yield from io.StringIO(rest, newline="")
