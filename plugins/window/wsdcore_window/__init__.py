"""The window (Preiss, section 2.2.2): the lemmas within 50 words either side, less a stoplist."""

from itertools import accumulate

from wsdcore import Targets, hookimpl
from wsdcore.targets import lemma

components = ("lemmatizer",)
WIDTH = 50


@hookimpl
def observe_context(targets: Targets) -> list[list[str]]:
    found: list[list[str]] = [[] for _ in targets]
    for doc, indices in targets.docs.items():
        words = [token for token in doc if not (token.is_punct or token.is_space)]
        content = [token.is_alpha and not token.is_stop for token in words]
        lemmas = [lemma(token) for token, kept in zip(words, content, strict=True) if kept]
        # How many words come before each token, and how many lemmas before each word.
        place = [0, *accumulate(not (token.is_punct or token.is_space) for token in doc)]
        before = [0, *accumulate(content)]
        for i in indices:
            start, end = place[targets[i].start], place[targets[i].end]
            left = lemmas[before[max(0, start - WIDTH)] : before[start]]
            found[i] = left + lemmas[before[end] : before[min(len(words), end + WIDTH)]]
    return found
