"""The whole plugin contract. A hook may leave out any argument that it does not need."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from wsdcore.store.reading import Store
    from wsdcore.targets import Targets

hookspec = pluggy.HookspecMarker("wsdcore")
hookimpl = pluggy.HookimplMarker("wsdcore")


@hookspec(firstresult=True)
def observe_context(module: str, targets: Targets) -> Sequence[Any] | None:
    """One entry for each target: for a count module, a string, a list of strings or None."""


@hookspec(firstresult=True)
def count(
    module: str, targets: Targets, contexts: Sequence[Any]
) -> Iterable[tuple[str, str, str, int]] | None:
    """Rows of (word, sense key, context, n) for labelled targets. Rows add up."""


@hookspec(firstresult=True)
def distribution(module: str, targets: Targets, contexts: Sequence[Any], store: Store) -> Any:
    """For each target, a number from 0 up for each candidate. Only their ratios matter.

    Either one row a target or one flat array. Leave the prior out, unless this is the prior.
    """


@hookspec(firstresult=True)
def fit(
    module: str, targets: Targets, contexts: Sequence[Any], store: Store
) -> Mapping[str, bytes] | None:
    """Learn from all the labelled targets at once. `store.fitted` gives each word's bytes back."""
