"""Finding a model by name or path, and building the named ones on first use."""

import hashlib
import os
import tomllib
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wsdcore import atomic, data, progress
from wsdcore.errors import WsdError
from wsdcore.store import database

if TYPE_CHECKING:
    from wsdcore.modules import Module
    from wsdcore.tagger import Tagger

Model = str | os.PathLike[str]
RECIPES: dict[str, Any] = tomllib.loads(Path(__file__).with_name("models.toml").read_text("utf-8"))


def load(model: Model = "default", modules: "Iterable[str | Module] | None" = None) -> "Tagger":
    """A tagger for `default`, `preiss` or a store's path, with all its modules or only some."""
    from wsdcore.store.reading import Store
    from wsdcore.tagger import Tagger

    return Tagger(Store(path(model)), modules)


def path(model: Model = "default") -> Path:
    """Where a model's store is."""
    if not (isinstance(model, str) and model in RECIPES):
        found = Path(model).expanduser()
        database.connect(found).close()
        return found
    # A changed recipe makes a new file, so an upgrade never runs on old weights.
    recipe = hashlib.sha256(repr(RECIPES[model]).encode()).hexdigest()[:8]
    return atomic.ensure(data.home() / "models" / f"{model}-{recipe}.db", partial(_build, model))


def lexicon() -> Path:
    """A store of WordNet and nothing else, which every WordNet model starts from."""

    def build(draft: Path) -> None:
        from wsdcore.store import writing

        data.corpus("wordnet")
        progress.say("Importing WordNet (first use only)")
        with database.drafting(draft, None) as db:
            writing.add_wordnet(db)

    return atomic.ensure(lexicon_path(), build)


def lexicon_path() -> Path:
    return data.home() / "models" / "wordnet.db"


def download(*names: str) -> None:
    """Fetch and build what these models, or else all models and modules, need to run offline."""
    from wsdcore.modules import usable

    for name in ("wordnet", "semcor", "senseval"):
        data.corpus(name)
    data.spacy_model()
    for name in names or RECIPES:
        if name not in RECIPES:
            raise WsdError(f"there is no named model {name}. Choose from: {', '.join(RECIPES)}.")
        for module in load(name).modules:
            module.prepare()
    for module in [] if names else usable():
        module.prepare()


def _build(name: str, draft: Path) -> None:
    from wsdcore.modules import find
    from wsdcore.store import writing

    recipe = RECIPES[name]
    modules = [find(m, package) for package, names in recipe["modules"].items() for m in names]
    for module in modules:
        module.prepare()
    with database.drafting(draft, lexicon()) as db:
        for module in modules:
            writing.add_module(db, module, recipe.get("weights", {}).get(module.name))
        if "corpus" in recipe:
            from wsdcore import read, training

            progress.say(f"Training {name} on {recipe['corpus']} (first use only, a few minutes)")
            training.learn(db, draft, read.labelled([recipe["corpus"]]), modules, tune=True)
