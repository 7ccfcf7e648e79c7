"""Learning a user's own senses.

uv run python tests/benchmarks/own_senses.py grling
uv run python tests/benchmarks/own_senses.py few FOLDER    (a folder of CoarseWSD-20's words)
"""

import csv
import re
import sys
import tempfile
import time
from pathlib import Path

import spacy

import wsdcore
from wsdcore import data, read
from wsdcore_grling.classifier import Classifier


def grling(scratch):
    """The Naive Mix beside naive Bayes on the same features and folds, and the search's time."""
    nlp = spacy.load(data.spacy_model(), exclude=["ner"])
    for word in "interest", "line", "hard", "serve":
        examples = wsdcore.train(word, scratch / word, modules=["grling"], tune=False).examples
        store, module = wsdcore.Store(scratch / word), wsdcore.modules.find("grling")
        right = {"Naive Mix": 0, "naive Bayes": 0}
        for fold in examples.folds(range(len(examples)), 5):
            classifier = Classifier.fitted(examples.unseen(store, fold), "grling", word)
            for name in right:
                best = classifier.posterior(examples.contexts(module, fold)).argmax(axis=1)
                right[name] += sum(
                    classifier.senses[b] in examples.targets[i].labels
                    for i, b in zip(fold, best, strict=True)
                )
                classifier.search = type(classifier.search)([], [])  # leaves naive Bayes alone
        began = time.perf_counter()
        Classifier(store, "grling", word).run_search()
        searched, texts = time.perf_counter() - began, [d.text for _, d in read.labelled([word])]
        began = time.perf_counter()
        list(nlp.pipe(texts))
        scores = ", ".join(f"{name} {100 * n / len(examples):.1f}" for name, n in right.items())
        print(f"{word}: {scores}; search / spaCy {searched / (time.perf_counter() - began):.2f}")


def few(scratch, folder):
    """Train on each sense's first ten examples, and test on about 150 evenly spaced rows."""

    def rows(word, part):
        lines, labels = (
            (word / f"{part}.{kind}.txt").read_text("utf-8").splitlines()
            for kind in ("data", "gold")
        )
        for line, label in zip(lines, labels, strict=True):
            index, text = line.split("\t")
            yield text, word.name, label, list(re.finditer(r"\S+", text))[int(index)].start()

    def table(name, content):
        with (scratch / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("text", "word", "sense", "start"), *content])
        return scratch / name

    scores = []
    for word in sorted(path for path in Path(folder).iterdir() if path.is_dir()):
        train, test = list(rows(word, "train")), list(rows(word, "test"))
        first = [
            r
            for label in sorted({r[2] for r in train})
            for r in [r for r in train if r[2] == label][:10]
        ]
        wsdcore.train(table("train.csv", first), scratch / word.name)
        spaced = test[:: max(1, round(len(test) / 150))]
        scores.append(wsdcore.evaluate(table("test.csv", spaced), scratch / word.name).f1)
        print(f"{word.name}: {scores[-1]:.1f} on {len(spaced)}", flush=True)
    print(f"mean: {sum(scores) / len(scores):.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        globals()[sys.argv[1]](Path(folder), *sys.argv[2:])
