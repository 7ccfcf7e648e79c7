"""SemCor, as NLTK's XML or as the original SGML, whose values have no quotes."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wsdcore.document import Document, Mark
from wsdcore.errors import WsdError
from wsdcore.read.markup import Text
from wsdcore.wordnet import POS_OF_DIGIT

_ELEMENT = re.compile(r"<(wf|punc)\b([^<>]*)>([^<]*)</\1>|<(context)\b([^<>]*)>|</s>", re.I)
_ATTRIBUTE = re.compile(r'(\w+)=(?:"([^"]*)"|(\S+))')
_POSITION = re.compile(r"\((?:a|p|ip)\)")  # an adjective's marker, which is no part of its key


class Token(NamedTuple):
    start: int
    end: int
    attributes: dict[str, str]

    @property
    def keys(self) -> tuple[str, ...]:
        """Its sense keys. A name only stands for `person`, `group` or `location`, and has none."""
        if "pn" in self.attributes or not {"lemma", "lexsn"} <= self.attributes.keys():
            return ()
        codes = _POSITION.sub("", self.attributes["lexsn"]).split(";")
        return tuple(f"{self.attributes['lemma'].lower()}%{code}" for code in codes if code)


def read(name: str, blocks: Iterable[str]) -> Iterator[Document]:
    for title, text, words in contexts(name, blocks):
        marks = [
            mark(word.start, word.end, word.attributes.get("id") or f"{title}.t{number}", keys)
            for number, word in enumerate(words)
            if (keys := word.keys)
        ]
        yield Document(title, text, tuple(marks))


def mark(start: int, end: int, name: str | None, keys: tuple[str, ...]) -> Mark:
    """A mark with the lemma and the part of speech of its first key."""
    lemma, _, code = keys[0].partition("%")
    return Mark(start, end, name, lemma, POS_OF_DIGIT.get(code[:1]), keys)


def contexts(name: str, blocks: Iterable[str]) -> Iterator[tuple[str, str, list[Token]]]:
    """The name, the text and all the words of each <context>, labelled or not."""
    title, text, rest = name, Text(), ""
    words: list[Token] = []
    for block in blocks:
        rest, used = rest + block, 0
        for found in _ELEMENT.finditer(rest):
            used = found.end()
            pairs = _ATTRIBUTE.findall(html.unescape(found[2] or found[5] or ""))
            attributes = {key.lower(): quoted or bare for key, quoted, bare in pairs}
            if found[4]:
                if words:
                    yield title, str(text), words
                title, text, words = attributes.get("filename", name), Text(), []
            elif not found[1]:
                text.end_sentence()
            elif token := html.unescape(found[3]).replace("_'", "'").replace("_", " ").strip():
                words.append(Token(*text.add(token), attributes))
        rest = rest[used:]
    if "<wf" in rest.lower():
        raise WsdError(f"{name} ends inside a <wf> element. Is the file cut short?")
    if words:
        yield title, str(text), words
