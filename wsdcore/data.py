"""Third-party data: found on this machine or fetched on first use, and kept under WSD_HOME."""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import platformdirs

from wsdcore import atomic, progress
from wsdcore.errors import WsdError

NLTK_URL = (
    "https://raw.githubusercontent.com/nltk/nltk_data/"
    "550b6625bcef1f2abff2ff770a5a0d272c9c6b2a/packages/corpora"
)
NLTK_SHA256 = {
    "wordnet": "cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59",
    "semcor": "126fa2e829ab63edd5b3fd9de45ef1d60d6880e01e25abc55b5ac7918a824655",
    "senseval": "fbcb658b562969e47a19a45e04c452d874755d157db936d815ca391ca88bfdea",
}
SPACY = "en_core_web_sm-3.8.0"
SPACY_URL = (
    f"https://github.com/explosion/spacy-models/releases/download/{SPACY}/{SPACY}-py3-none-any.whl"
)
SPACY_SHA256 = "c4c88da5bc68b7dd856821ea547734f38bfb61a188de3b96e506f046f83e8a3c"
# One conda package holds every NLTK corpus and is slow to unpack, so all that we use are kept.
CONDA_CORPORA = (*NLTK_SHA256, "reuters", "gutenberg")


class Unreachable(WsdError):
    """A download failed, and another source may have the file."""


def home() -> Path:
    return Path(os.environ.get("WSD_HOME") or platformdirs.user_data_dir("wsdcore")).expanduser()


def corpus(name: str) -> Path:
    """The folder of one of NLTK's corpora."""
    path = home() / "nltk_data" / "corpora" / name
    if path.exists():
        return path
    import nltk

    # A copy of our own makes WSD_HOME complete by itself.
    for folder in map(Path, nltk.data.path):
        for found in (folder / "corpora" / name, folder / "corpora" / f"{name}.zip"):
            if found.exists():
                return atomic.ensure(path, partial(_copy, found, name))
    url = f"{NLTK_URL}/{name}.zip"

    def from_makers(draft: Path) -> None:
        if name not in NLTK_SHA256:
            raise Unreachable(f"{name} has no pinned checksum")
        with tempfile.TemporaryDirectory() as folder:
            _copy(_download(url, NLTK_SHA256[name], Path(folder) / "corpus.zip"), name, draft)

    copies = {f"nltk_data/corpora/{other}": path.with_name(other) for other in CONDA_CORPORA}
    return _fetch(path, from_makers, "nltk_data", copies, f"Unzip {url} into {path.parent}")


def spacy_model() -> Path:
    """The folder of spaCy's English pipeline."""
    path = home() / "spacy" / SPACY
    if path.exists():
        return path
    installed = importlib.util.find_spec("en_core_web_sm")
    if installed and installed.origin and (found := Path(installed.origin).parent / SPACY).exists():
        return atomic.ensure(path, partial(_copy, found, SPACY))

    def from_makers(draft: Path) -> None:
        with tempfile.TemporaryDirectory() as folder:
            wheel = _download(SPACY_URL, None, Path(folder) / "model.zip")
            _copy(wheel, f"en_core_web_sm/{SPACY}", draft)
        if _pipeline_digest(draft) != SPACY_SHA256:
            raise WsdError(f"the files in {SPACY_URL} fail their checksum. Try again later.")

    copies = {f"en_core_web_sm/{SPACY}": path}
    by_hand = f"Unzip {SPACY_URL} and put its folder {SPACY} in {path.parent}"
    return _fetch(path, from_makers, "spacy-model-en_core_web_sm=3.8.0", copies, by_hand)


def file(name: str, url: str, sha256: str) -> Path:
    """One pinned file: from the folder that WSD_DATA names, else downloaded."""
    if (folder := os.environ.get("WSD_DATA")) and (Path(folder) / name).exists():
        return Path(folder) / name
    path = home() / "data" / name
    try:
        return atomic.ensure(path, partial(_download, url, sha256))
    except Unreachable as error:
        raise WsdError(
            f"{error}. Save it as {path}, or set WSD_DATA to a folder that holds {name}."
        ) from None


def _fetch(
    path: Path,
    from_makers: Callable[[Path], None],
    package: str,
    copies: dict[str, Path],
    by_hand: str,
) -> Path:
    try:
        return atomic.ensure(path, from_makers)
    except Unreachable as error:
        failure = str(error)
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if tool is None:
        raise WsdError(f"{failure}, and there is no micromamba, mamba or conda. {by_hand}.")
    with atomic.scratch(home() / "conda") as work:
        if path.exists():
            return path
        progress.say(f"Taking {package} from conda-forge instead, which can take two minutes")
        command = [tool, "create", "--yes", "--quiet", "--no-deps", "--prefix", str(work / "env")]
        command += ["--override-channels", "--channel", "conda-forge", package]
        # With its own cache and root, the tool leaves none of the 3.6 GB behind.
        private = {"CONDA_PKGS_DIRS": str(work / "pkgs"), "MAMBA_ROOT_PREFIX": str(work)}
        done = subprocess.run(
            command, env=os.environ | private, stdin=subprocess.DEVNULL, capture_output=True
        )
        for pattern, destination in copies.items():
            if done.returncode == 0 and (found := next((work / "env").rglob(pattern), None)):
                atomic.ensure(destination, partial(_copy, found, pattern))
    if not path.exists():
        reason = done.stderr.decode(errors="replace").strip()[-300:]
        raise WsdError(f"{failure}, and conda-forge did not give it either ({reason}). {by_hand}.")
    return path


def _download(url: str, sha256: str | None, path: Path) -> Path:
    import pooch

    progress.say(f"Fetching {url}")
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, sha256, path.name, path.parent, progressbar=True)
    except ValueError:
        raise WsdError(f"{url} fails its checksum, so it was not kept. Try again later.") from None
    except OSError as error:  # requests' errors are among these
        raise Unreachable(f"cannot fetch {url} ({type(error).__name__})") from None
    return path


def _copy(source: Path, member: str, destination: Path) -> None:
    """Copy a folder, or the folder `member` of a zip file."""
    if source.is_dir():
        # Without the permissions: NLTK refuses files that other accounts can write.
        for found in source.rglob("*"):
            if found.is_file():
                copy = destination / found.relative_to(source)
                copy.parent.mkdir(0o755, parents=True, exist_ok=True)
                copy.touch(0o644)
                shutil.copyfile(found, copy)
        return
    with tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(source) as archive:
                archive.extractall(folder)
        except zipfile.BadZipFile:
            raise WsdError(f"{source} is not a whole zip file. Delete it and try again.") from None
        _copy(Path(folder) / member, member, destination)


def _pipeline_digest(folder: Path) -> str:
    """A checksum of the files that spaCy runs, however they were packaged."""
    names = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    digest = hashlib.sha256()
    for name in sorted(names):
        if "/" in name or name in ("config.cfg", "tokenizer"):
            digest.update(name.encode() + (folder / name).read_bytes())
    return digest.hexdigest()
