"""The words of queries as they were typed. Many are cut as one text, to spread the fixed cost."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wenmai.core.arrays import Ints, bounds_of
from wenmai.core.document import Block, Document, TagSide
from wenmai.index.fields import acronyms_in, keeps_every_token, word_positions
from wenmai.text.analyzer import Analyzer, Words

# Markup and paragraph breaks are judged from the text around them, so such a query is analysed alone.
_MARKUP_OR_BREAK = re.compile(r"[<＜﹤&]|[^\S ]|    ")
_BETWEEN = "\n\n"


class Wording(NamedTuple):
    """One clause's words, stop words too."""

    text: str
    folded: str  # empty if the text is segmented
    terms: Sequence[str]  # "" for a stop word
    forms: Sequence[str]
    positions: Sequence[int]  # only their differences mean anything
    acronyms: Sequence[tuple[int, str]]  # the stop words in capitals: the place of each, and its spelling


def wording_of(text: str, analyzer: Analyzer) -> Wording:
    return next(_parted([text], analyzer.words(text), np.array([0, len(text) + len(_BETWEEN)])))


def wordings_of(texts: Sequence[str], analyzer: Analyzer) -> list[Wording]:
    """`wording_of` each."""
    # A subclass may weigh a word by anything in its text.
    if not analyzer.can_batch:
        return [wording_of(text, analyzer) for text in texts]
    alone = _needing_context(texts, analyzer)
    joined = list(texts)
    for place in alone:
        joined[place] = ""
    found = list(_parted(joined, *cut_as_one(joined, analyzer)))
    for place in alone:
        found[place] = wording_of(texts[place], analyzer)
    return found


def term_lists(texts: Sequence[str], analyzer: Analyzer) -> list[list[str]]:
    """`analyzer.words(text).term_list()` for each."""
    if keeps_every_token(analyzer) and not _needing_context(texts, analyzer):
        return list(map(str.split, texts))
    return [list(filter(None, wording.terms)) for wording in wordings_of(texts, analyzer)]


def cut_as_one(texts: Sequence[str], analyzer: Analyzer) -> tuple[Words, Ints]:
    """The words of the texts end to end, and where each starts."""
    texts = list(map(str.strip, texts))
    offsets = bounds_of(np.fromiter(map(len, texts), np.int64, len(texts)) + len(_BETWEEN))
    spans = zip(offsets.tolist(), texts, strict=False)
    blocks = tuple([Block(start, start + len(text)) for start, text in spans if text])
    whole = Document(_BETWEEN.join(texts), blocks=blocks, tag_side=TagSide.NONE)
    return analyzer.words(whole), offsets


def _needing_context(texts: Sequence[str], analyzer: Analyzer) -> list[int]:
    needs = re.compile("/").search if analyzer.segmented else _MARKUP_OR_BREAK.search
    # Usually none does, which one search of them all shows.
    return [place for place, text in enumerate(texts) if needs(text)] if needs("|".join(texts)) else []


def _parted(texts: Sequence[str], words: Words, offsets: Ints) -> Iterator[Wording]:
    # Tuples of strings and numbers are nothing to the garbage collector.
    terms = tuple(np.array([*words.terms, ""], object)[words.term_ids].tolist())
    forms = tuple(np.array(words.forms, object)[words.form_ids].tolist())
    positions = tuple(word_positions(words.folded, words.starts)[0].tolist())
    bounds, folded = words.starts.searchsorted(offsets).tolist(), [""] * len(texts)
    if words.folded:
        starts, ends = (words.folded.places_of(side).tolist() for side in (offsets, offsets - len(_BETWEEN)))
        folded = [words.folded.text[start:end] for start, end in zip(starts, ends[1:], strict=False)]
    acronyms: list[tuple[tuple[int, str], ...]] = [()] * len(texts)
    for place in np.flatnonzero(acronyms_in(words)).tolist():
        owner = int(offsets.searchsorted(words.starts[place], "right")) - 1
        acronyms[owner] += ((place - bounds[owner], words.text[words.starts[place] : words.ends[place]]),)
    for text, own, (start, end), capitals in zip(texts, folded, pairwise(bounds), acronyms, strict=True):
        yield Wording(text, own, terms[start:end], forms[start:end], positions[start:end], capitals)
