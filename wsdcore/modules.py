"""Finding modules by entry point, and calling their hooks with every result checked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any

import numpy as np
import pluggy

from wsdcore import hookspecs, lidstone, progress
from wsdcore.errors import WsdError
from wsdcore.store.reading import Store
from wsdcore.targets import Targets

if TYPE_CHECKING:
    from wsdcore.store.counts import Tally

COMPONENTS = frozenset({"tagger", "lemmatizer", "parser"})
SMALLEST = 1e-300  # evidence of 0 must still have a logarithm


class Module:
    """One source of evidence: a name, and an object with hook implementations."""

    def __init__(
        self, name: str, plugin: Any, package: str = "no package", version: str = ""
    ) -> None:
        self.name, self.package, self.version = name, package, version
        # A module that does not say gets every component: slower, but never silently untagged.
        self.components = frozenset(getattr(plugin, "components", COMPONENTS))
        self.prior: bool = getattr(plugin, "prior", False)
        self.knows_none: bool = getattr(plugin, "knows_none", False)
        self.trusted = hasattr(plugin, "weight")
        self.weight: float = getattr(plugin, "weight", 1.0)
        self.parallel: bool = getattr(plugin, "parallel", False)
        self.prepare = getattr(plugin, "prepare", lambda: None)

        # A manager for each module, because pluggy's results do not say who gave them.
        manager = pluggy.PluginManager("wsdcore")
        manager.add_hookspecs(hookspecs)
        with self._blamed("loading"):
            if unknown := self.components - COMPONENTS:
                raise ValueError(
                    f"components must be among {sorted(COMPONENTS)}, not {sorted(unknown)}"
                )
            manager.register(plugin)
            manager.check_pending()
            own = {caller.name for caller in manager.get_hookcallers(plugin) or []}
            if not own & {"observe_context", "distribution"}:
                raise ValueError("it needs observe_context or distribution, marked @hookimpl")
        self.smoothed = "distribution" not in own  # the core's Lidstone smoothing serves it
        self.counts = self.smoothed or "count" in own
        self.fits = "fit" in own
        self._observes = "observe_context" in own
        self._count = manager.hook.count if "count" in own else None
        self._hooks = manager.hook

    def __repr__(self) -> str:
        return f"Module({self.name!r})"

    def observe(self, targets: Targets) -> Sequence[Any]:
        if not self._observes or not len(targets):
            return [None] * len(targets)
        with self._blamed("observe_context"):
            contexts = self._hooks.observe_context(module=self.name, targets=targets)
            contexts = list(contexts) if isinstance(contexts, Iterator) else contexts
            if contexts is None or isinstance(contexts, str) or len(contexts) != len(targets):
                raise ValueError(f"it must return one entry for each of the {len(targets)} targets")
        return contexts

    def count(self, targets: Targets, contexts: Sequence[Any]) -> Tally:
        from wsdcore.store.counts import Tally

        senses = {
            sense for candidates in {t.candidates for t in targets} for sense in candidates.senses
        }
        senses.update(sense for target in targets for sense in target.labels)
        with self._blamed("count"):
            if self._count:
                rows = self._count(module=self.name, targets=targets, contexts=contexts)
            else:
                rows = lidstone.count(targets, contexts)
            return Tally.of(rows, {(sense.word, sense.key): sense.id for sense in senses})

    def fit(self, targets: Targets, contexts: Sequence[Any], store: Store) -> Mapping[str, bytes]:
        with self._blamed("fit"):
            fitted = self._hooks.fit(
                module=self.name, targets=targets, contexts=contexts, store=store
            )
            if not all(isinstance(k, str) and isinstance(v, bytes) for k, v in fitted.items()):
                raise TypeError("it must return a mapping from words to bytes")
        return dict(fitted)

    def evidence(self, targets: Targets, contexts: Sequence[Any], store: Store) -> np.ndarray:
        """Flat: the logarithm of the module's distribution over each target's candidates."""
        if not len(targets):
            return np.zeros(0)
        with self._blamed("distribution"):
            hook = lidstone.distribution if self.smoothed else self._hooks.distribution
            values = _flat(
                hook(module=self.name, targets=targets, contexts=contexts, store=store), targets
            )
        return targets.normalise(np.log(np.maximum(values, SMALLEST)))

    @contextmanager
    def _blamed(self, step: str) -> Iterator[None]:
        try:
            yield
        except WsdError:
            raise
        except Exception as error:
            raise WsdError(
                f"the module {self.name} ({self.package}) failed in {step}: "
                f"{type(error).__name__}: {error}. Fix it, or leave it out with --modules."
            ) from error


def _flat(result: Any, targets: Targets) -> np.ndarray:
    if not (isinstance(result, np.ndarray) and result.ndim == 1):
        rows = [np.asarray(row, float) for row in result]
        if [row.shape for row in rows] != [(size,) for size in targets.sizes.tolist()]:
            raise ValueError(
                "wrong shape: each target needs a row, with a number for each candidate"
            )
        result = np.concatenate(rows)
    if result.shape != targets.sense_ids.shape:
        raise ValueError(
            f"wrong shape: {len(result)} numbers for {len(targets.sense_ids)} candidates"
        )
    if not np.isfinite(result).all():
        raise ValueError("it returned NaN or infinity")
    if (result < 0).any():
        raise ValueError("it returned a negative number")
    return np.asarray(result, float)


@cache
def installed() -> dict[str, list[EntryPoint]]:
    """Each module name, with every entry point that claims it. Nothing is imported."""
    found: dict[str, list[EntryPoint]] = {}
    for point in sorted(entry_points(group="wsdcore"), key=lambda p: (p.name, package_of(p))):
        found.setdefault(point.name, []).append(point)
    return found


def package_of(point: EntryPoint) -> str:
    return point.dist.name if point.dist else point.module


@cache
def find(name: str, package: str | None = None) -> Module:
    """The installed module of this name. `package` is where a model says that it came from."""
    points = installed().get(name)
    if not points and package:
        raise WsdError(
            f"the module {name} is not installed. Install the package {package}, "
            "or choose other modules with --modules, or another model with --model."
        )
    if not points:
        raise WsdError(f"there is no module {name}. Installed: {', '.join(installed()) or 'none'}.")
    if len(points) > 1:
        packages = " and ".join(map(package_of, points))
        raise WsdError(f"the packages {packages} each provide the module {name}. Uninstall one.")
    point = points[0]
    try:
        plugin = point.load()
    except Exception as error:
        raise WsdError(
            f"the module {name} in the package {package_of(point)} failed to import "
            f"({type(error).__name__}: {error}). Repair or uninstall that package."
        ) from error
    return Module(name, plugin, package_of(point), point.dist.version if point.dist else "")


def usable() -> list[Module]:
    """Every installed module that loads. The others are reported and left out."""
    found = []
    for name in installed():
        try:
            found.append(find(name))
        except WsdError as error:
            progress.say(f"Left out: {error}")
    return found


def resolve(wanted: Iterable[str | Module], store: Store | None = None) -> list[Module]:
    """Modules from their names, each once and in a fixed order."""
    packages = {name: s.package for name, s in store.settings.items()} if store else {}
    names = wanted.split(",") if isinstance(wanted, str) else wanted
    found = [
        m if isinstance(m, Module) else find(m.strip(), packages.get(m.strip())) for m in names
    ]
    return sorted({module.name: module for module in found}.values(), key=lambda m: m.name)


def components_of(modules: Iterable[Module]) -> frozenset[str]:
    return frozenset().union(*(module.components for module in modules))
