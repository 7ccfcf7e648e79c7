"""What the corpus readers share: safe XML, and text rebuilt from tokens."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree

from wsdcore.errors import WsdError

_QUOTES = {"``": '"', "''": '"', "`": "'", "-LRB-": "(", "-RRB-": ")"}
_CLINGS_LEFT = re.compile(r"[.,;:!?)\]%]|''|-RRB-|'(?:s|re|ve|ll|d|m|t)?|n't", re.I)
_CLINGS_RIGHT = frozenset(["``", "`", "(", "[", "$", "-LRB-"])
_BNC_ENTITIES = {"&bquo;": '"', "&equo;": '"', "&rehy;": "-"}


class Text:
    """Tokens joined as a writer would have typed them, since that is what the tagger knows."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._clings = True

    def add(self, token: str) -> tuple[int, int]:
        """Append a token, and return where it went."""
        gap = "" if self._clings or _CLINGS_LEFT.fullmatch(token) else " "
        self._clings = token in _CLINGS_RIGHT
        return self.append(gap)[1], self.append(_QUOTES.get(token, token))[1]

    def append(self, text: str) -> tuple[int, int]:
        """Append text exactly as it is."""
        self._parts.append(text)
        self._length += len(text)
        return self._length - len(text), self._length

    def end_sentence(self) -> None:
        """Part a heading, or anything else with no full stop, from what follows."""
        if self._parts and self._parts[-1] not in ".!?\"')\n\n":
            self.append("\n\n")
            self._clings = True

    def __len__(self) -> int:
        return self._length

    def __str__(self) -> str:
        return "".join(self._parts)


def elements(name: str, blocks: Iterable[str], *tags: str) -> Iterator[Any]:
    """Each complete element with one of these tags, freed once it has been used."""
    parser = etree.XMLPullParser(
        tag=tags,
        encoding="utf-8",  # it is already decoded, whatever its declaration says
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for number, block in enumerate(blocks):
            if "<!ENTITY" in block:
                raise WsdError(f"{name} declares XML entities, which are refused. Write them out.")
            parser.feed((block if number else block.lstrip()).encode())
            for _, element in parser.read_events():
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        parser.close()
    except etree.XMLSyntaxError as error:
        raise WsdError(f"{name} is not well-formed XML: {error.msg}. Correct it there.") from None


def runs(element: Any) -> Iterator[tuple[str, Any]]:
    """The text inside an element, in order: (text, the child that holds it, or None)."""
    yield element.text or "", None
    for child in element:
        if child.tag is etree.Entity:
            yield _BNC_ENTITIES.get(child.text) or html.unescape(child.text), None
        else:
            yield "".join(text for text, _ in runs(child)), child
        yield child.tail or "", None


def required(name: str, element: Any, attribute: str) -> str:
    if not (value := element.get(attribute)):
        place = f"{name}, line {element.sourceline}"
        raise WsdError(f"{place}: <{element.tag}> has no {attribute}. Give it one.")
    return str(value)


def word_of(name: str, element: Any, text: str) -> str:
    if not text.strip():
        place = f"{name}, line {element.sourceline}"
        raise WsdError(f"{place}: <{element.tag}> is empty. Put its word inside it.")
    return text.strip()
