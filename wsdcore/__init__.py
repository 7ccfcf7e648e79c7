"""Word sense disambiguation: `wsdcore.load().tag("The bank raised its rates.")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wsdcore.errors import WsdError
from wsdcore.hookspecs import hookimpl

if TYPE_CHECKING:
    from wsdcore.experiments.ablation import ablate
    from wsdcore.experiments.evaluation import evaluate
    from wsdcore.experiments.scoring import score
    from wsdcore.models import download, load, path
    from wsdcore.modules import Module
    from wsdcore.results import Candidate, Word
    from wsdcore.store.reading import Store
    from wsdcore.tagfiles import tag_files
    from wsdcore.tagger import Tagger
    from wsdcore.targets import Target, Targets
    from wsdcore.training import train
    from wsdcore.tuning import tune

__all__ = [
    "Candidate",
    "Module",
    "Store",
    "Tagger",
    "Target",
    "Targets",
    "Word",
    "WsdError",
    "ablate",
    "download",
    "evaluate",
    "hookimpl",
    "load",
    "path",
    "score",
    "tag_files",
    "train",
    "tune",
]

# Imported on first use, so that `import wsdcore` and `wsd --help` are instant.
_HOMES = {
    "Candidate": "results",
    "Module": "modules",
    "Store": "store.reading",
    "Tagger": "tagger",
    "Target": "targets",
    "Targets": "targets",
    "Word": "results",
    "ablate": "experiments.ablation",
    "download": "models",
    "evaluate": "experiments.evaluation",
    "load": "models",
    "path": "models",
    "score": "experiments.scoring",
    "tag_files": "tagfiles",
    "train": "training",
    "tune": "tuning",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wsdcore' has no attribute {name!r}")
    return getattr(import_module(f"wsdcore.{_HOMES[name]}"), name)
