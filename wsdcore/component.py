"""The spaCy component: `nlp.add_pipe("wsd")`, then `token._.sense` and `token._.senses`.

spaCy imports this file for every pipeline it makes, so the rest of wsdcore loads only on use.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc, Token

from wsdcore.document import Document, batches

if TYPE_CHECKING:
    from wsdcore.tagger import Tagger

# One entry in `user_data` for the document, of plain lists, so that DocBin can save it.
KEY = "wsd"


def _senses(token: Token) -> list[dict[str, object]]:
    keys, probabilities = token.doc.user_data.get(KEY, {}).get(str(token.idx), ((), ()))
    return [{"key": key, "p": p} for key, p in zip(keys, probabilities, strict=True)]


def _sense(token: Token) -> object:
    return next((sense["key"] for sense in _senses(token)), None)


def _add_extensions() -> None:
    for name, getter in {"sense": _sense, "senses": _senses}.items():
        if not Token.has_extension(name):
            Token.set_extension(name, getter=getter)


# At import, so that a DocBin read back in another process has its senses without the component.
_add_extensions()


@Language.factory("wsd", default_config={"model": "default"}, assigns=["token._.sense"])
class SenseComponent:
    def __init__(self, nlp: Language, name: str, model: str) -> None:
        self.nlp, self.model = nlp, model

    @cached_property
    def tagger(self) -> "Tagger":
        from wsdcore.models import load

        return load(self.model)

    def __getstate__(self) -> dict[str, object]:
        return {"nlp": self.nlp, "model": self.model}  # another process opens the store itself

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        for batch in self.tagger.each(self._annotate, batches(docs)):
            yield from batch

    def _annotate(self, docs: list[Doc]) -> list[Doc]:
        from wsdcore.frontend import analysis

        ours = analysis.adopt(docs, self.nlp, self.tagger.components)
        tagged = self.tagger.tag_batch([Document("", doc.text) for doc in docs], ours)
        for doc, found in zip(docs, tagged, strict=True):
            senses = doc.user_data[KEY] = {}
            for word, tokens in zip(found.words, found.covered, strict=True):
                columns = word.keys, word.probabilities
                senses.update({str(found.tokens[i][0]): columns for i in tokens})
        return docs
