"""Grammatical relations (Preiss, section 2.2.6): the verb that a noun is an argument of."""

from spacy.tokens import Token

from wsdcore import Targets, hookimpl
from wsdcore.targets import lemma

components = ("lemmatizer", "parser")

# From spaCy's labels. A passive's subject is its verb's object.
RELATIONS = {"nsubj": "subj", "dobj": "dobj", "nsubjpass": "dobj", "dative": "iobj"}


@hookimpl
def observe_context(targets: Targets) -> list[str | None]:
    return [relation(target.token) for target in targets]


def relation(token: Token) -> str | None:
    if not token.tag_.startswith("N"):
        return None
    while token.dep_ == "conj" and token.head.i != token.i:  # "ate apples and pears"
        token = token.head
    if token.dep_ in RELATIONS and token.head.tag_.startswith("V"):
        return f"{lemma(token.head)} {RELATIONS[token.dep_]}"
    return None
