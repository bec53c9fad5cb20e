"""What every keyword method knows about each word: its traits, its place and its neighbours.

Little is kept for each word, as a text may have millions. A rule looks up what it needs through a `WordView`
of just the words that it is about.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from wenmai.core.arrays import Flags, Floats, Ints, bounds_of, count_within, renumbered, spread
from wenmai.core.document import Document, Role
from wenmai.keywords.traits import (
    FLAGS,
    MOST_GUESSES,
    NO_GUESS,
    RECORD,
    REGULAR_GUESSES,
    SINGULARS,
    traits_of,
)
from wenmai.text.analyzer import STOP, Analyzer
from wenmai.text.batch import Batch
from wenmai.text.folding import to_codes
from wenmai.text.lexicon import Tag
from wenmai.text.outline import Columns, Outline, numbered_within
from wenmai.text.wordbook import PerWord, Wordbook

# Where a document says what it is about. Words elsewhere, as in its references, do not count.
TOPICAL_ROLES = frozenset([Role.TITLE, Role.ABSTRACT, Role.KEYWORDS, Role.HEADING, Role.PROSE, Role.CAPTION])
_HYPHENS = "-‐‑－·•"  # and the dots inside a transliterated name
_WIDEST_GAP = 40
_LONGEST_WORK = 24  # in words
_LONGEST_TOPIC = 5  # in words, of a heading that names its section's topics and no more
NO_TAG = len(Tag)

# A character is kept as a byte: itself if it is ASCII, or else one of these that rules ask about, or 255.
_ASKED_ABOUT = "\xa0‐‑－·•–—、，：！（）“”「」《》】甲乙丙丁方本第以之内前后"
_BYTES = {character: byte for byte, character in enumerate([*map(chr, range(128)), *_ASKED_ABOUT])}
_BYTE_OF_CODE = np.full(0x10000, 255, np.uint8)
_BYTE_OF_CODE[list(map(ord, _BYTES))] = range(len(_BYTES))

_OF_PLACE = (
    "adjacent",  # only white space or a hyphen parts it from the word before, in one sentence
    "hyphenated",  # and it is a hyphen
    "compounded",  # a hyphen is on either side of it
    "content",  # it may start or end a keyword
    "capital",  # other than at the start of a sentence
    "in work",  # in the title of a work, between 《 and 》, where punctuation parts no words
    "opens",  # its sentence
)
_OF_SENTENCE = (
    "topical",  # it has one of the TOPICAL_ROLES, or its document has no content in those
    "chinese",  # a fifth of it or more
    "title",
    "keywords",
    "heading",
    "abstract",
    "running",  # prose or an abstract
    "topic",  # a brief heading, or a run-in one of one word: "Fees. Unless the order says otherwise, …"
)
_OF_FORM = ("traits", "further traits", "lists")
# The column that holds each flag, and its bit there.
_BITS = {
    **{name: (_OF_FORM[place // 8], 1 << place % 8) for place, name in enumerate(FLAGS)},
    **{name: ("place", 1 << bit) for bit, name in enumerate(_OF_PLACE)},
    **{name: ("sentence", 1 << bit) for bit, name in enumerate(_OF_SENTENCE)},
}


class WordFeatures:
    """The words of some documents. After the last comes a blank, which is also at -1, before the first.

    A *key* stands for a word of one document, with its plural or its singular. Keys are numbered in the order
    in which they first occur.
    """

    def __init__(self, analyzer: Analyzer, documents: Sequence[Document]) -> None:
        self.outline = outline = Outline(analyzer, documents, keep=_kept)
        kept, sizes = outline.columns, outline.sentence_sizes
        self.size = int(outline.word_bounds[-1])
        self.starts: Ints = kept["starts"]
        self.codes: Ints = kept["codes"]  # see `is_one_of`
        # Of each sentence.
        self.han: Ints = kept["han"][:-1]
        self.chinese: Flags = self.han * 5 >= sizes
        self.topical = outline.sentences_with(*TOPICAL_ROLES)
        self.topical |= (outline.totals(self.topical * kept["content"][:-1]) == 0)[outline.sentence_documents]
        self.sizes = outline.totals(self.topical * sizes)  # of each document, in topical words
        self.chinese_sizes = outline.totals(self.topical * self.han)

        kept["entries"][-1] = len(outline.forms)
        self.codes[-1] = ord(" ")
        traits = np.append(traits_of(outline.book, outline.forms).view(np.uint64), np.uint64(0)).view(RECORD)
        traits["tag"][-1] = NO_TAG
        self.key_entries, keys = _keys(outline, _have(traits, "may be plural")[:-1])
        self.key_count = len(self.key_entries) + 1
        self.by_entry: dict[str, NDArray[Any]] = {
            **dict(zip(_OF_FORM, traits["flags"].T.copy(), strict=True)),
            **{name: traits[name].copy() for name in ("tag", "rarity", "size")},
            "key": np.append(keys, len(self.key_entries)),
        }
        self.by_word: dict[str, NDArray[Any]] = {
            "entry": kept["entries"],
            "place": kept["place"],
            "sentence": np.append(self._of_sentences(), np.uint8(0)).repeat(np.append(sizes, 1)),
            "start": self.starts,
            "width": kept["widths"],
        }
        # The columns of `everywhere`. A view kept here would make a cycle, which is freed late.
        self.looked_up: dict[str, NDArray[Any]] = {}

    def _of_sentences(self) -> Ints:
        have, sizes = self.outline.sentences_with, self.outline.sentence_sizes
        roles = map(have, (Role.TITLE, Role.KEYWORDS, Role.HEADING, Role.ABSTRACT))
        topics = (have(Role.HEADING) & (sizes <= _LONGEST_TOPIC)) | (sizes == 1)
        return packed([self.topical, self.chinese, *roles, have(Role.PROSE, Role.ABSTRACT), topics])

    def everywhere(self) -> "WordView":
        """Of every word and the blank."""
        return WordView(self, slice(None), columns=self.looked_up)

    def at(self, places: Ints) -> "WordView":
        return WordView(self, places)

    def entries_have(self, trait: str) -> Flags:
        """One of FLAGS."""
        name, bit = _BITS[trait]
        return np.asarray(self.by_entry[name][:-1] & bit, np.bool_)

    def for_each_word(self, rule: "Callable[[WordView], NDArray[Any]]") -> NDArray[Any]:
        """What a rule says of every word and of the blank. It may look at the words on either side."""
        if not self.outline.is_cut_up:
            return rule(self.everywhere())
        parts = []
        for stretch in map(self.outline.words_of, self.outline.stretches()):
            parts.append(rule(self.at(np.arange(stretch.start - 1, stretch.stop + 1)))[1:-1])
        return np.concatenate([*parts, rule(self.at(np.array([-1])))])

    def totals(self, rule: "Callable[[WordView], Flags]") -> Ints:
        """For how many of each document's words it holds."""
        flags = self.for_each_word(rule)[:-1]
        if len(self.sizes) == 1:
            return np.array([np.count_nonzero(flags)])
        return count_within(flags, self.outline.word_bounds)

    def key_totals(self, by_word: Flags | None = None) -> Ints:
        """How often each key occurs, or how many of its words are flagged."""
        totals = np.zeros(self.key_count, np.intp)
        for stretch in map(self.outline.words_of, self.outline.stretches()):
            entries = self.by_word["entry"][stretch]
            entries = entries if by_word is None else entries.compress(by_word[stretch])
            np.add.at(totals, self.by_entry["key"].take(entries), 1)
        return totals

    @cached_property
    def key_counts(self) -> Ints:
        return self.key_totals()

    @cached_property
    def log_counts(self) -> Floats:
        """For each entry, the logarithm of how often its key occurs in the topical parts."""
        counts = self.key_counts
        if not self.topical.all():
            counts = self.key_totals(self.topical.repeat(self.outline.sentence_sizes))
        return np.log(np.maximum(counts, 1)).take(self.by_entry["key"])

    @cached_property
    def place_shifts(self) -> Ints:
        """For each sentence, what turns a word's number into its place, from 1, among the topical words of
        its document that are in the same language."""
        outline, shifts = self.outline, np.empty(len(self.chinese), np.intp)
        for own in (self.chinese, ~self.chinese):
            before = bounds_of(outline.sentence_sizes * (self.topical & own))
            np.copyto(
                shifts, before[:-1] - before[outline.sentence_bounds][outline.sentence_documents], where=own
            )
        return shifts + 1 - outline.sentence_words[:-1]

    @cached_property
    def in_dictionary(self) -> Flags:
        """Whether each entry is one of the user's dictionary."""
        forms, places = renumbered(self.outline.forms)
        return np.array(list(map(self.outline.analyzer.is_entry, self.outline.book.spell(forms))), np.bool_)[
            places
        ]

    def stems_of(self, keys: Ints) -> Ints:
        """In the wordbook, the term of each key's first word, or its form if it is a stop word."""
        terms = self.outline.terms.take(entries := self.key_entries.take(keys))
        return np.where(terms == STOP, self.outline.forms.take(entries), terms)


class WordView:
    """Arrays with an entry for each of some words. Each is looked up when it is first wanted."""

    def __init__(
        self,
        tokens: WordFeatures,
        places: Ints | slice,
        within: "WordView | None" = None,
        columns: dict[str, NDArray[Any]] | None = None,
    ) -> None:
        self._tokens, self._places, self._within = tokens, places, within
        self._columns = {} if columns is None else columns
        self._flags: dict[str, Flags] = {}

    @property
    def places(self) -> Ints:
        assert isinstance(self._places, np.ndarray)
        return self._places

    def __getitem__(self, part: slice) -> "WordView":
        return WordView(self._tokens, part, self)

    def some(self, rows: Ints) -> "WordView":
        return self._tokens.at(self.places.take(rows))

    def _column(self, name: str) -> NDArray[Any]:
        if (found := self._columns.get(name)) is None:
            tokens, places = self._tokens, self._places
            if self._within:
                found = self._within._column(name)[places]
            elif name == "end":
                found = self.starts + self._column("width").astype(self.starts.dtype)
            elif name in tokens.by_entry:
                found = tokens.by_entry[name].take(self._column("entry"))
            elif isinstance(places, slice):
                found = tokens.by_word[name][places]
            else:
                found = tokens.by_word[name].take(places)
            self._columns[name] = found
        return found

    def have(self, flag: str) -> Flags:
        """One of FLAGS, or what holds of a word's place or its sentence. Do not change the array."""
        if (found := self._flags.get(flag)) is None:
            name, bit = _BITS[flag]
            found = self._flags[flag] = (self._column(name) & bit).astype(np.bool_)
        return found

    def tagged(self, *tags: Tag) -> Flags:
        own = self._column("tag")
        found: Flags = own == int(tags[0])
        for tag in tags[1:]:
            found |= own == int(tag)
        return found

    @property
    def han(self) -> Flags:
        return self.have("han")

    @property
    def content(self) -> Flags:
        return self.have("content")

    @property
    def adjacent(self) -> Flags:
        return self.have("adjacent")

    @property
    def capital(self) -> Flags:
        return self.have("capital")

    @property
    def entries(self) -> Ints:
        return self._column("entry")

    @property
    def keys(self) -> Ints:
        return self._column("key")

    @property
    def tags(self) -> Ints:
        return self._column("tag")

    @property
    def sizes(self) -> Ints:
        return self._column("size")

    @property
    def rarities(self) -> Ints:
        """In hundredths."""
        return self._column("rarity")

    @property
    def starts(self) -> Ints:
        return self._column("start")

    @property
    def ends(self) -> Ints:
        return self._column("end")

    def from_start(self, step: int) -> Ints:
        """The character so far from each word's first: -1 is the one before it. See `is_one_of`."""
        return self._character("start", step, "wrap")

    def from_end(self, step: int) -> Ints:
        """The character so far from each word's last: 1 is the one after it."""
        return self._character("end", step - 1, "clip")

    def _character(self, edge: str, step: int, mode: Literal["wrap", "clip"]) -> Ints:
        if (found := self._columns.get(name := f"{edge} {step}")) is None:
            tokens, places = self._tokens, self._places
            if isinstance(places, np.ndarray) and (of_all := tokens.looked_up.get(name)) is not None:
                found = of_all.take(places)
            else:
                found = tokens.codes.take(self._column(edge) + step, mode=mode)
            self._columns[name] = found
        return found


def is_one_of(codes: Ints, characters: str) -> Flags:
    """For characters kept as bytes. One that is not ASCII must be `_ASKED_ABOUT`."""
    found: Flags = codes == _BYTES[characters[0]]
    for character in characters[1:]:
        found |= codes == _BYTES[character]
    return found


def packed(flags: Iterable[Flags]) -> Ints:
    """Up to eight arrays as the bits of one, the first lowest."""
    *lower, highest = flags
    bits = highest.astype(np.uint8)
    for own in reversed(lower):
        bits += bits
        bits |= own.view(np.uint8)
    return bits


def of_previous(values: NDArray[Any]) -> NDArray[Any]:
    """For all the words in order, the value of the word before each."""
    return np.concatenate((values[-1:], values[:-1]))


def of_next(values: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate((values[1:], values[:1]))


def _shapes(book: Wordbook, forms: Ints) -> Ints:
    traits = traits_of(book, forms)
    return packed(_have(traits, trait) for trait in ("han", "wordlike", "dotted"))


# The traits that are looked up for every word, in a table small enough to stay in the processor's cache.
_SHAPES, (_HAN, _WORDLIKE, _DOTTED) = PerWord(_shapes, np.uint8), (1, 2, 4)


def _kept(batch: Batch, shift: int) -> Columns:
    """What only the text around a word can show."""
    traits = _SHAPES.at(batch.book, batch.forms)
    codes = _BYTE_OF_CODE.take(to_codes(batch.text + " "), mode="clip")
    han, opens = traits & _HAN != 0, np.zeros(len(batch.forms) + 1, np.bool_)
    opens[batch.sentence_words] = True
    continues, initials = ~opens[:-1], codes.take(batch.starts)
    content = (batch.terms != STOP) & (traits & _WORDLIKE != 0) & ~_in_addresses(batch, codes, traits, han)
    adjacent, hyphenated = _gaps(batch, codes, han, continues)
    works, lengths = _works(batch, codes)
    in_work = np.zeros(len(han), np.bool_)
    in_work[spread(works, lengths)] = True
    if batch.folded is not None:
        adjacent[spread(works + 1, lengths - 1)] = True
    capital = continues & (initials >= ord("A")) & (initials <= ord("Z"))
    compounded, widths = hyphenated | of_next(hyphenated), batch.ends - batch.starts
    # Both are counted in one pass, in the halves of a number.
    running = np.zeros(len(han) + 1, "<i8")
    halves = running[1:].view("<i4")
    halves[::2], halves[1::2] = han, content
    counts = np.diff(running.cumsum(out=running).take(batch.sentence_words))
    return {
        "starts": (batch.starts + shift).astype(np.int32),
        "widths": widths.astype(np.min_scalar_type(widths.max(initial=0))),
        "place": packed([adjacent, hyphenated, compounded, content, capital, in_work, ~continues]),
        "codes": codes[:-1],
        "han": counts & 0xFFFFFFFF,
        "content": counts >> 32 > 0,
    }


def _have(traits: NDArray[Any], trait: str) -> Flags:
    byte, bit = divmod(FLAGS.index(trait), 8)
    found: Flags = traits["flags"][:, byte] & 1 << bit != 0
    return found


def _works(batch: Batch, codes: Ints) -> tuple[Ints, Ints]:
    """The first word of each title between 《 and 》, and its length in words."""
    marks = np.flatnonzero(is_one_of(codes, "《》"))
    opens = is_one_of(codes[marks], "《")
    pairs = np.flatnonzero(opens[:-1] & ~opens[1:])
    firsts, ends = batch.starts.searchsorted(marks[pairs]), batch.starts.searchsorted(marks[pairs + 1])
    fits = (ends > firsts) & (ends - firsts <= _LONGEST_WORK)
    firsts, ends, pairs = firsts[fits], ends[fits], pairs[fits]
    holders = [batch.text_bounds.searchsorted(marks[side], "right") for side in (pairs, pairs + 1)]
    sentences = [batch.sentence_words.searchsorted(side, "right") for side in (firsts, ends - 1)]
    whole = (sentences[0] == sentences[1]) & (holders[0] == holders[1])
    return firsts[whole], (ends - firsts)[whole]


def _in_addresses(batch: Batch, codes: Ints, traits: Ints, han: Flags) -> Flags:
    """The words of an email address, a handle (@ash) or a path (src/tarn/main.py)."""
    found, latin = np.zeros(len(han), np.bool_), ~han
    before = codes.take(batch.starts - 1)
    after_at, after_slash = latin & (before == ord("@")), latin & is_one_of(before, "/\\")
    if not (after_at.any() or after_slash.any()):
        return found
    # No document's first word is tied, as more than one character parts two texts.
    tied = (batch.starts - of_previous(batch.ends) == 1) & is_one_of(before, "@/\\-_.") & latin
    links = tied & of_previous(latin)
    words = np.flatnonzero(links | of_next(links) | after_at | after_slash)
    chains = (~links[words]).cumsum()
    dotted = (traits[words] & _DOTTED != 0) | (tied & (before == ord(".")))[words]
    at, slash, dot = (np.bincount(chains, held) > 0 for held in (after_at[words], after_slash[words], dotted))
    found[words] = (at | (slash & dot))[chains]
    return found


def _keys(outline: Outline, may_be_plural: Flags) -> tuple[Ints, Ints]:
    """Each key's first entry, and each entry's key. An entry shares that of its singular in its document.

    Stems would also join "general" and "generation", so only a word's plural joins it.
    """
    forms, terms, documents = outline.forms, outline.terms, outline.entry_documents
    singulars: Ints = np.arange(len(forms))
    if not outline.analyzer.can_batch:  # a form may then have several entries
        firsts, numbers = numbered_within(forms, documents)
        singulars = firsts[numbers]
    own_forms = singulars.copy()
    waiting = np.flatnonzero(may_be_plural)
    waiting = waiting.compress(terms.take(waiting) != STOP)
    guesses = SINGULARS.at(outline.book, forms[waiting])["ids"]
    is_guessed = np.zeros(outline.book.size + 1, np.bool_)
    is_guessed[guesses] = True
    held = np.flatnonzero(is_guessed.take(forms))
    held = held.compress(terms.take(held) != STOP)
    known, firsts = np.unique(documents[held] << 32 | forms[held], return_index=True)
    # From the last guess to the first, so that the first which holds is the one that stays.
    for place in reversed(range(MOST_GUESSES if len(known) else 0)):
        own = np.flatnonzero(guesses[:, place] != NO_GUESS)
        plurals = waiting[own]
        wanted = documents[plurals] << 32 | guesses[own, place]
        found = known.searchsorted(wanted).clip(max=len(known) - 1)
        holds, found = known[found] == wanted, held[firsts[found]]
        if place < REGULAR_GUESSES:
            holds &= terms[found] == terms[plurals]
        singulars[plurals[holds]] = own_forms[found[holds]]
    # Few entries join another, and only those are looked at.
    moved = np.flatnonzero(singulars != (earliest := np.arange(len(forms))))
    joined = singulars.take(moved)
    earliest[moved] = len(forms)
    np.minimum.at(earliest, joined, moved)
    members, is_first = (
        np.append(moved, joined.compress(singulars.take(joined) == joined)),
        np.ones(len(forms), np.bool_),
    )
    leaders = earliest.take(singulars.take(members))
    is_first[members] = leaders == members
    firsts, keys = np.flatnonzero(is_first), earliest
    keys[firsts] = np.arange(len(firsts))
    keys[members] = keys.take(leaders)
    return firsts, keys


def _gaps(batch: Batch, codes: Ints, han: Flags, continues: Flags) -> tuple[Flags, Flags]:
    after_last = of_previous(batch.ends)
    if batch.folded is None:
        # Where tags stand between segmented words, no phrase is written in the text.
        gaps = zip(after_last.tolist(), batch.starts.tolist(), strict=True)
        blank = np.array([batch.text[start:end].isspace() for start, end in gaps], np.bool_)
        return blank & continues, np.zeros_like(blank)
    widths, first = batch.starts - after_last, codes.take(after_last)
    # Between Han characters a space parts two things, and a wrapped line does not.
    spaced = ~(han & of_previous(han))
    is_narrow = widths == 1
    hyphenated = is_narrow & is_one_of(first, _HYPHENS)
    adjacent = (widths == 0) | hyphenated | (is_narrow & is_one_of(first, " \n") & spaced)
    doubtful = np.flatnonzero(continues & ~adjacent & is_one_of(first, " \t\r\n\xa0-"))
    sizes = widths.take(doubtful)
    doubtful = doubtful.compress((sizes < _WIDEST_GAP) & ((sizes != 1) | (first.take(doubtful) != ord(" "))))
    for word, start, end in zip(
        doubtful.tolist(), after_last[doubtful].tolist(), batch.starts[doubtful].tolist(), strict=True
    ):
        gap = batch.text[start:end]
        if gap.isspace():
            adjacent[word] = "\n" in gap or (spaced[word] and len(gap) < 3)
        elif gap.rstrip() == "-" and "\n" in gap:
            adjacent[word] = hyphenated[word] = True
    return adjacent & continues, hyphenated & continues
