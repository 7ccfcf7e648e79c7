"""The store's labelled documents, in shards that a worker can analyse without the store."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from spacy.tokens import Doc

from wsdcore.document import Document, Mark, batches
from wsdcore.frontend import analysis
from wsdcore.frontend.finder import Finder, tokens
from wsdcore.lexicon import CACHED_FORMS, Candidates, Sense
from wsdcore.store.reading import Store
from wsdcore.targets import Target, Targets


@dataclass
class Labelled:
    id: int
    document: Document
    senses: list[tuple[Candidates, tuple[Sense, ...]]]  # each mark's candidates and labels
    components: frozenset[str]  # of the saved analysis
    saved: bytes | None

    @property
    def text(self) -> str:
        return self.document.text


def shards(store: Store, ids: Iterable[int]) -> Iterator[list[Labelled]]:
    finder, lexicon = Finder(store.lexicon), store.lexicon

    @lru_cache(CACHED_FORMS)
    def senses(
        text: str, labels: tuple[tuple[int, str], ...]
    ) -> tuple[Candidates, tuple[Sense, ...]]:
        """The candidates are those that the word would have in running text, but for `none`."""
        right = tuple(s for i, form in labels for s in lexicon.entry(form) if s.id == i)
        found = [] if right[0].own else finder.written(text)
        if not set(right) <= set(found):
            found = [s for label in right for s in lexicon.of_lemma(label.word, label.pos)]
        return lexicon.candidates(found), right

    def labelled(document_id: int) -> Labelled:
        [(name, text, components, saved)] = store.query(
            "SELECT name, text, components, docbin FROM documents "
            "LEFT JOIN analyses ON document_id = id WHERE id = ?",
            document_id,
        )
        spans = defaultdict(list)
        for start, end, *label in store.query(
            "SELECT start, end, id, form FROM labels JOIN senses ON id = sense_id "
            "WHERE document_id = ?",
            document_id,
        ):
            spans[start, end].append(tuple(label))
        return Labelled(
            document_id,
            Document(name, text, tuple(Mark(*span, str(document_id)) for span in spans)),
            [senses(text[start:end], tuple(labels)) for (start, end), labels in spans.items()],
            frozenset((components or "").split()),
            saved,
        )

    return batches(map(labelled, ids))


def analysed(
    shard: Sequence[Labelled], components: Collection[str]
) -> tuple[Targets, dict[int, Doc]]:
    """The shard's targets, and by id the analyses that had to be made for them."""
    stale = [item for item in shard if item.saved is None or not item.components >= set(components)]
    docs = analysis.analyse([item.document for item in stale], components) if stale else []
    fresh = {item.id: doc for item, doc in zip(stale, docs, strict=True)}
    targets = []
    for item in shard:
        doc = fresh[item.id] if item.id in fresh else analysis.from_bytes(item.saved or b"")
        marks = zip(item.document.marks or (), tokens(doc, item.document), item.senses, strict=True)
        targets += [Target(doc, *place, *senses, mark) for mark, place, senses in marks]
    return Targets(targets), fresh
