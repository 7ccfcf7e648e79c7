"""Heads (Preiss, section 2.2.5): `head1` observes whether the next word heads an NP or a VP."""

from spacy.tokens import Token

from wsdcore import Targets, hookimpl

components = ("tagger", "parser")

# A word in one of these relations is inside another word's phrase.
INSIDE = {"compound", "nmod", "amod", "aux", "auxpass"}


@hookimpl
def observe_context(module: str, targets: Targets) -> list[str]:
    return targets.neighbours(int(module.removeprefix("head")), phrase)


def phrase(token: Token) -> str:
    if token.dep_ in INSIDE:
        return "no head"
    if token.tag_.startswith("NN") or token.tag_ == "PRP":
        return "NP"
    return "VP" if token.tag_.startswith("V") else "no head"
