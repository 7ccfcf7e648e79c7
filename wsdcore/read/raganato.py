"""The XML of Raganato, Camacho-Collados and Navigli's evaluation framework."""

from collections.abc import Iterable, Iterator

from wsdcore.document import Document, Mark
from wsdcore.read import markup

POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


def read(name: str, blocks: Iterable[str]) -> Iterator[Document]:
    text, marks = markup.Text(), list[Mark]()
    for element in markup.elements(name, blocks, "sentence", "text"):
        if element.tag == "text":
            yield Document(element.get("id", name), str(text), tuple(marks))
            text, marks = markup.Text(), []
            continue
        for token, child in markup.runs(element):
            if child is not None and child.tag == "instance":
                span = text.add(markup.word_of(name, child, token).replace("_", " "))
                pos = POS.get(child.get("pos", "").upper())
                marks.append(
                    Mark(*span, markup.required(name, child, "id"), child.get("lemma"), pos)
                )
            elif token.strip():
                text.add(token.strip())
        text.end_sentence()
    if marks:
        yield Document(name, str(text), tuple(marks))
