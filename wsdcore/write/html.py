"""One self-contained page, with no script: the text, shaded by confidence."""

from html import escape
from pathlib import Path

from wsdcore.lexicon import Lexicon
from wsdcore.results import Tagged, Word

SHOWN = 6  # senses to a word
STYLE = f"<style>\n{Path(__file__).with_name('page.css').read_text('utf-8')}</style>\n"
OPENING = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Word senses</title>
{STYLE}</head>
<body style="max-width: 49em; margin: 2em auto 18em; padding: 0 1em; font-family: sans-serif">
<p style="color: #556">Deeper blue is surer, and dotted orange is under 50%.
Point at a word, or tab to it, for its senses.</p>
"""
CLOSING = "</body>\n</html>\n"


def section(tagged: Tagged, lexicon: Lexicon) -> str:
    document = tagged.document
    titled = document.text and not document.offset and document.name not in ("text", "stdin")
    return (f"<h2>{escape(document.name)}</h2>\n" if titled else "") + passage(tagged, lexicon)


def passage(tagged: Tagged, lexicon: Lexicon) -> str:
    text, shift = tagged.document.text, tagged.document.offset
    if not text:
        return ""
    parts, at = [], 0
    for word in sorted(tagged.words, key=lambda word: word.start):
        if word.start - shift >= at:
            parts += [escape(text[at : word.start - shift]), _word(word, lexicon)]
            at = word.end - shift
    return f'<div class="wsd">{"".join(parts)}{escape(text[at:])}</div>\n'


def _word(word: Word, lexicon: Lexicon) -> str:
    rows = []
    for key, p in word.senses[:SHOWN]:
        sense = lexicon.by_key(key)
        gloss = (sense and sense.gloss) or ("no sense in the lexicon" if key == "none" else "")
        rows.append(
            f"<span><b>{p:.0%}</b><code>{escape(key)}</code><span>{escape(gloss)}</span></span>"
        )
    return (
        f'<span class="word{" unsure" * (word.p < 0.5)}" tabindex="0" style="--p:{word.p:.2f}">'
        f'{escape(word.text)}<span class="senses" role="tooltip">{"".join(rows)}</span></span>'
    )
