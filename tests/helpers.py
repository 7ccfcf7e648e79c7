import csv
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

from click.testing import CliRunner

import wsdcore
from wsdcore.cli import main
from wsdcore.morphology import fold
from wsdcore.store import database

ROOT = Path(__file__).parents[1]
WSD = [sys.executable, "-m", "wsdcore"]

# Model-labelled.
MONEY = [
    "The bank raised the interest on my loan.",
    "She paid her wages into the bank.",
    "A bank lends money and takes deposits.",
    "The bank refused the loan and closed his account.",
    "He keeps his money in a savings bank.",
    "Our bank charges a fee on every account.",
]
RIVER = [
    "We fished from the muddy bank of the river.",
    "Reeds grow on the bank of the stream.",
    "The river flooded its north bank.",
    "A heron stood on the bank and watched the water.",
    "They pulled the boat from the water onto the bank.",
    "Willows line the far bank of the river.",
]
BANK_ROWS = [(text, "bank", "money") for text in MONEY] + [
    (text, "bank", "river") for text in RIVER
]


def write_table(path, rows, header=("text", "word", "sense")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def wsd(*arguments, stdin=None, status=0):
    """Run the command in this process. Any exception that would show a traceback fails the test."""
    result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def spawn(*arguments, status=0, env=None, **options):
    """Run the command in a process of its own."""
    environment = os.environ | {name: str(value) for name, value in (env or {}).items()}
    done = subprocess.run(
        [*WSD, *map(str, arguments)], capture_output=True, text=True, env=environment, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def words(output):
    return [json.loads(line) for line in output.splitlines()]


def sql(path, query, *parameters):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(query, parameters).fetchall()


def counts(path):
    return sorted(sql(path, "SELECT word, sense, module, context, n FROM counts"))


def module(name, components=(), **members):
    """A module from functions named after hooks, and declarations."""
    marked = {
        key: wsdcore.hookimpl(value) if callable(value) else value for key, value in members.items()
    }
    return wsdcore.Module(name, SimpleNamespace(components=components, **marked))


def fixture_lexicon(path, senses):
    """A store of a few WordNet senses, given in rank order as {key: frequency}."""
    with database.editing(path) as db:
        db.execute("UPDATE model SET wordnet = '3.0'")
        readings = []
        for i, (key, frequency) in enumerate(senses.items(), 1):
            word, _, code = key.partition("%")
            readings.append((word, "nvara"[int(code[0]) - 1]))
            db.execute("INSERT INTO synsets VALUES (?, ?, ?, 'a gloss')", (i, f"{word}.{i}", i))
            row = (
                i,
                word,
                key,
                readings[-1][1],
                word,
                fold(word),
                readings.count(readings[-1]),
                frequency,
                i,
            )
            db.execute("INSERT INTO senses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    return path
