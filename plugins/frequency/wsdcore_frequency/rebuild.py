"""`python -m wsdcore_frequency.rebuild` counts multiwords.tsv again from SemCor."""

from collections import Counter
from itertools import groupby

from wsdcore import Store, data, models
from wsdcore.document import Document
from wsdcore.frontend import analysis
from wsdcore.frontend.finder import Finder
from wsdcore.lexicon import Sense
from wsdcore.read import semcor
from wsdcore.wordnet import POS_OF_DIGIT
from wsdcore_frequency import multiwords

RARE = 3  # a kind stands in for entries never seen, so it is counted over the rare ones


def main() -> None:
    finder = Finder(Store(models.lexicon()).lexicon)
    sightings = []
    # Only these two parts of SemCor tag every word.
    for path in sorted(data.corpus("semcor").glob("brown[12]/tagfiles/*.xml")):
        for name, text, words in semcor.contexts(path.name, [path.read_text("utf-8")]):
            [doc] = analysis.analyse([Document(name, text)], ())
            spans, units = analysis.spans(doc), {(word.start, word.end): word for word in words}
            for target in finder.running(doc):
                if target.end - target.start == 1:
                    continue
                unit = units.get((spans[target.start, 0], spans[target.end - 1, 1]))
                for _, group in groupby(target.senses[:-1], lambda s: (s.word, s.pos)):
                    senses = list(group)
                    sightings.append((*multiwords.rows(target, senses), _is(unit, senses)))

    spelt = Counter(entry for entry, _, _ in sightings)
    tagged = Counter(entry for entry, _, is_unit in sightings if is_unit)
    for entry, kind, is_unit in sightings:
        if spelt[entry] <= RARE:
            spelt[kind] += 1
            tagged[kind] += is_unit
    lines = [f"{name}\t{spelt[name]}\t{tagged[name]}\n" for name in sorted(spelt)]
    multiwords.TABLE.write_text("".join(lines), "utf-8", newline="\n")


def _is(unit: semcor.Token | None, senses: list[Sense]) -> bool:
    if unit is None:
        return False
    if "pn" in unit.attributes:
        return any(sense.proper for sense in senses)
    return any(POS_OF_DIGIT.get(key.partition("%")[2][:1]) == senses[0].pos for key in unit.keys)


if __name__ == "__main__":
    main()
