"""The XML of Raganato, Camacho-Collados and Navigli's evaluation framework."""

from collections.abc import Iterable, Iterator

from wsdcore.document import PIECE_CHARACTERS, Document, Mark
from wsdcore.read import markup

POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


def read(name: str, blocks: Iterable[str]) -> Iterator[Document]:
    text, marks, offset = markup.Text(), list[Mark](), 0
    for element in markup.elements(name, blocks, "sentence", "text"):
        ends = element.tag == "text"
        if ends or len(text) > PIECE_CHARACTERS:  # a whole corpus may be one <text>
            title = (element if ends else element.getparent()).get("id", name)
            yield Document(title, str(text), tuple(marks), offset)
            text, marks, offset = markup.Text(), [], 0 if ends else offset + len(text)
        if ends:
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
        yield Document(name, str(text), tuple(marks), offset)
