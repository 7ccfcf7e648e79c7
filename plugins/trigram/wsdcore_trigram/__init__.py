"""PoS trigrams (Preiss, section 2.2.3). The target is first in `trigram-1`, last in `trigram1`."""

from wsdcore import Targets, hookimpl
from wsdcore.targets import tag

components = ("tagger",)


@hookimpl
def observe_context(module: str, targets: Targets) -> list[str]:
    middle = -int(module.removeprefix("trigram"))
    columns = [targets.neighbours(middle + offset, tag) for offset in (-1, 0, 1)]
    return [" ".join(tags) for tags in zip(*columns, strict=True)]
