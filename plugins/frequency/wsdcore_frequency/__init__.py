"""The prior (Preiss, section 2.1.1): P(lemma, part of speech) × P(sense | both).

A sense's frequency is its count plus its inverted rank, so that no two are equal and none is 0.
"""

from collections import defaultdict

import numpy as np

from wsdcore import Store, Target, Targets, hookimpl
from wsdcore.lexicon import NONE, Sense
from wsdcore.morphology import FUNCTION_WORDS
from wsdcore_frequency import multiwords

components = ()
prior = True
knows_none = True
weight = 1.0

# How well a common and a proper sense suit the way that the word is written.
CASE_FIT = {"lower": (1.0, 0.1), "initial": (1.0, 1.0), "capital": (0.1, 1.0)}


@hookimpl
def distribution(targets: Targets, store: Store) -> np.ndarray:
    known = store.cache.setdefault(__name__, {})
    rows = []
    for target in targets:
        kind = (
            multiwords.kind(target) if target.multiword else target.token.lower_ in FUNCTION_WORDS
        )
        key = (target.candidates, target.case, kind)
        if key not in known:
            known[key] = _prior(target, store)
        rows.append(known[key])
    return np.concatenate(rows)


def frequencies(senses: list[Sense], store: Store) -> np.ndarray:
    """f = o + ir, for the senses of one lemma and part of speech. A user's labels have no rank."""
    return np.array(
        [store.frequency(s) + (max(1, len(senses) + 1 - s.rank) if s.rank else 1) for s in senses]
    )


def _prior(target: Target, store: Store) -> np.ndarray:
    readings = defaultdict(list)
    for sense in target.senses:
        if sense != NONE:
            readings[sense.word, sense.pos].append(sense)
    open_question = NONE in target.senses
    shares = []
    for senses in readings.values():
        within = frequencies(senses, store)
        if open_question and target.multiword:
            reading = multiwords.odds(target, senses)
        else:
            reading = 0.5 + sum(map(store.frequency, senses))
        suits = [1.0 if s.own else CASE_FIT[target.case][s.proper] for s in senses]
        shares += list(reading * within / within.sum() * suits)
    if open_question:
        shares.append(
            1.0 if target.multiword or not shares else sum(shares) * _odds_of_none(target)
        )
    return np.array(shares) / sum(shares)


def _odds_of_none(target: Target) -> float:
    if target.token.lower_ in FUNCTION_WORDS:
        return 1.0
    is_a_name = target.case == "capital" and not any(sense.proper for sense in target.senses)
    return 0.5 if is_a_name else 0.05
