"""First use, against a server on loopback."""

import hashlib
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import nltk
import pytest

from wsdcore import WsdError, data


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The folder that stands in for the makers' sites, on a machine that has nothing yet."""
    (folder := tmp_path / "served").mkdir()
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(data, "NLTK_URL", url)
        monkeypatch.setattr(data, "SPACY_URL", f"{url}/model.zip")
        monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "nltk")])
        monkeypatch.setattr(data.importlib.util, "find_spec", lambda name: None)
        monkeypatch.setenv("WSD_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("PATH", "")
        yield folder
        server.shutdown()


@pytest.fixture
def archive(served, tmp_path):
    (tmp_path / "source" / "semcor").mkdir(parents=True)
    (tmp_path / "source" / "semcor" / "README").write_text("hello")
    shutil.make_archive(served / "semcor", "zip", tmp_path / "source")
    return served / "semcor.zip"


def test_two_first_uses_at_once_after_an_interrupted_one(archive, tmp_path, monkeypatch):
    monkeypatch.setitem(
        data.NLTK_SHA256, "semcor", hashlib.sha256(archive.read_bytes()).hexdigest()
    )
    (debris := tmp_path / "home" / "nltk_data" / "corpora" / ".semcor.partial").mkdir(parents=True)
    (debris / "half").touch()
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(data.corpus, ["semcor"] * 2)
    assert first == second and [path.name for path in first.iterdir()] == ["README"]


def test_a_wrong_checksum_keeps_nothing(archive, tmp_path):
    with pytest.raises(WsdError, match="checksum"):
        data.corpus("semcor")
    assert not list((tmp_path / "home").rglob("semcor"))


def test_a_copy_on_nltks_path_is_used(archive, tmp_path):
    (tmp_path / "nltk" / "corpora").mkdir(parents=True)
    archive.rename(tmp_path / "nltk" / "corpora" / "semcor.zip")
    assert (data.corpus("semcor") / "README").read_text() == "hello"


def test_with_no_source_the_error_says_what_to_put_where(served, tmp_path):
    with pytest.raises(WsdError, match="Unzip .*wordnet.zip into .*corpora"):
        data.corpus("wordnet")


@pytest.fixture
def real_model():
    return data.spacy_model()


def test_spacys_model_is_held_to_its_file_hashes(real_model, served, tmp_path):
    shutil.copytree(real_model, copy := tmp_path / "wheel" / "en_core_web_sm" / data.SPACY)
    shutil.make_archive(served / "model", "zip", tmp_path / "wheel")
    shutil.rmtree(data.spacy_model())
    shutil.rmtree(copy / "vocab")
    shutil.make_archive(served / "model", "zip", tmp_path / "wheel")
    with pytest.raises(WsdError, match="checksum"):
        data.spacy_model()


def test_the_encoder_refuses_another_base_model(tmp_path, monkeypatch):
    from wsdcore_encoder import base

    (tmp_path / "tokenizer.json").write_text("{}")
    monkeypatch.setenv("WSD_ENCODER_BASE", str(tmp_path))
    with pytest.raises(WsdError, match="is not the tokenizer.json"):
        base.file("tokenizer.json")


def test_without_the_hub_the_error_gives_both_ways_on(tmp_path, default):
    from helpers import spawn

    shutil.copy(default.store.path, tmp_path / "x.db")
    offline = {
        "WSD_HOME": tmp_path,
        "HF_HOME": tmp_path,
        "HF_HUB_CACHE": tmp_path,
        "HF_HUB_OFFLINE": 1,
        "WSD_ENCODER_BASE": "",
    }
    stderr = spawn(
        "tag", "--text", "A dog.", "--model", tmp_path / "x.db", env=offline, status=1
    ).stderr
    assert "WSD_ENCODER_BASE" in stderr and "--model preiss" in stderr
