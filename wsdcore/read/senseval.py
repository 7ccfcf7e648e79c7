"""Senseval's XML: the all-words task, and lexical samples from the organisers or from NLTK."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from typing import Any

from wsdcore.document import Document, Mark
from wsdcore.errors import WsdError
from wsdcore.read import markup

Span = tuple[int, int]
_TRACE = re.compile(r"\*\S*|0")  # the Treebank's marks for words that are not there
_ITEM = re.compile(r"(.+?)(?:[.-]([nvar]))?")


def all_words(name: str, blocks: Iterable[str]) -> Iterator[Document]:
    for element in markup.elements(name, blocks, "text"):
        text, heads, satellites = _content(name, element, tokenised=True)
        marks = [
            Mark(*span, markup.required(name, head, "id"), satellites=_parts(head, satellites))
            for head, span in heads
        ]
        yield Document(element.get("id", name), text, tuple(marks))


def lexical_sample(name: str, blocks: Iterable[str]) -> Iterator[Document]:
    for instance in markup.elements(name, blocks, "instance"):
        item = _ITEM.fullmatch(markup.required(name, instance.getparent(), "item"))
        context = instance.find("context")
        if item is None or context is None or context.find("head") is None:
            raise WsdError(
                f"{name}, line {instance.sourceline}: an <instance> needs a <context> "
                "with its word inside <head>."
            )
        text, heads, satellites = _content(name, context, tokenised=context.find("wf") is not None)
        head, span = heads[0]
        senses = tuple(markup.required(name, a, "senseid") for a in instance.iter("answer"))
        mark_id = markup.required(name, instance, "id")
        mark = Mark(*span, mark_id, item[1], item[2], senses, _parts(head, satellites))
        yield Document(item[1], text, (mark,), kind="lexical sample")


def _content(
    name: str, element: Any, tokenised: bool
) -> tuple[str, list[tuple[Any, Span]], dict[str, Span]]:
    text, heads, satellites = markup.Text(), [], {}
    for run, child in markup.runs(element):
        if child is not None and child.tag in ("head", "sat"):
            span = (text.add if tokenised else text.append)(markup.word_of(name, child, run))
            if not tokenised and (child.tail or "")[:1].isalnum():
                text.append(" ")  # the organisers' files lose this space
            if child.tag == "head":
                heads.append((child, span))
            else:
                satellites[child.get("id", "")] = span
        elif tokenised:
            for token in filterfalse(_TRACE.fullmatch, run.split()):
                text.add(token)
        else:
            text.append(run)
    return str(text), heads, satellites


def _parts(head: Any, satellites: dict[str, Span]) -> tuple[Span, ...]:
    return tuple(satellites[name] for name in head.get("sats", "").split() if name in satellites)
