"""Precision, recall and F1. An answer earns the probability that it puts on any right sense."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from wsdcore import models
from wsdcore.errors import WsdError
from wsdcore.read import answers as answer_files
from wsdcore.store.reading import Store
from wsdcore.wordnet import POS_OF_DIGIT, VERSION

RESAMPLES = 1000
_POS_NAMES = {"1": "noun", "2": "verb", "3": "adjective", "4": "adverb", "5": "adjective"}


@dataclass(frozen=True)
class Instance:
    id: str
    right: Collection[str]
    credit: float | None  # None if it was not answered


@dataclass
class Score:
    """Percentages, over `total` instances of which `answered` got an answer."""

    precision: float
    recall: float
    f1: float
    answered: int
    total: int

    @classmethod
    def of(cls, credits: Sequence[float | None]) -> "Score":
        given = [credit for credit in credits if credit is not None]
        earned, n, total = 100 * sum(given), len(given), len(credits)
        return cls(
            earned / max(1, n), earned / max(1, total), 2 * earned / max(1, n + total), n, total
        )


@dataclass
class Report(Score):
    interval: tuple[float, float]  # 95%, of F1, by bootstrap over the instances
    by_set: dict[str, Score]
    by_pos: dict[str, Score]
    baselines: "dict[str, Report]" = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what could not be scored as it was meant


def score(answers: str | os.PathLike[str], key: str | os.PathLike[str]) -> Report:
    """Score a file of answers against a key."""
    gold, given = answer_files.read(Path(key)), answer_files.read(Path(answers))
    if not gold:
        raise WsdError(f"the key {key} is empty. Give the answers first, and then the key.")
    # Some lexical samples number each item's instances from the start.
    grouped = len({(a.group, a.id) for a in gold}) > len({a.id for a in gold})

    def first_lines(lines: list[answer_files.Answer]) -> dict[str, dict[str, float]]:
        return {f"{a.group} {a.id}" if grouped else a.id: a.senses for a in reversed(lines)}

    right, answered = first_lines(gold), first_lines(given)
    strays = sorted(answered.keys() - right.keys())
    if strays and len(strays) == len(answered):
        raise WsdError(
            f"no id in {answers} (such as {strays[0]}) is in {key} (which has {gold[0].id}). "
            "Are they for the same corpus?"
        )
    instances = [
        Instance(i, senses, credit(answered.get(i), senses))
        for i, senses in reversed(right.items())
    ]
    result = report(instances)
    _add_baselines(result, instances)
    result.notes += note(
        strays, "answers are for instances missing from the key, and are not scored"
    )
    result.notes += note(sorted(right.keys() - answered.keys()), "instances have no answer")
    if repeats := len(given) - len(answered):
        result.notes.append(f"{repeats} lines repeat an instance, and only its first line counts")
    return result


def _add_baselines(result: Report, instances: Sequence[Instance]) -> None:
    """The "perfect" baselines of Table 10, which take the lemma and the class from the key."""
    keys = [next((key for key in i.right if "%" in key), None) for i in instances]
    if not any(keys):
        return
    if not models.lexicon_path().exists():  # scoring alone is no reason to fetch WordNet
        result.notes.append("the baselines need WordNet: run `wsd download default`")
        return
    lexicon = Store(models.lexicon_path()).lexicon
    first, chance, foreign = [], [], []
    for instance, key in zip(instances, keys, strict=True):
        lemma, _, code = (key or "").partition("%")
        senses = sorted(lexicon.of_lemma(lemma, POS_OF_DIGIT.get(code[:1])), key=lambda s: s.rank)
        answer = {sense.key: 1 / len(senses) for sense in senses}
        chance.append(replace(instance, credit=credit(answer, instance.right)))
        first.append(
            replace(instance, credit=credit({s.key: 1 for s in senses[:1]}, instance.right))
        )
        foreign += [instance.id] * bool(key and not any(map(lexicon.by_key, instance.right)))
    result.baselines = {"first sense": report(first), "random": report(chance)}
    result.notes += note(
        foreign, f"instances have keys that are not in WordNet {VERSION}, which the baselines use"
    )


def credit(answer: Mapping[str, float] | None, right: Collection[str]) -> float | None:
    return sum(p for key, p in answer.items() if key in right) if answer else None


def report(instances: Sequence[Instance]) -> Report:
    credits = [instance.credit for instance in instances]
    return Report(
        **vars(Score.of(credits)),
        interval=_interval(credits),
        by_set=_grouped(instances, _set_of),
        by_pos=_grouped(instances, _pos_of),
    )


def note(ids: Sequence[str], what: str) -> list[str]:
    shown = ", ".join(ids[:3]) + ", ..." * (len(ids) > 3)
    return [f"{len(ids)} {what} ({shown})"] if ids else []


def _interval(credits: Sequence[float | None]) -> tuple[float, float]:
    # Instances that earned the same are alike, so a resample is a draw of how many of each.
    kinds, sizes = np.unique([-1 if c is None else c for c in credits], return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(credits), sizes / len(credits), RESAMPLES)
    f1 = 200 * (drawn @ kinds.clip(min=0)) / (drawn @ (kinds >= 0) + len(credits))
    low, high = np.percentile(f1, [2.5, 97.5])
    return float(low), float(high)


def _grouped(
    instances: Sequence[Instance], group_of: Callable[[Instance], str | None]
) -> dict[str, Score]:
    groups = defaultdict(list)
    for instance in instances:
        groups[group_of(instance)].append(instance.credit)
    return {name: Score.of(credits) for name, credits in groups.items() if name}


def _set_of(instance: Instance) -> str | None:
    found = re.fullmatch(r"(.+)\.d\d+\.s\d+\.t\d+", instance.id)
    return found[1] if found else None


def _pos_of(instance: Instance) -> str | None:
    digits = (key.partition("%")[2][:1] for key in instance.right)
    return next((_POS_NAMES[digit] for digit in digits if digit in _POS_NAMES), None)
