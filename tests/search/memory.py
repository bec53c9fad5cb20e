"""A collection held in memory."""

import numpy as np

from wenmai import Analyzer, Document
from wenmai.index import Segment, build_segment, index_document
from wenmai.search.searcher import Searcher


class Memory:
    citing = meaning = None

    def __init__(self, documents, per_segment=10**9, removed=(), analyzer=None, synonyms=()):
        self.synonyms = synonyms
        self.analyzer = analyzer or Analyzer()
        self._all = documents
        self._live = {d.id: number for number, d in enumerate(documents) if d.id not in removed}
        self.segments = []
        for first in range(0, len(documents), per_segment):
            part = documents[first : first + per_segment]
            data = build_segment([index_document(document, self.analyzer) for document in part])
            self.segments.append((Segment(data, "memory"), np.array([d.id not in removed for d in part])))

    def ids(self, numbers):
        return [self._all[number].id for number in numbers]

    def first_by_id(self, numbers, count):
        return sorted(map(int, numbers), key=lambda number: self._all[number].id)[:count]

    def documents(self, numbers):
        return [self._all[number] for number in numbers]

    def find(self, id):
        return self._live.get(id)

    def within(self, place):
        return np.array([number for id, number in self._live.items() if id.startswith(f"{place}/")], np.int64)

    def field_names(self):
        return sorted({name for number in self._live.values() for name in self._all[number].metadata})

    def field_values(self, name):
        held = ((number, self._all[number].metadata) for number in self._live.values())
        return [(number, fields[name]) for number, fields in held if name in fields]


def searcher_of(texts, **options):
    """From ids to texts, or to a Document's fields."""
    fields = {id: {"text": text} if isinstance(text, str) else text for id, text in texts.items()}
    return Searcher(Memory([Document(id=id, **given) for id, given in fields.items()], **options))


def ids(results):
    return [hit.id for hit in results]
