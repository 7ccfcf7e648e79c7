"""Keys and answer files: Raganato's `id key...`, and Senseval's `text id key/weight... !! note`."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from wsdcore.errors import WsdError
from wsdcore.read import streams

_WEIGHTED = re.compile(r"(.+)/((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2}\d?)?)", re.A)


@dataclass(frozen=True)
class Answer:
    group: str | None  # Senseval's text or lexical item
    id: str
    senses: dict[str, float]  # summing to one


def read(path: Path) -> list[Answer]:
    lines = enumerate(streams.lines(str(path), streams.read(path)), 1)
    rows = [(number, fields) for number, line in lines if (fields := line.split("!!")[0].split())]
    grouped = _is_senseval([fields for _, fields in rows])
    answers = []
    for number, fields in rows:
        if fields[0].startswith(("<", "{")) or (grouped and len(fields) < 2):
            raise WsdError(
                f"{path}, line {number} is not an answer. A line is `id key...` or "
                "`text id key...`, as `wsd tag --format key` or `--format senseval` writes it."
            )
        group = fields.pop(0) if grouped else None
        answers.append(Answer(group, fields[0], _senses(fields[1:])))
    return answers


def _is_senseval(rows: list[list[str]]) -> bool:
    """There the second field is an id, which is no sense key and is what tells the lines apart."""
    rows = [fields for fields in rows if len(fields) > 1]
    if 2 * sum("%" in fields[1] for fields in rows) >= len(rows):
        return False
    firsts, seconds = ({fields[i] for fields in rows} for i in (0, 1))
    return len(seconds) >= len(firsts) and 2 * sum(len(fields) > 2 for fields in rows) > len(rows)


def _senses(tags: list[str]) -> dict[str, float]:
    weighted = [_WEIGHTED.fullmatch(tag) for tag in tags]
    weights: dict[str, float] = Counter()  # type: ignore[assignment]
    for tag, found in zip(tags, weighted, strict=True):
        if found and all(weighted):
            weights[found[1]] += min(float(found[2]), 1e100)
        else:  # the rules say that one missing weight voids them all
            weights[found[1] if found else tag] = 1
    total = sum(weights.values())
    return {key: weight / total if total else 1 / len(weights) for key, weight in weights.items()}
