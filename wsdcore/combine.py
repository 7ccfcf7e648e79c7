"""The one place where the modules' evidence meets: Bayes' rule in log space (Preiss, section 4)."""

from collections.abc import Mapping

import numpy as np

from wsdcore.modules import Module
from wsdcore.targets import Targets


def combine(
    targets: Targets, evidence: Mapping[Module, np.ndarray], weights: Mapping[Module, float]
) -> np.ndarray:
    """Flat log P(sense): the normalised sum of weight × log-evidence.

    Only the modules that know about `none` decide its share. All of them divide the rest.
    """
    total, judged = np.zeros((2, len(targets.sense_ids)))
    for module in sorted(evidence, key=lambda module: module.name):  # so that rounding is stable
        total += weights[module] * evidence[module]
        if module.knows_none:
            judged += weights[module] * evidence[module]
    none = (targets.sense_ids == 0) & targets.spread(targets.sizes > 1)
    if not none.any():
        return targets.normalise(total)
    judged = targets.normalise(judged)
    rest = np.logaddexp.reduceat(np.where(none, -np.inf, judged), targets.firsts)
    senses = targets.normalise(np.where(none, -np.inf, total)) + targets.spread(rest)
    return np.where(none, judged, senses)
