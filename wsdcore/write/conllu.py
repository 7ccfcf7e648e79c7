"""CoNLL-U, with the senses in MISC. Every token of a multiword carries them."""

import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import quote

from wsdcore.lexicon import Lexicon
from wsdcore.read.conllu import is_word
from wsdcore.results import Tagged, Word
from wsdcore.write.lines import printable

UPOS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}
_OURS = ("Sense=", "SenseP=", "Synset=")


def render(tagged: Tagged, lexicon: Lexicon) -> str:
    words = {i: w for w, tokens in zip(tagged.words, tagged.covered, strict=True) for i in tokens}
    if tagged.document.sentences is not None:
        sentences, tokens = tagged.document.source, iter(range(len(tagged.tokens)))
    else:
        text = tagged.document.text
        shown = [
            i for i, (start, end) in enumerate(tagged.tokens) if printable(text[start:end]).strip()
        ]
        sentences, tokens = _sentences(tagged, set(shown), words), iter(shown)
    return "".join(
        "".join(
            f"{_with(line, words.get(next(tokens))) if is_word(line) else line}\n" for line in lines
        )
        + "\n"
        for lines in sentences
    )


def _sentences(tagged: Tagged, shown: set[int], words: dict[int, Word]) -> Iterator[list[str]]:
    """Lines for text that did not come as CoNLL-U."""
    document, spans = tagged.document, tagged.tokens
    opening = [] if document.offset else [f"# newdoc id = {printable(document.name)}"]
    for first, last in pairwise([*tagged.sentence_starts, len(spans)]):
        if not (tokens := [i for i in range(first, last) if i in shown]):
            continue
        text = document.text[spans[tokens[0]][0] : spans[tokens[-1]][1]]
        lines = [*opening, f"# text = {printable(text).strip()}"]
        for number, i in enumerate(tokens, 1):
            (start, end), word = spans[i], words.get(i)
            form = printable(document.text[start:end]).strip()
            whole = word and word.text == document.text[start:end]
            lemma, upos = (
                (printable(word.lemma), UPOS.get(word.pos or "", "_")) if word and whole else "__"
            )
            misc = "SpaceAfter=No" if document.text[end : end + 1].strip() else "_"
            lines.append("\t".join([str(number), form, lemma, upos, *"_____", misc]))
        yield lines
        opening = []


def _with(line: str, word: Word | None) -> str:
    columns, _, misc = line.rpartition("\t")
    notes = [note for note in misc.split("|") if note != "_" and not note.startswith(_OURS)]
    if word:
        keys = (re.sub(r"[\s|=,]", lambda found: quote(found[0]), key) for key, _ in word.senses)
        notes += [
            f"Sense={','.join(keys)}",
            f"SenseP={','.join(f'{p:.4f}' for _, p in word.senses)}",
        ]
        notes += [f"Synset={word.synset}"] if word.synset else []
    return f"{columns}\t{'|'.join(notes) or '_'}"
