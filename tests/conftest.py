"""Fixtures. Tests use the real WSD_HOME, so the first run fetches and builds what is missing."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import wsdcore
from helpers import BANK_ROWS, write_table

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("WSD_SHARED") or Path(__file__).parents[2] / "shared")
    if not (folder / "data").is_dir():
        pytest.skip("the evaluation data is not at ../shared or WSD_SHARED")
    return folder


@pytest.fixture(scope="session")
def default():
    return wsdcore.load("default")


@pytest.fixture(scope="session")
def preiss():
    return wsdcore.load("preiss")


@pytest.fixture
def labels(tmp_path):
    return write_table(tmp_path / "labels.csv", BANK_ROWS)


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A store of the user's own senses, with count modules alone. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("small")
    table = write_table(folder / "labels.csv", BANK_ROWS)
    wsdcore.train(table, folder / "small.db", modules=["frequency", "window", "pos-1"])
    return folder / "small.db"
