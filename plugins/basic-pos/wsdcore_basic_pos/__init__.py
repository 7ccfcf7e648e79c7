"""Basic part of speech (Preiss, section 2.1.2), from the tagger's whole distribution.

Every sense gets all the probability of its part of speech, and `none` that of the other tags.
"""

from functools import lru_cache

import numpy as np
from spacy.tokens import Doc

from wsdcore import Targets, hookimpl
from wsdcore.frontend.analysis import tag_probabilities
from wsdcore.lexicon import Candidates
from wsdcore.morphology import word_class

components = ("tagger",)
prior = True
knows_none = True
weight = 1.0

CLASSES = ("n", "v", "a", "r", None)
NOUN, VERB, OTHER, ANY = 0, 1, 4, 5
SMOOTHING = 1e-4  # so that a wrong best tag stays recoverable
# The forms of be, have and do, and the tags of the verbs that they are auxiliaries to.
AUXILIARIES = {
    **dict.fromkeys(["be", "am", "is", "are", "was", "were", "been", "being"], ("VBN", "VBG")),
    **dict.fromkeys(["'s", "'re", "'m"], ("VBN", "VBG")),
    **dict.fromkeys(["have", "has", "had", "having", "'ve"], ("VBN", "TO")),
    **dict.fromkeys(["do", "does", "did"], ("VB",)),
}


@hookimpl
def observe_context(targets: Targets) -> np.ndarray:
    """Each target's probability of being a noun, verb, adjective, adverb or other (Table 3)."""
    found = np.zeros((len(targets), len(CLASSES)))
    for doc, indices in targets.docs.items():
        classes = _classes(doc)
        found[indices] = classes[[targets[i].start for i in indices]]
        for i in (i for i in indices if targets[i].multiword):
            # Its words' tags can rule out a noun or a verb, but "of course" has no adverb in it.
            found[i, NOUN] = classes[targets[i].start : targets[i].end, NOUN].max()
            found[i, VERB + 1 :] = 1
    return found


@hookimpl
def distribution(targets: Targets, contexts: np.ndarray) -> np.ndarray:
    smoothed = np.column_stack([np.asarray(contexts) + SMOOTHING, np.ones(len(targets))])
    columns = np.concatenate([_columns(target.candidates) for target in targets])
    return smoothed[targets.spread(np.arange(len(targets))), columns]


def _classes(doc: Doc) -> np.ndarray:
    tags, probabilities = tag_probabilities(doc)
    membership = np.array([[word_class(tag) == name for name in CLASSES] for tag in tags], float)
    membership[[tag.startswith("NNP") for tag in tags], OTHER] = 1  # a name may not be in WordNet
    classes = probabilities @ membership
    for token in doc:
        if token.lower_ in AUXILIARIES:
            ahead = (t.tag_ for t in doc[token.i + 1 : token.i + 4] if t.tag_ not in ("RB", "PRP"))
            if next(ahead, "") in AUXILIARIES[token.lower_]:
                classes[token.i, [OTHER, VERB]] = classes[token.i, [OTHER, VERB]].sum(), 0
    return classes


@lru_cache(50_000)
def _columns(candidates: Candidates) -> np.ndarray:
    return np.array([ANY if sense.own else CLASSES.index(sense.pos) for sense in candidates.senses])
