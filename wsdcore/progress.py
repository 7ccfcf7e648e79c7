"""Notes and progress, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
QUIET_SECONDS = 2  # short work shows nothing
LOG_SECONDS = 10


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track(items: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
    """Pass items on, with a line that updates on a terminal and repeats in a log."""
    live = sys.stderr.isatty()
    began = time.monotonic()
    due, line = began + QUIET_SECONDS, ""
    try:
        for done, item in enumerate(items, 1):
            if line and live:  # results may be bound for the same terminal
                print(" " * len(line), end="\r", file=sys.stderr, flush=True)
            yield item
            if (now := time.monotonic()) >= due:
                share = f"{min(1, done / total):.0%}, " if total else ""
                line = f"{doing}: {share}{now - began:.0f} s"
                print(line, end="\r" if live else "\n", file=sys.stderr, flush=True)
                due = now if live else now + LOG_SECONDS
    finally:
        if line and live:
            say("")
