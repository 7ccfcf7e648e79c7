"""Lemma co-occurrence (Preiss, section 2.2.4): `lemma1` observes the lemma of the next word."""

from wsdcore import Targets, hookimpl
from wsdcore.targets import lemma

components = ("lemmatizer",)


@hookimpl
def observe_context(module: str, targets: Targets) -> list[str]:
    return targets.neighbours(int(module.removeprefix("lemma")), lemma)
