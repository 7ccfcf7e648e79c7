"""The senses that a word form may have, read from the store as they are needed."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from wsdcore.morphology import fold, regular_bases

CACHED_FORMS = 50_000


class Sense(NamedTuple):
    id: int
    word: str
    key: str
    pos: str | None
    spelling: str
    rank: int
    frequency: int
    synset: str | None
    offset: int | None
    gloss: str | None

    @property
    def own(self) -> bool:
        """Whether it is a user's label."""
        return self.synset is None and self.id != 0

    @property
    def proper(self) -> bool:
        return self.spelling != self.spelling.lower()


NONE = Sense(0, "", "none", None, "", 0, 0, None, None, None)


@dataclass(frozen=True, eq=False, slots=True)
class Candidates:
    """The senses that compete for a target. Equal sets are one object, to key caches by."""

    senses: tuple[Sense, ...]
    ids: np.ndarray
    word: str  # the lemma of the most frequent


class Lexicon:
    def __init__(self, query: Callable[..., list[Any]]) -> None:
        self._query = query
        self._candidates: dict[tuple[int, ...], Candidates] = {}
        self.entry = lru_cache(CACHED_FORMS)(self._entry)
        self.bases = lru_cache(CACHED_FORMS)(self._bases)
        self.beginnings = lru_cache(CACHED_FORMS)(self._beginnings)

    def candidates(self, senses: Iterable[Sense], none: bool = False) -> Candidates:
        """A user's labels for a word replace WordNet's senses, and cover all its uses."""
        found = sorted(set(senses), key=lambda s: (s.word, s.pos or "", s.rank, s.key))
        found = [sense for sense in found if sense.own] or found + [NONE] * (none or not found)
        ids = tuple(sense.id for sense in found)
        if ids not in self._candidates:
            word = max(found, key=lambda sense: sense.frequency).word
            self._candidates[ids] = Candidates(tuple(found), np.array(ids), word)
        return self._candidates[ids]

    def of_form(self, form: str) -> list[Sense]:
        """The senses of every lemma that a folded form may have."""
        senses = [sense for base, pos in self.bases(form) for sense in self.of_base(base, pos)]
        return senses or (self.of_form(form[:-1]) if form.endswith(".") else [])

    def of_base(self, base: str, pos: str | None) -> list[Sense]:
        """The senses of a folded lemma that can take the endings of `pos`."""
        return [s for s in self.entry(base) if pos in (None, s.pos) or (not s.pos and pos in "nv")]

    def of_lemma(self, lemma: str, pos: str | None) -> list[Sense]:
        """The senses of a lemma that the input names."""
        senses = [s for s in self.entry(fold(lemma)) if s.own or pos in (None, s.pos)]
        return [s for s in senses if s.own or s.word == lemma.lower()] or senses

    def by_key(self, key: str) -> Sense | None:
        """The WordNet sense with this key."""
        senses = self.entry(fold(key.partition("%")[0]))
        return next((sense for sense in senses if sense.key == key and not sense.own), None)

    def _entry(self, form: str) -> list[Sense]:
        rows = self._query(
            "SELECT s.id, word, key, pos, spelling, rank, frequency, name, offset, gloss "
            "FROM senses s LEFT JOIN synsets y ON y.id = synset_id WHERE form = ?",
            form,
        )
        return [Sense(*row) for row in rows]

    def _bases(self, form: str) -> list[tuple[str, str | None]]:
        """The form itself, then each (base, part of speech) that it may inflect."""
        irregular = self._query("SELECT base, pos FROM irregulars WHERE form = ?", form)
        listed = {pos for _, pos in irregular}  # as in WordNet's morphy, a list ends the search
        return [(form, None), *irregular, *(b for b in regular_bases(form) if b[1] not in listed)]

    def _beginnings(self, first: str) -> frozenset[str]:
        """Every way to begin, or complete, an entry of several tokens that starts with `first`."""
        # Space, apostrophe, full stop and slash all sort below the digits.
        forms = self._query(
            "SELECT form FROM senses WHERE form > ? AND form < ?", first, first + "0"
        )
        ends = ((form, part.end()) for (form,) in forms for part in re.finditer(r"\w+|\S", form))
        return frozenset(form[:end] for form, end in ends)
