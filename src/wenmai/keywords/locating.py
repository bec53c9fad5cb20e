"""From chosen phrases to keywords: each as it is written, with all its places in the whole document."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, compress, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from wenmai.core.arrays import (
    HASH_MULTIPLIER,
    SCORE_DECIMALS,
    Flags,
    Floats,
    Ints,
    bounds_of,
    changes,
    owners_of,
    run_numbers,
    spread,
    stable_order,
)
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.results import Keywords, from_columns
from wenmai.keywords.tokens import WordFeatures, WordView, of_next
from wenmai.text.folding import to_codes

_FEWEST_HASHED = 500
_Read: TypeAlias = Callable[[Ints], tuple[Ints, Flags]]


class _Level(NamedTuple):
    """The nodes of a trie at one depth."""

    nodes: Ints  # sorted: the parent's number, then the item, in 32 bits each
    has_children: Flags
    bounds: Ints  # in `ending`, of each node
    ending: Ints  # the sequences that end at this depth or are alone in their node, by node


class Trie:
    """Many short sequences of one item or more, end to end, each to be sought in one group.

    A sequence goes no deeper than the first node that is its own. The rest of it is compared directly.
    """

    def __init__(self, items: Ints, lengths: Ints, groups: Ints) -> None:
        firsts, growing = lengths.cumsum() - lengths, np.arange(len(lengths))
        self._items, self._firsts, self._lengths = items, firsts, lengths
        self._levels: list[_Level] = []
        while len(growing):
            keys = groups << 32 | items.take(firsts.take(growing) + len(self._levels))
            order = keys.argsort()
            growing, is_new = growing.take(order), changes(keys := keys.take(order))
            own, nodes = is_new.cumsum() - 1, keys.compress(is_new)
            goes_on = (lengths.take(growing) > len(self._levels) + 1) & ~(is_new & of_next(is_new))
            groups, has_children = own.compress(goes_on), np.zeros(len(nodes), np.bool_)
            has_children[groups] = True
            bounds = bounds_of(np.bincount(own.compress(~goes_on), minlength=len(nodes)))
            self._levels.append(_Level(nodes, has_children, bounds, growing.compress(~goes_on)))
            growing = growing.compress(goes_on)

    def find(self, starts: Ints, groups: Ints, read: _Read) -> tuple[Ints, Ints]:
        """Each match's sequence and start, in time linear in the starts and the matches, which may overlap.

        `read` gives the items at some places, even past the end, and whether a match may run on into each.
        """
        found, labels = [(starts[:0], starts[:0])], groups
        for depth, (nodes, has_children, bounds, ending) in enumerate(self._levels):
            items, continues = read(starts + depth)
            labels = _places_among(nodes, keys := labels << 32 | items)
            is_hit = nodes.take(labels, mode="clip") == keys
            hits = np.flatnonzero(is_hit & continues if depth else is_hit)
            starts, labels = starts.take(hits), labels.take(hits)
            sizes = bounds.take(labels + 1) - (firsts := bounds.take(labels))
            if sizes.max(initial=0) > 1:
                owners, places = ending.take(spread(firsts, sizes)), starts.repeat(sizes)
            else:
                owners, places = ending.take(firsts.take(own := np.flatnonzero(sizes != 0))), starts.take(own)
            found.append(self._whole(owners, places, depth + 1, read))
            if not len(kept := np.flatnonzero(has_children.take(labels))):
                break
            starts, labels = starts.take(kept), labels.take(kept)
        owners, starts = map(np.concatenate, zip(*found, strict=True))
        return owners, starts

    def _whole(self, owners: Ints, starts: Ints, depth: int, read: _Read) -> tuple[Ints, Ints]:
        """Those of these matches whose items from `depth` on are there too."""
        rests = self._lengths.take(owners) - depth
        if not len(longer := np.flatnonzero(rests > 0)):
            return owners, starts
        bounds = bounds_of(rests.take(longer))
        own = run_numbers(bounds[:-1], int(bounds[-1]))
        steps, own = np.arange(depth, len(own) + depth) - bounds.take(own), longer.take(own)
        items, continues = read(starts.take(own) + steps)
        wanted = self._items.take(self._firsts.take(owners).take(own) + steps)
        is_whole = np.ones(len(owners), np.bool_)
        is_whole[own.compress((items != wanted) | ~continues)] = False
        return owners.take(kept := np.flatnonzero(is_whole)), starts.take(kept)


def _places_among(nodes: Ints, keys: Ints) -> Ints:
    """Where each key is in the sorted `nodes`, if it is there. Hashing spares most keys a binary search."""
    if len(keys) < _FEWEST_HASHED:
        return nodes.searchsorted(keys)
    bits = len(nodes).bit_length() + 4
    homes, sought = (
        (own.view(np.uint64) * HASH_MULTIPLIER >> 64 - bits).view(np.int64) for own in (nodes, keys)
    )
    slots, numbers = np.zeros(1 << bits, np.int32), np.arange(len(nodes), dtype=np.int32)
    slots[homes] = numbers
    slots[homes.compress(slots.take(homes) != numbers)] = -1
    places = slots.take(sought).astype(np.intp)
    shared = np.flatnonzero(places < 0)
    places[shared] = nodes.searchsorted(keys.take(shared))
    return places


class _Places(NamedTuple):
    """Spans of the batch's text, sorted by their `owners`: the phrases that they are occurrences of."""

    owners: Ints
    starts: Ints
    ends: Ints


def locate(phrases: Phrases, scores: Floats, chosen: list[list[int]]) -> list[Keywords]:
    """Each document's chosen phrases, whatever their case, number or script in each place."""
    tokens, outline = phrases.tokens, phrases.tokens.outline
    rows, bounds = np.fromiter(chain.from_iterable(chosen), np.intp), bounds_of(map(len, chosen))
    lengths, documents = phrases.lengths.take(rows), owners_of(bounds)
    members = tokens.at(spread(phrases.first_words.take(rows), lengths))
    owners, words = _same_words(tokens, members.keys, lengths)
    same_words = _Places(owners, tokens.starts.take(words), tokens.at(words + lengths.take(owners) - 1).ends)
    texts = _spellings(tokens, same_words, words)
    places = _apart(same_words, *_other_cuts(tokens, members, lengths, documents))
    shifts = outline.text_bounds[documents].take(places.owners)
    edges = np.column_stack((places.starts - shifts, places.ends - shifts)).ravel().tolist()
    counts = np.bincount(places.owners, minlength=len(rows))
    rounded, listed = scores.take(rows).round(SCORE_DECIMALS).tolist(), counts.tolist()
    parts = pairwise(bounds.tolist()), pairwise((2 * bounds_of(counts)[bounds]).tolist())
    return [
        from_columns(document.id, document.title, texts[a:b], rounded[a:b], listed[a:b], edges[first:end])
        for document, (a, b), (first, end) in zip(outline.documents, *parts, strict=True)
    ]


def _same_words(tokens: WordFeatures, keys: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """In order, each phrase beside each word at which its keys start."""
    opens = np.zeros(tokens.key_count, np.bool_)
    opens[keys.take(lengths.cumsum() - lengths)] = True
    by_entry = opens.take(tokens.by_entry["key"])
    starts: Ints = np.flatnonzero(tokens.for_each_word(lambda words: by_entry.take(words.entries)))

    def read(places: Ints) -> tuple[Ints, Flags]:
        words = tokens.at(np.minimum(places, tokens.size))
        return words.keys, words.adjacent

    # No two documents share a key, so all are one group.
    owners, starts = Trie(keys, lengths, np.zeros_like(lengths)).find(starts, np.zeros_like(starts), read)
    order = stable_order(owners)
    return owners.take(order), starts.take(order)


def _spellings(tokens: WordFeatures, places: _Places, first_words: Ints) -> list[str]:
    text, firsts = tokens.outline.text, np.flatnonzero(changes(places.owners))

    def written(rows: Ints | slice) -> list[str]:
        spans = zip(places.starts[rows].tolist(), places.ends[rows].tolist(), strict=True)
        return [text[start:end] for start, end in spans]

    spellings, bounds = written(firsts), np.append(firsts, len(first_words))
    # The code points of a very long text would take too much memory.
    varied = np.diff(bounds) > 1 if tokens.outline.is_cut_up else _vary(to_codes(text), places, len(firsts))
    if varied.any():
        words = tokens.at(first_words)
        mid_sentence = (words.have("running") & ~words.have("opens")).data
        for phrase in np.flatnonzero(varied).tolist():
            own = slice(bounds[phrase], bounds[phrase + 1])
            spellings[phrase] = _best_spelling(written(own), mid_sentence[own])
    return spellings


def _vary(codes: Ints, places: _Places, phrases: int) -> Flags:
    """Whether each phrase is anywhere written otherwise than at the place before."""
    owners, starts, ends = places
    sizes, varied = ends - starts, np.zeros(phrases, np.bool_)
    later = np.flatnonzero(~changes(owners))
    varied[owners.take(later).compress(sizes.take(later) != sizes.take(later - 1))] = True
    # A span that is compared with a longer one after it still ends inside the text.
    here, before = (codes.take(spread(starts.take(own), sizes.take(later))) for own in (later, later - 1))
    differing = sizes.take(later).cumsum().searchsorted(np.flatnonzero(here != before), "right")
    varied[owners.take(later.take(differing))] = True
    return varied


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


def _other_cuts(tokens: WordFeatures, members: WordView, lengths: Ints, documents: Ints) -> Iterator[_Places]:
    """Each Chinese phrase wherever its characters share an edge with a word, however they were cut there."""
    outline, phrase_of = tokens.outline, np.arange(len(lengths)).repeat(lengths)
    is_chinese = np.bincount(phrase_of[~members.han], minlength=len(lengths)) == 0
    if not is_chinese.any():
        return
    chinese, own = np.flatnonzero(is_chinese), is_chinese[phrase_of]
    letters, sizes = outline.book.letters(outline.forms.take(members.entries.compress(own)))
    sizes = np.bincount(phrase_of.compress(own), sizes).astype(np.intp).take(chinese)
    trie, firsts = Trie(letters, sizes, documents[chinese]), sizes.cumsum() - sizes
    # Few places hold the first two characters of one of their document's phrases.
    is_opening = np.zeros(1 << 16, np.bool_)
    is_opening[_pair_hashes(letters, documents[chinese], sizes).take(firsts[sizes > 1])] = True
    for shift, folded in outline.folded_pieces():
        codes = folded.codes
        bounds = folded.places_of(outline.text_bounds).clip(max=len(codes))
        likely = is_opening.take(_pair_hashes(codes, np.arange(len(bounds) - 1), np.diff(bounds)))
        if (sizes == 1).any():
            likely |= _among(codes, letters.take(firsts[sizes == 1]))
        places: Ints = np.flatnonzero(likely)
        groups = owners_of(places.searchsorted(bounds))
        owners, places = trie.find(places, groups, partial(_read, codes))
        starts, ends = folded.original_spans(places, places + sizes.take(owners))
        reach = int(ends.max(initial=0))
        first, end = tokens.starts[:-1].searchsorted(np.array([shift, shift + reach], tokens.starts.dtype))
        is_start, is_end = np.zeros((2, reach + 2), np.bool_)
        is_start[(tokens.starts[first:end] - shift).astype(np.intp)] = True
        is_end[np.minimum(WordView(tokens, slice(first, end)).ends - shift, reach + 1, dtype=np.intp)] = True
        kept = np.flatnonzero(is_start.take(starts) | is_end.take(ends))
        kept = kept.take(stable_order(owners.take(kept)))
        yield _Places(chinese.take(owners.take(kept)), starts.take(kept) + shift, ends.take(kept) + shift)


def _among(codes: Ints, wanted: Ints) -> Flags:
    """`np.isin`, which makes several more passes."""
    table = np.zeros(int(wanted.max()) + 2, np.bool_)
    table[wanted] = True
    return table.take(codes, mode="clip")


def _read(codes: Ints, places: Ints) -> tuple[Ints, Flags]:
    return codes.take(places, mode="clip"), places < len(codes)


def _pair_hashes(codes: Ints, groups: Ints, sizes: Ints) -> Ints:
    """A 16-bit hash of each character with the next and with its group."""
    narrow = codes.astype(np.uint16)
    hashes: Ints = narrow * np.uint16(40503) + (groups * 20011).astype(np.uint16).repeat(sizes)
    hashes[:-1] += narrow[1:]
    return hashes
