"""Observes the nearest verb to the left: one *catches* a bass, but *plays* a bass."""

from wsdcore import hookimpl

components = ("lemmatizer",)


@hookimpl
def observe_context(targets):
    return [previous_verb(target) for target in targets]


def previous_verb(target):
    before = target.doc[max(0, target.start - 6) : target.start]
    verbs = [token.lemma_ for token in before if token.pos_ == "VERB"]
    return verbs[-1] if verbs else None
