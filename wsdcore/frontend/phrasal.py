"""Where the particle of a split phrasal verb may be: "turn the lights off", "gave it up"."""

from collections.abc import Iterator

from wsdcore.morphology import FUNCTION_WORDS

LONGEST_OBJECT = 4
# These also head prepositional phrases, so they count only where no noun phrase follows.
PREPOSITIONS = {"on", "in", "over", "around", "through", "along", "down", "up", "off", "out"}
PARTICLES = PREPOSITIONS | {"away", "back", "apart", "aside", "together"}
PRONOUNS = {"me", "you", "him", "her", "it", "us", "them", "this", "that", "everything"}
DETERMINERS = {"a", "an", "the", "this", "that", "these", "those", "some", "all", "every", "both"}
DETERMINERS |= {"my", "your", "his", "her", "its", "our", "their"}
_AFTER_A_PHRASE = (FUNCTION_WORDS - DETERMINERS - PRONOUNS - {"of", "one", "which", "what"}) | {
    *["again", "now", "then", "today", "yesterday", "tomorrow", "tonight", "last", "next"],
    *["early", "later", "first", "quickly", "completely", "immediately"],
}


def particles(tokens: list[str], verb: int) -> Iterator[int]:
    """The particle, if a short object and then a particle follow the token `verb`."""
    opener = tokens[verb + 1].lower() if verb + 2 < len(tokens) else ""
    if opener not in PRONOUNS and opener not in DETERMINERS and not opener.endswith("self"):
        return
    for i in range(verb + 2, min(verb + 2 + LONGEST_OBJECT, len(tokens))):
        word = tokens[i].lower()
        if word in PARTICLES and (i > verb + 2 or opener not in DETERMINERS - PRONOUNS):
            after = tokens[i + 1].lower() if i + 1 < len(tokens) else "."
            ends = after in _AFTER_A_PHRASE or after in ".,;:!?)\n"
            if ends or (word not in PREPOSITIONS and after != "-"):
                yield i
            return
        if word in FUNCTION_WORDS - DETERMINERS or not word.isalpha() or opener not in DETERMINERS:
            return
