"""Tagging whole files and folders into a format, in flat memory and on any number of workers."""

import os
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING

from wsdcore import models, parallel, progress, read
from wsdcore.document import Document, batches, split
from wsdcore.errors import WsdError
from wsdcore.read import corpora, streams
from wsdcore.write import FORMATS, outputs

if TYPE_CHECKING:
    from wsdcore.tagger import Tagger

Source = Path | str  # a file, or the name of text that is not in one
_loading = threading.Lock()


@dataclass(frozen=True)
class Job:
    """All that a worker needs to turn a batch into output."""

    model: str
    modules: tuple[str, ...] | None
    version: int  # of the store, so that a long-lived worker notices retraining
    format: str
    top: int | None
    log_odds: float | None

    def tagger(self) -> "Tagger":
        with _loading:
            return _load(self.model, self.modules, self.version)

    def __call__(self, batch: list[Document]) -> list[str]:
        tagger, form = self.tagger(), FORMATS[self.format]
        results = tagger.tag_batch(batch)
        for tagged in results:
            if self.log_odds is not None:
                tagged.words = [word.within(self.log_odds) for word in tagged.words]
            elif self.top or form.forced:
                tagged.words = [word.top(self.top or 1) for word in tagged.words]
        return [form.render(tagged, tagger.store.lexicon) for tagged in results]


@lru_cache(1)
def _load(model: str, modules: tuple[str, ...] | None, version: int) -> "Tagger":
    return models.load(model, modules)


class InputError(WsdError):
    """One input failed, and the others can go on."""


def tag_files(
    files: Sequence[str | os.PathLike[str]] = (),
    output: str | os.PathLike[str] | None = None,
    *,
    text: str | None = None,
    model: models.Model = "default",
    modules: Sequence[str] | None = None,
    format: str | None = None,
    top: int | None = None,
    log_odds: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> list[WsdError]:
    """Tag files and folders, or `text`, or standard input. Returns the inputs' errors."""
    given = [Path(file) for file in files]
    destination = Path(output) if output and output != "-" else None
    in_folder = bool(destination and given and _is_folder(str(output), given))
    paths = [found for path in given for found in corpora.walk(path)]
    if destination and in_folder and not any(destination.resolve() == p.resolve() for p in given):
        paths = [path for path in paths if destination.resolve() not in path.resolve().parents]
    store = models.path(model)
    job = Job(
        model if isinstance(model, str) and model in models.RECIPES else str(store.resolve()),
        None if modules is None else tuple(modules),
        store.stat().st_mtime_ns,
        _format(format, destination),
        top,
        log_odds,
    )
    form = FORMATS[job.format]

    with ExitStack() as stack:
        sink: outputs.Stream | outputs.Folder
        if destination and in_folder:
            sink = outputs.Folder(destination, form, given, repr(job))
            outputs.refuse_overwriting(map(sink.path, paths), [*paths, store])
            paths = [path for path in paths if not sink.done(path)]
        elif destination:
            if destination.is_dir():
                raise WsdError(f"{destination} is a folder. Give -o the name of a file.")
            outputs.refuse_overwriting([destination], [*paths, store])
            sink = stack.enter_context(outputs.one_file(destination, form))
        else:
            sink = outputs.Stream(sys.stdout.buffer, form)
        sources: Sequence[Source] = paths if given else ["stdin" if text is None else "text"]
        workers = stack.enter_context(parallel.workers(jobs, scheduler))
        errors = []
        for source, texts in _rendered(job, workers, sources, text):
            try:
                sink.write(source, texts)
            except InputError as error:
                if len(sources) == 1:
                    raise
                errors.append(error)
        if errors and len(errors) == len(sources):
            raise WsdError("\n".join(map(str, errors)))
        if destination is None and isinstance(sink, outputs.Stream):
            sink.close()
        return list(errors)


def _rendered(
    job: Job, workers: parallel.Workers | None, sources: Sequence[Source], text: str | None
) -> Iterator[tuple[Source, Iterator[str]]]:
    """Each input's output. Batches span inputs, so that many small files are as fast as one."""
    origins: deque[tuple[int, WsdError | None]] = deque()

    def documents() -> Iterator[Document]:
        for number, source in enumerate(sources):
            failure = None
            try:
                for document in _documents(source, text):
                    origins.append((number, None))
                    yield document
            except WsdError as error:
                failure = error
            # An empty document ends each input, and carries its failure back in order.
            origins.append((number, failure))
            yield Document("", "")

    def texts(results: Iterable[tuple[tuple[int, WsdError | None], str]]) -> Iterator[str]:
        for (_, failure), rendered in results:
            if failure:
                raise InputError(failure)
            yield rendered

    run = workers.map if workers else job.tagger().each
    done = chain.from_iterable(progress.track(run(job, batches(documents())), "Tagging"))
    for number, group in groupby(((origins.popleft(), r) for r in done), lambda pair: pair[0][0]):
        yield sources[number], texts(group)


def _documents(source: Source, text: str | None) -> Iterator[Document]:
    # Arguments that were not valid in the terminal's encoding must still be writable.
    name = str(source).encode(errors="replace").decode()
    if isinstance(source, Path):
        return read.documents(name, streams.read(source))
    if text is not None:
        return split(name, [text.encode(errors="replace").decode()])
    return read.documents(name, streams.decode(name, sys.stdin.buffer))


def _is_folder(output: str, given: list[Path]) -> bool:
    path, many = Path(output), len(given) > 1 or given[0].is_dir()
    if path.exists():
        return path.is_dir()
    return output.endswith(("/", os.sep)) or (many and not path.suffix)


def _format(name: str | None, destination: Path | None) -> str:
    if name and name not in FORMATS:
        raise WsdError(f"there is no format {name}. Choose from: {', '.join(FORMATS)}.")
    if destination is None:
        return name or ("table" if sys.stdout.isatty() else "jsonl")
    by_suffix = {form.suffix: name for name, form in FORMATS.items() if name != "table"}
    return name or by_suffix.get(destination.suffix.lower(), "jsonl")
