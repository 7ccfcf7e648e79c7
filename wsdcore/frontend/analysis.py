"""spaCy's pass: tokens and sentences always, and whatever else the modules ask for."""

import threading
from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, DocBin

from wsdcore import data
from wsdcore.document import Document
from wsdcore.frontend.cleaning import clean, clean_token, quieten

# Never the parser's sentences, so that no module's contexts depend on which others run.
_sentences = Sentencizer(punct_chars=[".", "!", "?", "\n"])
_lock = threading.RLock()  # a pipeline's vocabulary and tokenizer cache change as it runs


def analyse(documents: Sequence[Document], components: Collection[str]) -> list[Doc]:
    with _lock:
        nlp = _pipeline(bool(components))
        docs = [_tokenise(nlp, document) for document in documents]
        if components:
            _tag(nlp, docs)
        if "parser" in components:
            parser: Any = nlp.get_pipe("parser")
            docs = list(parser.pipe(docs))
        if "lemmatizer" in components:
            ruler, lemmatizer = nlp.get_pipe("attribute_ruler"), nlp.get_pipe("lemmatizer")
            docs = [lemmatizer(ruler(doc)) for doc in docs]
    for doc in docs:
        doc.tensor = np.zeros((0,), np.float32)  # only spaCy's own components read it
    return docs


def adopt(docs: Sequence[Doc], nlp: Language, components: Collection[str]) -> list[Doc]:
    """Our copies of another pipeline's documents, with all of its analysis that serves."""
    needed = [
        {"tagger": "TAG", "lemmatizer": "LEMMA", "parser": "DEP"}[name] for name in components
    ]
    if not needed or not all(doc.has_annotation(name) for doc in docs for name in needed):
        return analyse([_as_tokenised(doc) for doc in docs], components)
    copies = [doc.copy() for doc in docs]
    if "tagger" in nlp.pipe_names and (tagged := [doc for doc in copies if doc.tensor.size]):
        tagger: Any = nlp.get_pipe("tagger")  # its last layer alone runs, on `doc.tensor`
        for doc, scores in zip(tagged, tagger.model.predict(tagged), strict=True):
            _keep_tag_probabilities(doc, tagger.labels, scores)
    return [doc if doc.has_annotation("SENT_START") else _sentences(doc) for doc in copies]


def _as_tokenised(doc: Doc) -> Document:
    split = doc.has_annotation("SENT_START")
    opens = (doc.to_array("SENT_START") == 1).tolist() if split else _sentences.predict([doc])[0]
    sentences: list[list[tuple[int, int]]] = []
    for token, starts in zip(doc, opens, strict=True):
        if starts or not sentences:
            sentences.append([])
        if not token.is_space:
            sentences[-1].append((token.idx, token.idx + len(token)))
    return Document("", doc.text, sentences=tuple(map(tuple, sentences)))


def spans(doc: Doc) -> np.ndarray:
    """Each token's start and end in the text as it was given."""
    if "spans" in doc.user_data:
        return np.asarray(doc.user_data["spans"])
    return doc.to_array(["IDX", "LENGTH"]).astype(np.int64).reshape(-1, 2).cumsum(axis=1)


def sentence_starts(doc: Doc) -> list[int]:
    return [0, *(np.flatnonzero(doc.to_array("SENT_START")[1:] == 1) + 1).tolist()][: len(doc)]


def tag_probabilities(doc: Doc) -> tuple[Sequence[str], np.ndarray]:
    """The tag set, and each token's distribution over it."""
    if "tags" in doc.user_data:
        return doc.user_data["tags"], doc.user_data["tag_probabilities"]
    tags, chosen = np.unique([token.tag_ for token in doc], return_inverse=True)
    return tags.tolist(), np.eye(len(tags))[chosen]


def _keep_tag_probabilities(doc: Doc, tags: Sequence[str], scores: np.ndarray) -> None:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares = odds / odds.sum(axis=1, keepdims=True)
    # With the negligible ones as zeros, a saved analysis is a tenth of the size.
    doc.user_data["tag_probabilities"] = np.where(shares < 1e-4, 0, shares).astype(np.float16)
    doc.user_data["tags"] = list(tags)


def to_bytes(doc: Doc) -> bytes:
    attributes = ["ORTH", "TAG", "POS", "MORPH", "LEMMA", "HEAD", "DEP", "SENT_START"]
    return DocBin(attributes, store_user_data=True, docs=[doc]).to_bytes()


def from_bytes(saved: bytes) -> Doc:
    with _lock:
        return next(DocBin().from_bytes(saved).get_docs(_pipeline(False).vocab))


@cache
def _pipeline(trained: bool) -> Language:
    nlp = (
        spacy.load(data.spacy_model(), exclude=["ner", "senter"]) if trained else spacy.blank("en")
    )
    # spaCy leaves a word stuck to markup, as in <b>bank</b>, bank[1] or bank;river.
    infixes = [*(nlp.Defaults.infixes or ()), r'[<>\[\]{}()|*";!?]']
    tokenizer: Any = nlp.tokenizer
    tokenizer.infix_finditer = spacy.util.compile_infix_regex(infixes).finditer
    return nlp


def _tokenise(nlp: Language, document: Document) -> Doc:
    if document.sentences is None:
        text, origins = clean(document.text)
        doc = _sentences(nlp.make_doc(text))
        doc.user_data["spans"] = origins[spans(doc)].astype(np.int32)
        return doc
    tokens = list(chain.from_iterable(document.sentences))
    text = quieten(document.text)
    doc = Doc(
        nlp.vocab,
        words=[clean_token(text[start:end]) for start, end in tokens],
        spaces=[text[end : end + 1].isspace() for _, end in tokens],
        sent_starts=[i == 0 for sentence in document.sentences for i in range(len(sentence))],
    )
    doc.user_data["spans"] = np.array(tokens, np.int32).reshape(-1, 2)
    return doc


def _tag(nlp: Language, docs: list[Doc]) -> None:
    """The tagger's own two steps, keeping the scores that it would throw away."""
    if not (docs := [doc for doc in docs if len(doc)]):
        return
    tok2vec: Any = nlp.get_pipe("tok2vec")
    tagger: Any = nlp.get_pipe("tagger")
    scores = tagger.model.predict(list(tok2vec.pipe(docs)))
    tagger.set_annotations(docs, [rows.argmax(axis=1) for rows in scores])
    for doc, rows in zip(docs, scores, strict=True):
        _keep_tag_probabilities(doc, tagger.labels, rows)
