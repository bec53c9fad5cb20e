"""Keywords of a document: find candidate phrases, score them, and choose the best that do not overlap."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice, pairwise
from operator import itemgetter
from typing import TypeAlias, Unpack

import numpy as np

from wenmai.core.arrays import Floats, best_first_within, renumbered
from wenmai.core.document import Document
from wenmai.core.errors import UsageError, check_choice, check_count
from wenmai.graph.solvers import Solver, SolverOptions, solver_options
from wenmai.keywords.baselines import DocumentFrequencies, tags_named, textrank, tfidf
from wenmai.keywords.locating import Keywords, locate
from wenmai.keywords.model import SHORT, chances
from wenmai.keywords.phrases import Phrases, find_terms
from wenmai.keywords.tokens import WordFeatures, describe
from wenmai.runtime.parallel import Batched, Jobs
from wenmai.text.analyzer import STOP, Analyzer, default_analyzer
from wenmai.text.batch import Batch
from wenmai.text.documents import as_document, map_documents, numbered
from wenmai.text.scripts import is_han
from wenmai.vectors.counts import count_together

# A phrase as Han characters and stems, which do not depend on where its words were cut.
Units: TypeAlias = tuple[str, ...]

METHODS = ("default", "textrank", "tfidf")
# A phrase is a shifted copy of chosen ones if more than this share of its occurrences overlap theirs.
_MOST_OVERLAP = 0.75
_JOINTS = re.compile(r"[-.\s](?!\d)")  # 1.5 is not 15
_LONGEST_PIECE = 12  # in characters or stems, of the pieces of a phrase that are compared with others


class KeywordOptions(SolverOptions, total=False):
    method: str  # one of METHODS; textrank if any of its own options is given
    window: int  # for textrank: words within this many are linked
    pos: str | Iterable[str]  # for textrank: the pieces of speech in the graph
    keep: float  # for textrank: the share of the graph's words that are kept
    analyzer: Analyzer


class Extractor:
    """Checked settings, ready for any number of documents. `n` is None for every keyword."""

    def __init__(self, n: int | None = 10, **options: Unpack[KeywordOptions]) -> None:
        if unknown := sorted(options.keys() - KeywordOptions.__optional_keys__):
            raise TypeError(f"unknown keyword option {unknown[0]!r}")
        for_textrank = [name for name in options if name not in ("method", "analyzer")]
        self.method = options.get("method", "textrank" if for_textrank else "default")
        self.analyzer = options.get("analyzer") or default_analyzer()
        self.uses_collection = self.method == "tfidf"
        self._n, self._window = n, options.get("window", 2)
        self._keep = options.get("keep", 1)
        self._tags = tags_named(options.get("pos", ("noun", "adjective")))
        self._solver = Solver(**solver_options(options))
        check_count("n", n)
        check_choice("method", self.method, METHODS)
        if for_textrank and self.method != "textrank":
            raise UsageError("keywords.unused_option", name=for_textrank[0], method=self.method)
        if not 0 < self._keep <= 1:
            raise UsageError("summaries.not_a_share", name="keep", value=self._keep)
        if self._window < 2:
            raise UsageError("keywords.small_window", value=self._window)

    def extract(self, source: str | Document, collection: DocumentFrequencies | None = None) -> Keywords:
        return self.extract_batch([source], collection)[0]

    def extract_batch(
        self, sources: Sequence[str | Document], collection: DocumentFrequencies | None = None
    ) -> list[Keywords]:
        """`extract` of each. Short texts go several times quicker together."""
        documents = list(map(as_document, sources))
        tokens = describe(Batch(self.analyzer, documents))
        phrases, scores = self._scored(tokens, collection)
        orders = ranked(tokens, phrases, scores)
        if self.method == "default":
            orders = map(Fragments(tokens, phrases).without, orders)
        chosen = [list(islice(order, self._n)) for order in orders]
        rows = np.fromiter(chain.from_iterable(chosen), np.intp)
        keywords = locate(tokens, phrases.first_words[rows], phrases.lengths[rows], scores[rows])
        return [
            Keywords(document.id, document.title, tuple(islice(keywords, len(own))))
            for document, own in zip(documents, chosen, strict=True)
        ]

    def extract_each(self, sources: Iterable[str | Document], jobs: Jobs) -> Iterator[Keywords]:
        collection = None
        if self.uses_collection:
            sources = list(numbered(sources))
            collection = DocumentFrequencies.of(
                map_documents(Batched(partial(count_together, self.analyzer)), sources, jobs)
            )
        return map_documents(Batched(partial(self.extract_batch, collection=collection)), sources, jobs)

    def _scored(self, tokens: WordFeatures, collection: DocumentFrequencies | None) -> tuple[Phrases, Floats]:
        if self.method == "textrank":
            return textrank(tokens, self._tags, self._window, self._keep, self._solver)
        if self.method == "tfidf":
            return tfidf(tokens, collection)
        phrases = find_terms(tokens)
        return phrases, chances(tokens, phrases)


def ranked(tokens: WordFeatures, phrases: Phrases, scores: Floats) -> Iterator[Iterable[int]]:
    """Each document's phrases by falling score. Ties go to the earlier, then the longer."""
    bounds = phrases.first_words.searchsorted(tokens.batch.word_bounds)
    order = best_first_within(scores, bounds).data
    return (order[first:end] for first, end in pairwise(bounds.tolist()))


class Fragments:
    """Drops the phrases that repeat better ones. Call `without` once for each document of the batch."""

    def __init__(self, tokens: WordFeatures, phrases: Phrases) -> None:
        batch = tokens.batch
        words, spelt = renumbered(np.where(batch.terms == STOP, batch.forms, batch.terms))
        self._spellings = batch.book.spell(words)
        # Indexing a memoryview is several times faster than indexing an array.
        self._spelt = spelt[tokens.keys].data
        self._starts, self._firsts = phrases.starts.data, phrases.firsts.data
        self._counts, self._lengths = phrases.counts.data, phrases.lengths.data
        self._in_long_text = (np.diff(batch.word_bounds) > SHORT)[batch.word_documents].data
        self._text, self._word_starts, self._word_ends = batch.text, batch.starts.data, batch.ends.data
        self._covered = bytearray(len(tokens.keys))

    def without(self, order: Iterable[int]) -> Iterator[int]:
        """The phrases that neither hold, lie within nor mostly overlap one that came before.

        A long text has many ways to say one thing, so there a rewording is dropped too.
        """
        chosen: set[Units] = set()
        within_chosen: set[Units] = set()
        spelt: set[str] = set()
        covered, spellings, spelt_words = self._covered, self._spellings, self._spelt
        all_starts, firsts, counts, lengths = self._starts, self._firsts, self._counts, self._lengths
        for phrase in order:
            first, length = firsts[phrase], lengths[phrase]
            starts = all_starts[first : first + counts[phrase]]
            word = starts[0]
            units = _split(spellings[spelt_words[word]])
            for later in range(word + 1, word + length):
                units += _split(spellings[spelt_words[later]])
            if units in within_chosen:
                continue
            pieces = _cutter(len(units))(units)
            if not chosen.isdisjoint(pieces):
                continue
            clear = len(starts) * (1 - _MOST_OVERLAP)  # how many more must be clear of the chosen
            for start in starts:
                clear -= covered.find(1, start, start + length) < 0
                if clear <= 0:
                    break
            else:
                continue
            if self._in_long_text[word] and any(_rewords(units, other) for other in chosen):
                continue
            if units[0].isascii():
                if (letters := self._letters(word, length)) in spelt:
                    continue
                spelt.add(letters)
            yield phrase
            mark = b"\1" * length
            for start in starts:
                covered[start : start + length] = mark
            chosen.add(units)
            within_chosen.update(pieces)

    def _letters(self, first_word: int, length: int) -> str:
        """A phrase without what may or may not part its words: Node.js is nodejs, and e-mail is email."""
        written = self._text[self._word_starts[first_word] : self._word_ends[first_word + length - 1]]
        return (written if written.isalnum() else _JOINTS.sub("", written)).lower()


@lru_cache(1 << 14)
def _split(word: str) -> Units:
    return tuple(word if is_han(word[0]) else word.split())


def _rewords(one: Units, other: Units) -> bool:
    """Whether one is the other reordered (生态文艺, 文艺生态), or less one inner unit (唐传奇, 唐人传奇)."""
    if one[0] not in other:
        return False
    unshared = len(set(one) ^ set(other))
    return not unshared or (unshared == 1 and one[0] == other[0] and one[-1] == other[-1])


@lru_cache(32)
def _cutter(length: int) -> Callable[[Units], tuple[Units, ...]]:
    """What cuts so many units into their runs, the whole included."""
    if length == 1:
        return lambda units: (units,)
    sizes = range(1, min(length - 1, _LONGEST_PIECE) + 1)
    runs = (slice(start, start + size) for size in sizes for start in range(length - size + 1))
    return itemgetter(slice(None), *runs)
