"""The targets: SemCor, WordNet's examples, and the gloss corpus's definitions.

Words that these leave untagged are targets too, with no labels, for the teacher to judge.
"""

import gzip
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from lxml import etree
from spacy.tokens import Doc

from wsdcore import Target, Targets, data
from wsdcore.document import Document, Mark
from wsdcore.frontend import analysis
from wsdcore.frontend.finder import Finder, tokens
from wsdcore.lexicon import NONE, Sense
from wsdcore.morphology import word_class
from wsdcore.read import markup, semcor

GLOSS_URL = (
    "https://raw.githubusercontent.com/rubenIzquierdo/wsd_corpora/"
    "c31b9b8eb6d6ca726b6868f19123aaf7e5eb1d88/wordnet_gloss_corpus/original_files"
)
GLOSS_SHA256 = {
    "adv.xml.gz": "d033e218a62e49c4ac46528b4125b19a8281186739d24954e019fd22219217a2",
    "verb.xml.gz": "2d76e68bfc19a4e09455afbc2b0ac94418ecee456fad1de8ba1a1df442c5ead0",
}


def from_semcor(finder: Finder) -> Iterator[Targets]:
    """Each document's targets. Where every word is tagged, they are those of running text."""
    for path in sorted(data.corpus("semcor").glob("*/tagfiles/*.xml")):
        source = path.read_text("utf-8")
        [document] = semcor.read(path.name, [source])
        [doc] = analysis.analyse([document], ())
        if path.parts[-3] == "brownv":
            yield Targets(_merged(finder.running(doc), marked(finder, doc, document)))
        else:
            [(_, _, words)] = semcor.contexts(path.name, [source])
            yield Targets(_merged(marked(finder, doc, document), _running(finder, doc, words)))


def from_examples(finder: Finder, wordnet: Any) -> Targets:
    """In a synset's example, the longest target that could be that synset is taken to be."""
    pairs = [(s.name(), text) for s in wordnet.all_synsets() for text in s.examples()]
    docs = analysis.analyse([Document(name, text) for name, text in pairs], ())
    found = []
    for (name, _), doc in zip(pairs, docs, strict=True):
        running = list(finder.running(doc))
        if fitting := [(t, s) for t in running for s in t.senses if s.synset == name]:
            target, sense = max(fitting, key=lambda pair: pair[0].multiword)
            found += _merged(running, [_as(finder, target, sense)])
    return Targets(found)


def from_definitions(finder: Finder) -> Targets:
    documents: list[Document] = []
    for name, sha256 in GLOSS_SHA256.items():
        with gzip.open(data.file(f"gloss-corpus/{name}", f"{GLOSS_URL}/{name}", sha256)) as file:
            documents += map(_definition, etree.parse(file).iter("def"))
    docs = analysis.analyse(documents, ())
    return Targets(
        target
        for doc, document in zip(docs, documents, strict=True)
        for target in _merged(finder.running(doc), marked(finder, doc, document))
    )


def marked(finder: Finder, doc: Doc, document: Document) -> Iterator[Target]:
    return (target for target in finder.marked(doc, document) if target.labels)


def _as(finder: Finder, target: Target, sense: Sense) -> Target:
    """Labelled with `sense`, among the senses of that lemma and part of speech."""
    senses = finder.lexicon.of_lemma(sense.word, sense.pos)
    return replace(target, candidates=finder.lexicon.candidates(senses), labels=(sense,))


def _merged(first: Iterable[Target], preferred: Iterable[Target]) -> list[Target]:
    """One target for each place, in the text's order."""
    found = {(t.start, t.end, t.particle or 0): t for t in (*first, *preferred)}
    return [found[place] for place in sorted(found)]


def _definition(element: Any) -> Document:
    text, marks = markup.Text(), []
    for token in element.iter("wf", "cf"):
        if word := "".join(token.itertext()).strip():
            span, keys = text.add(word), tuple(token.xpath("id/@sk"))
            if keys and token.tag == "wf":
                marks.append(semcor.mark(*span, None, keys))
    return Document(element.get("id"), str(text), tuple(marks))


def _running(finder: Finder, doc: Doc, words: list[semcor.Token]) -> Iterator[Target]:
    ranges = tokens(doc, Document("", "", tuple(Mark(word.start, word.end) for word in words)))
    owners = {
        i: (span, word) for span, word in zip(ranges, words, strict=True) for i in range(*span)
    }
    for target in finder.running(doc):
        if target.start not in owners or target.particle is not None:
            continue
        (start, end), word = owners[target.start]
        labels: tuple[Sense, ...] = ()
        if target.end > end:
            labels = (NONE,)  # a multiword that the annotators did not see as one
        elif (start, end) == (target.start, target.end):
            labels = _labels(target, word)
        elif word.attributes.get("pn") == "person" and not _may_be_proper(target):
            labels = (NONE,)
        if labels:
            yield replace(target, labels=labels)


def _labels(target: Target, word: semcor.Token) -> tuple[Sense, ...]:
    said = word.attributes
    if "pn" in said:  # SemCor does not say which Washington, or whether WordNet has this one
        return () if _may_be_proper(target) else (NONE,)
    if not word.keys:
        return (NONE,) if said.get("cmd") == "ignore" or said.get("ot") == "notag" else ()
    if labels := _among(target, word.keys):
        return labels
    # Its sense is gone from WordNet 3.0, but its lemma and part of speech still teach.
    reading = said["lemma"], word_class(said.get("pos", ""))
    return tuple(sense for sense in target.senses if (sense.word, sense.pos) == reading)


def _among(target: Target, keys: tuple[str, ...]) -> tuple[Sense, ...]:
    return tuple(sense for sense in target.senses if sense.key in keys)


def _may_be_proper(target: Target) -> bool:
    return any(sense.proper for sense in target.senses)
