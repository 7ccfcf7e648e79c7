"""Opening a store's file safely, and replacing it whole."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from wsdcore import atomic
from wsdcore.errors import WsdError

_OBJECTS = "SELECT name, type FROM sqlite_schema WHERE type = 'table'"


@cache
def schema() -> str:
    # A wheel holds the file beside this one, and a checkout at its top.
    packaged = Path(__file__).with_name("schema.sql")
    return (packaged if packaged.exists() else packaged.parents[2] / "schema.sql").read_text(
        "utf-8"
    )


def connect(path: Path) -> sqlite3.Connection:
    """A read-only connection to what is certainly a store of our format."""
    if not path.is_file():
        raise WsdError(
            f"there is no store at {path}. Check the path (named models: default, preiss)."
        )
    with explained(path), closing(sqlite3.connect(":memory:")) as model:
        model.executescript(schema())
        uri = f"{path.resolve().as_uri()}?mode=ro"
        db = sqlite3.connect(uri, uri=True, check_same_thread=False)
        try:
            db.execute("PRAGMA trusted_schema = OFF")
            _check(path, db, model)
        except BaseException:
            db.close()
            raise
    return db


def _check(path: Path, db: sqlite3.Connection, model: sqlite3.Connection) -> None:
    def both(sql: str) -> tuple[list, list]:
        return db.execute(sql).fetchall(), model.execute(sql).fetchall()

    theirs, ours = both("PRAGMA application_id")
    if theirs != ours:
        raise WsdError(f"{path} is not a wsdcore store. Name one that `wsd train` made.")
    theirs, ours = both("PRAGMA user_version")
    if theirs != ours:
        raise WsdError(
            f"{path} has format version {theirs[0][0]}, and this release reads version "
            f"{ours[0][0]}. A newer format needs a newer wsdcore: upgrade it."
        )
    # We read only real tables, so that no view in someone else's file can run.
    theirs, ours = both(_OBJECTS)
    if missing := sorted(set(ours) - set(theirs)):
        raise WsdError(f"{path} is damaged: it has no table {missing[0][0]}. Train it again.")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into ones that say which file, and what to do."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        kind = getattr(error, "sqlite_errorname", "")
        if kind.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
            advice = "It is unchanged. Check the disk's free space and the file's permissions."
        else:
            advice = "It is damaged or not a wsdcore store. Restore it, or train a new one."
        raise WsdError(f"{path}: {error}. {advice}") from None


@contextmanager
def editing(path: Path, base: Path | None = None) -> Iterator[sqlite3.Connection]:
    """Edit a copy of `path`, else of `base`, else a new store, and then put it at `path`."""
    with atomic.replacing(path) as draft, drafting(draft, path if path.exists() else base) as db:
        with explained(path):
            yield db
            db.commit()
        if path.with_name(f"{path.name}-wal").exists():
            # SQLite would replay the old file's log over the new one.
            raise WsdError(
                f"{path} is in WAL mode, so it cannot be replaced safely. Close the programs "
                f"that have it open, and run: sqlite3 {path} 'PRAGMA journal_mode = DELETE'"
            )


@contextmanager
def drafting(draft: Path, base: Path | None) -> Iterator[sqlite3.Connection]:
    """A private copy of `base`, or a new store, that nothing else has open."""
    with explained(base or draft), closing(sqlite3.connect(draft, check_same_thread=False)) as db:
        # A failed draft is thrown away, so it needs no journal.
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        db.executescript("PRAGMA trusted_schema = OFF; PRAGMA cache_size = -100000")
        if base is None:
            db.executescript(schema())
        else:
            with closing(connect(base)) as source:
                if source.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise WsdError(f"{base} is damaged. Restore it, or train a new store.")
                if source.execute("SELECT 1 FROM sqlite_schema WHERE type = 'trigger'").fetchone():
                    raise WsdError(
                        f"{base} has triggers, which writing would run. Drop them first."
                    )
                source.backup(db)
        yield db
        db.commit()
