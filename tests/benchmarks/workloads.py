"""What speed.py runs, each in a process of its own."""

import sys
import time
from collections import deque
from pathlib import Path

import spacy

import wsdcore
from wsdcore import data, document, read


def timed(results, texts):
    began = time.perf_counter()
    deque(results, 0)
    print("timed", time.perf_counter() - began, sum(len(text.split()) for text in texts))


def pieces(path):
    return [piece.text for piece in document.split("", [Path(path).read_text("utf-8")])]


def split(path):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    return [" ".join(s.text.split()) for doc in nlp.pipe(pieces(path)) for s in doc.sents]


def bert(path):
    """The model's passes alone: no loading, tokenising or senses."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    name, texts = "google-bert/bert-base-uncased", split(path)[::10]
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    ids = sorted(tokenizer(texts, truncation=True)["input_ids"], key=len)
    batches = [
        tokenizer.pad({"input_ids": ids[i : i + 16]}, return_tensors="pt")
        for i in range(0, len(ids), 16)
    ]
    with torch.inference_mode():
        model(**batches[0])
        timed((model(**batch) for batch in batches), texts)


def pipe(path):
    timed(wsdcore.load().pipe(texts := pieces(path)), texts)


def sentences(path):
    timed(wsdcore.load().pipe(texts := (split(path) * 2)[:10_000]), texts)


def component(path):
    nlp = spacy.blank("en")
    nlp.add_pipe("wsd")
    timed(nlp.pipe(texts := pieces(path)), texts)


def lesk(path):
    from nltk.wsd import lesk

    from wsdcore import wordnet

    reader, texts = wordnet.reader(), split(path)[::10]
    pairs = ((words, word) for words in map(str.split, texts) for word in words)
    timed((lesk(words, word, synsets=reader.synsets(word)) for words, word in pairs), texts)


def spacy_pass(texts):
    return spacy.load(data.spacy_model(), exclude=["ner"]).pipe(texts, batch_size=4)


def spacy_text(path):
    timed(spacy_pass(texts := pieces(path)), texts)


def spacy_corpus(name):
    deque(spacy_pass(piece.text for _, piece in read.labelled([name])), 0)


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2])
