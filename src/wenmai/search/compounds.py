"""The indexed terms that hold a word, or differ from it only by punctuation: COVID-19, Node.js, d'Arvelle."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from wenmai.index import Field, Index
from wenmai.index.lexicon import Bucket
from wenmai.search.wording import Wording
from wenmai.text.analyzer import Analyzer

_MARKS = "-._'&"
_WITHOUT_MARKS = str.maketrans("", "", _MARKS)
_BEFORE_NUMBER = re.compile(r"(?<=[a-z])(?=[0-9])")
# An underscore, or an article or preposition of French or Italian that has lost its vowel.
_BETWEEN_PARTS = re.compile(r"_|^(?:[cdjlmnost]|qu|un|(?:a|da|de|ne|su)ll)'(?=[a-z]{3})")
# A stem's last letter may not be the word's: "studi" is from "study".
_SHORTEST_TRIMMED = 4
_WORDS_KEPT = 2**17


class Compounds:
    def __init__(self, index: Index, analyzer: Analyzer) -> None:
        self._index, self._analyzer = index, analyzer
        self._known: dict[tuple[str, str], frozenset[str]] = {}

    def of(self, wordings: Iterable[Wording]) -> dict[str, list[str]]:
        """For each term that has any."""
        found: dict[str, frozenset[str]] = {}
        for (term, _), longer in self.of_each(wordings).items():
            if longer:
                found[term] = found.get(term, longer) | longer
        return {term: sorted(longer) for term, longer in found.items()}

    def of_each(self, wordings: Iterable[Wording]) -> dict[tuple[str, str], frozenset[str]]:
        """For each term and form. A compound is not stemmed, so a word's own form is tried too."""
        words = [
            word
            for one in wordings
            for word in zip(one.terms, one.forms, strict=True)
            if word[0] and word[0].isascii()
        ]
        known = self._known = self._known if len(self._known) < _WORDS_KEPT else {}
        if new := [word for word in words if word not in known]:
            every = {form for word in new for form in word}
            going_on = self._going_on_from([form for form in every if len(form) > 1 and form.isalpha()])
            known.update({word: self._holding(*word, going_on) for word in dict.fromkeys(new)})
        return {word: known[word] for word in words}

    def _holding(self, term: str, form: str, going_on: Mapping[str, list[str]]) -> frozenset[str]:
        found = {*going_on[term], *going_on[form]}
        if len(term) > 1:
            found.update(self._with_part(term))
        if term[0].isalpha():
            joined = term.translate(_WITHOUT_MARKS)
            found |= {joined, _BEFORE_NUMBER.sub("-", term, count=1)}
            found.update(filter(None, self._analyzer.terms_of([joined] if joined != term else [])))
            found.update(marked for one in {term, form} for marked in self.with_marks(one))
        return frozenset(found - {term})

    def with_marks(self, form: str) -> Iterator[str]:
        """The terms that differ from a form only by their punctuation, if they have any."""
        terms, _, bare = self._marked
        line, done = 0, 0
        for place in _places(bare, f"\n{form.translate(_WITHOUT_MARKS)}\n"):
            line, done = line + bare.count("\n", done, place), place
            yield terms[line]

    def _going_on_from(self, forms: Sequence[str]) -> defaultdict[str, list[str]]:
        found: defaultdict[str, list[str]] = defaultdict(list)
        # In ASCII, just the hyphen, the stop, the slash and the digits lie from "-" to before ":".
        edges = np.array([f"{form}{edge}".encode() for form in forms for edge in "-:"])
        for bucket in self.buckets if forms else ():
            # Wider edges would have NumPy copy the whole bucket. Cut short, a long form's two are equal.
            starts, ends = bucket.searchsorted(edges.astype(bucket.dtype)).reshape(-1, 2).T
            for place in np.flatnonzero(starts < ends).tolist():
                found[forms[place]] += decoded(bucket[starts[place] : ends[place]])
        return found

    def _with_part(self, term: str) -> Iterator[str]:
        _, parted, _ = self._marked
        start = term[:-1] if len(term) >= _SHORTEST_TRIMMED else term
        for place in (place for mark in "\n_'" for place in _places(parted, mark + start)):
            whole = parted[parted.rfind("\n", 0, place + 1) + 1 : parted.index("\n", place + 1)]
            parts = list(filter(None, _BETWEEN_PARTS.split(whole)))
            if f"_{term}_" in f"_{whole}_" or term in self._analyzer.terms_of(parts):
                yield whole

    @cached_property
    def buckets(self) -> list[Bucket]:
        readers = [reader for segment in self._index.segments if (reader := segment.field(Field.WORDS))]
        return [bucket for reader in readers for bucket in reader.lexicon.buckets.values()]

    @cached_property
    def _marked(self) -> tuple[list[str], str, str]:
        """The terms with punctuation; as lines, those that have parts; and as lines, all without it."""
        terms: list[str] = []
        for bucket in self.buckets:
            # Numbers sort before the letters and Chinese after them.
            lettered = bucket[slice(*bucket.searchsorted(np.array([b"a", b"{"])))]
            codes = lettered.view(np.uint8)
            marks = np.flatnonzero((codes < ord("0")) | (codes == ord("_")))
            terms += decoded(lettered[np.unique(marks // bucket.itemsize)])
        terms = [term for term in terms if "/" not in term]  # an address is one word
        parted = "\n".join(["", *(term for term in terms if "_" in term or "'" in term), ""])
        return terms, parted, "\n".join(["", *terms, ""]).translate(_WITHOUT_MARKS)


def decoded(bucket: Bucket) -> list[str]:
    return [key.decode("utf-8", "surrogatepass") for key in bucket.tolist()]


def _places(text: str, piece: str) -> Iterator[int]:
    place = -1
    while (place := text.find(piece, place + 1)) >= 0:
        yield place
