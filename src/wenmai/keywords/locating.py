"""From chosen phrases to keywords: each as it is written, with all its places in the whole document."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress, count, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from wenmai.core.arrays import (
    SCORE_DECIMALS,
    Flags,
    Floats,
    Ints,
    changes,
    distinct,
    owners_of,
    spread,
    stable_order,
)
from wenmai.core.display import Displayed
from wenmai.core.document import Role, Span
from wenmai.keywords.tokens import WordFeatures
from wenmai.text.folding import to_codes


@dataclass(frozen=True, slots=True)
class Keyword:
    """`text` is the document's text at one of the spans, which are all the places where it occurs."""

    text: str
    score: float
    spans: tuple[Span, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        """Plain numbers pickle several times quicker, and workers send back many."""
        return _keyword, (self.text, self.score, *chain.from_iterable(self.spans))


def _keyword(text: str, score: float, *edges: int) -> Keyword:
    return Keyword(text, score, tuple(map(Span, edges[::2], edges[1::2])))


@dataclass(frozen=True, slots=True)
class Keywords(Displayed):
    id: str
    title: str
    keywords: tuple[Keyword, ...]  # best first


_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SPARE_BITS = 6  # so that about one absent key in a hundred passes the Bloom filter


class Sequences(NamedTuple):
    """Sequences of one item or more, end to end, each to be sought in one group."""

    items: Ints
    lengths: Ints
    groups: Ints


def find_runs(items: Ints, groups: Ints, continues: Flags, wanted: Sequences) -> tuple[Ints, Ints]:
    """Find many short sequences in one long one at once, in time linear in the matches.

    It gives each match's sequence, in order, and its start. Matches may overlap.
    `continues` says whether a match may run on into each item, and has one more entry, False.
    """
    firsts = wanted.lengths.cumsum() - wanted.lengths
    # A label stands for a group and the items so far, as a node of a trie would.
    starts, labels, ahead = np.arange(len(items)), groups, items
    growing, own = np.arange(len(firsts)), wanted.groups
    found: list[tuple[Ints, Ints]] = [(growing[:0], starts[:0])]
    for step in count():
        if not len(growing):
            break
        nodes, own = np.unique(own << 32 | wanted.items[firsts[growing] + step], return_inverse=True)
        hits, labels = _among(labels << 32 | ahead, nodes)
        starts, whole = starts.take(hits), wanted.lengths[growing] == step + 1
        found.append(_matches(growing[whole], own[whole], labels, starts, len(nodes)))
        growing, own = growing[~whole], own[~whole]
        goes_on = np.zeros(len(nodes), np.bool_)
        goes_on[own] = True
        kept = np.flatnonzero(goes_on.take(labels) & continues.take(starts + step + 1))
        starts, labels = starts.take(kept), labels.take(kept)
        ahead = items.take(starts + step + 1)
    owners, starts = map(np.concatenate, zip(*found, strict=True))
    order = stable_order(owners)
    return owners[order], starts[order]


def _matches(sequences: Ints, ending: Ints, labels: Ints, starts: Ints, nodes: int) -> tuple[Ints, Ints]:
    """Each of these sequences beside each start whose label is the node at which the sequence ends."""
    is_ending = np.zeros(nodes, np.bool_)
    is_ending[ending] = True
    done = np.flatnonzero(is_ending.take(labels))  # the others need no sorting
    labels = labels.take(done)
    sizes = np.bincount(labels, minlength=nodes)
    matches = stable_order(labels).take(spread((sizes.cumsum() - sizes)[ending], sizes[ending]))
    return np.repeat(sequences, sizes[ending]), starts.take(done.take(matches))


def _among(keys: Ints, known: Ints) -> tuple[Ints, Ints]:
    """Which keys are among the known, which are sorted, and their places there."""
    bits = len(known).bit_length() + _SPARE_BITS
    bloom = np.zeros(1 << bits, np.bool_)
    bloom[_hashed(known, bits)] = True
    likely = np.flatnonzero(bloom.take(_hashed(keys, bits)))
    keys = keys.take(likely)
    places = known.searchsorted(keys)
    sure = np.flatnonzero(known.take(places, mode="clip") == keys)
    return likely.take(sure), places.take(sure)


def _hashed(keys: Ints, bits: int) -> Ints:
    mixed = keys.view(np.uint64) * _MIXER
    mixed >>= np.uint64(64 - bits)
    return mixed.view(np.int64)


class _Places(NamedTuple):
    """Spans of the batch's text, sorted by their `owners`: the phrases that they are occurrences of."""

    owners: Ints
    starts: Ints
    ends: Ints


def locate(tokens: WordFeatures, first_words: Ints, lengths: Ints, scores: Floats) -> Iterator[Keyword]:
    """The keyword of each of these distinct phrases, whatever its case, number or script in each place."""
    batch, members = tokens.batch, spread(first_words, lengths)
    documents = batch.word_documents[first_words]
    wanted = Sequences(tokens.keys[members], lengths, documents)
    owners, words = find_runs(tokens.keys, batch.word_documents, tokens.adjacent, wanted)
    same_words = _Places(owners, batch.starts[words], batch.ends[words + lengths[owners] - 1])
    places = _apart(same_words, _other_cuts(tokens, members, wanted))
    shifts = batch.text_bounds[documents[places.owners]]
    edges = zip((places.starts - shifts).tolist(), (places.ends - shifts).tolist(), strict=True)
    spans = tuple(map(tuple.__new__, repeat(Span), edges))  # twice as quick as the generated constructor
    bounds = places.owners.searchsorted(np.arange(len(lengths) + 1)).tolist()
    return map(
        Keyword,
        _spellings(tokens, same_words, words),
        scores.round(SCORE_DECIMALS).tolist(),
        [spans[first:end] for first, end in pairwise(bounds)],
    )


def _spellings(tokens: WordFeatures, places: _Places, first_words: Ints) -> list[str]:
    batch, (owners, starts, ends) = tokens.batch, places
    text, firsts, sizes = batch.text, np.flatnonzero(changes(owners)), ends - starts
    spellings = [text[a:b] for a, b in zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True)]
    letters = spread(starts, sizes)
    of_first = letters + np.repeat(starts[firsts][owners] - starts, sizes)
    differs = tokens.codes.take(letters) != tokens.codes.take(of_first, mode="clip")
    varied = np.append(np.repeat(owners, sizes)[differs], owners[sizes != sizes[firsts][owners]])
    if len(varied):
        mid_sentence = (batch.has_role(Role.PROSE, Role.ABSTRACT) & ~changes(batch.word_sentences))[
            first_words
        ]
        bounds, each = [*firsts.tolist(), len(owners)], (starts.data, ends.data, mid_sentence.data)
        for owner in distinct(varied).tolist():
            own_starts, own_ends, running = (side[bounds[owner] : bounds[owner + 1]] for side in each)
            written = [text[start:end] for start, end in zip(own_starts, own_ends, strict=True)]
            spellings[owner] = _best_spelling(written, running)
    return spellings


def _best_spelling(spellings: list[str], mid_sentence: Iterable[int]) -> str:
    """The commonest spelling, preferring one on a single line and from the middle of a sentence."""
    written, running = Counter(spellings), Counter(compress(spellings, mid_sentence))
    return max(
        written,
        key=lambda form: ("\n" not in form, running[form], not form.isupper(), written[form], form.islower()),
    )


def _apart(*found: _Places) -> _Places:
    """Each phrase's spans in order, less those that overlap one that is kept before them."""
    owners, starts, ends = map(np.concatenate, zip(*found, strict=True))
    # Offsets run on from one phrase to the next, so that no two phrases overlap.
    shifts = owners << 32
    order = np.argsort(starts + shifts, kind="stable")  # a merge, as each part is in order
    starts, ends = (starts + shifts)[order], (ends + shifts)[order]
    unlike = np.flatnonzero(changes(starts))
    starts, ends = starts[unlike], np.minimum.reduceat(ends, unlike)
    kept = np.ones(len(starts), np.bool_)
    reach = np.maximum.accumulate(ends)
    done = 0
    for place in (np.flatnonzero(starts[1:] < reach[:-1]) + 1).tolist():
        if kept[place - 1]:
            done = ends[place - 1]
        kept[place] = starts[place] >= done
    return _Places(starts[kept] >> 32, starts[kept] & 0xFFFFFFFF, ends[kept] & 0xFFFFFFFF)


def _other_cuts(tokens: WordFeatures, members: Ints, phrases: Sequences) -> _Places:
    """Each Chinese phrase wherever its characters share an edge with a word, however they were cut there."""
    batch, folded = tokens.batch, tokens.batch.folded
    phrase_of = np.repeat(np.arange(len(phrases.lengths)), phrases.lengths)
    is_chinese = np.bincount(phrase_of[~tokens.han[members]], minlength=len(phrases.lengths)) == 0
    if folded is None or not is_chinese.any():
        return _Places(members[:0], members[:0], members[:0])
    chinese, own = np.flatnonzero(is_chinese), is_chinese[phrase_of]
    letters = to_codes("".join(batch.book.spell(batch.forms[members[own]])))
    lengths = np.bincount(phrase_of[own], tokens.sizes[members[own]]).astype(np.intp)[chinese]
    owners, places = find_runs(
        folded.codes,
        owners_of(folded.places_of(batch.text_bounds).clip(max=len(folded.codes))),
        np.arange(len(folded.codes) + 1) < len(folded.codes),
        Sequences(letters, lengths, phrases.groups[chinese]),
    )
    starts, ends = folded.original_spans(places, places + lengths[owners])
    word_starts, word_ends = np.zeros((2, len(tokens.codes)), np.bool_)
    word_starts[batch.starts] = word_ends[batch.ends] = True
    kept = word_starts[starts] | word_ends[ends]
    return _Places(chinese[owners[kept]], starts[kept], ends[kept])
