"""Where rendered text goes: a stream, one file, or a folder with a file for each input."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from wsdcore import atomic
from wsdcore.errors import WsdError
from wsdcore.write import Format

JOURNAL = ".wsd-done"


class Stream:
    def __init__(self, file: IO[bytes], form: Format, rewinds: bool = False) -> None:
        self._file, self._form, self._rewinds = file, form, rewinds
        self._begun = False

    def write(self, source: Path | str, texts: Iterable[str]) -> None:
        """Write one input's results. If it fails midway, a file keeps none of them."""
        before = self._file.tell() if self._rewinds else 0
        try:
            for text in texts:
                self._put(text)
        except WsdError:
            if self._rewinds:
                self._file.truncate(self._file.seek(before))
                self._begun = before > 0
            raise

    def close(self) -> None:
        self._put(self._form.closing)

    def _put(self, text: str) -> None:
        opening, self._begun = "" if self._begun else self._form.opening, True
        self._file.write((opening + text).encode())
        self._file.flush()


@contextmanager
def one_file(path: Path, form: Format) -> Iterator[Stream]:
    """A stream to a file that appears whole or not at all."""
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as file:
            yield (stream := Stream(file, form))
            stream.close()
        return
    with atomic.replacing(path) as draft, draft.open("wb") as file:
        yield (stream := Stream(file, form, rewinds=True))
        stream.close()


class Folder:
    """A journal says what each finished file was made from, so that a run can resume."""

    def __init__(self, folder: Path, form: Format, given: Sequence[Path], settings: str) -> None:
        self._folder, self._form, self._settings = folder, form, settings
        places = [path if path.is_dir() else path.parent for path in map(_absolute, given)]
        self._root = os.path.commonpath(places) if places else ""
        self._made: dict[str, str] = {}
        with suppress(FileNotFoundError):
            for line in (folder / JOURNAL).read_text("ascii").splitlines():
                with suppress(ValueError):  # a kill may have cut the last line short
                    self._made.update([json.loads(line)])

    def path(self, source: Path) -> Path:
        return self._folder / f"{_absolute(source).relative_to(self._root)}{self._form.suffix}"

    def done(self, source: Path) -> bool:
        if not (source.exists() and self.path(source).exists()):
            return False
        name, origin = self._entry(source)
        return self._made.get(name) == origin

    def write(self, source: Path | str, texts: Iterable[str]) -> None:
        source = Path(source)
        with one_file(self.path(source), self._form) as stream:
            stream.write(source, texts)
        with (self._folder / JOURNAL).open("a", encoding="ascii") as journal:
            journal.write(f"\n{json.dumps(self._entry(source))}")

    def _entry(self, source: Path) -> tuple[str, str]:
        status = source.stat()
        origin = f"{_absolute(source)} {status.st_size} {status.st_mtime_ns} {self._settings}"
        return self.path(source).relative_to(self._folder).as_posix(), origin


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    def identity(path: Path) -> tuple[int, int]:
        return path.stat().st_dev, path.stat().st_ino

    taken = {identity(path) for path in inputs if path.is_file()}
    for path in outputs:
        if path.is_file() and identity(path) in taken:
            raise WsdError(f"{path} is also an input, and would be overwritten. Choose another -o.")


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))  # without following links
