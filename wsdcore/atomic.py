"""The one way that anything is written: beside its destination, then renamed into place.

So a reader sees the old file or the new one, whole, whatever happens to the writer.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from wsdcore import progress
from wsdcore.errors import WsdError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block creates it and ends well.

    Writers of one path take turns, so the block may read `path` and build on it.
    """
    path = path.resolve()  # write through a link, not over it
    with scratch(path) as draft:
        yield draft
        if draft.exists():
            _flush(draft)
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)


def ensure(path: Path, build: Callable[[Path], object]) -> Path:
    """Have `build` make a file or folder, unless it is there or another process just made it."""
    if not path.exists():
        with replacing(path) as draft:
            if not path.exists():
                build(draft)
    return path


@contextmanager
def scratch(path: Path) -> Iterator[Path]:
    """Lock `path` and yield an unused name beside it, which is cleared away afterwards."""
    draft = path.with_name(f".{path.name}.partial")
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        progress.say(f"Waiting for another process to finish writing {path}")
        lock.acquire()
    except OSError as error:
        raise WsdError(f"cannot write {path}: {error.strerror}. Use a writable folder.") from None
    try:
        _remove(draft)  # a killed writer may have left one
        yield draft
    finally:
        _remove(draft)
        # filelock notices that a lock it waited for is gone. Windows removes it on release.
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def _flush(path: Path) -> None:
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("r+b") as handle:
                os.fsync(handle.fileno())


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
