"""PoS context (Preiss, section 2.2.1): `pos-1` observes the tag of the word to the left."""

from wsdcore import Targets, hookimpl
from wsdcore.targets import tag

components = ("tagger",)


@hookimpl
def observe_context(module: str, targets: Targets) -> list[str]:
    return targets.neighbours(int(module.removeprefix("pos")), tag)
