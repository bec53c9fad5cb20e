"""A text in the form that matching works on: bare letters, and the units that they make up.

Letters have no case, width, script variant, look-alike, space or punctuation. A unit is a Han character or
the stem of another word. Its surprisal, minus the log of its frequency, is the evidence that a match gives.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise, repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, bounds_of, sums_by
from wenmai.core.document import Document, Span
from wenmai.text.cutting import MARKUP
from wenmai.text.folding import HAN_CHARACTER, OTHER, fold_character, from_codes, kind_of, simplify, to_codes
from wenmai.text.lexicon import rarities
from wenmai.text.markup import find_entities
from wenmai.text.wordlists import ENGLISH

# Cyrillic and Greek letters that pass for Latin ones.
LOOK_ALIKES = dict(
    zip(
        "АВЕКМНОРСТУХІЈЅԚԜаеорсухіјѕԁһԛԝӏΑΒΕΖΗΙΚΜΝΟΡΤΥΧαικνορυχϲϳɑɡı",
        "abekmhopctyxijsqwaeopcyxijsdhqwlabezhikmnoptyxaikvopuxcjagi",
        strict=True,
    )
)
# Unicode calls these letters, but they are invisible.
FILLERS = "\u115f\u1160\u3164\uffa0"
_ZERO_WIDTH = 0x200B
_MARKUP = re.compile(MARKUP.pattern, re.IGNORECASE)  # this text is not folded
# Ignored, as someone who copies a passage renumbers its citations.
_CITATION_MARK = re.compile(r"[\[［]\d[-–~,，、\d ]{0,30}[\]］]")

_UNSEEN, _INVISIBLE, _GAP, _LETTER, _HAN, _SEVERAL = range(6)
_CLASSES = np.zeros(0x110000, np.uint8)
_CODES = np.zeros(0x110000, np.uint32)


Spans: TypeAlias = Iterable[tuple[int, int]]


class Letters(NamedTuple):
    codes: Ints
    places: Ints  # of each in the text
    han: Flags
    begins: Flags  # whether it begins a unit: a Han character, or a word of another script


@cache
def letters_of_character(character: str) -> str:
    """The letters that one character folds to. `letters_of` does the same to a text, through tables."""
    if character in FILLERS:
        return ""
    folded = LOOK_ALIKES.get(character) or fold_character(character)
    if not folded or kind_of(folded[0]) == OTHER:
        return ""
    if kind_of(folded[0]) == HAN_CHARACTER:
        return simplify(folded)
    return "".join(LOOK_ALIKES.get(letter, letter) for letter in folded)


def letters_of(text: str, excluded: Spans = ()) -> Letters:
    return _letters_of_all([text], [excluded])


def is_letter(text: str, excluded: Spans = ()) -> Flags:
    """For each character, whether `letters_of` has anything for it."""
    flags: Flags = _classified([text], [excluded])[1] >= _LETTER
    return flags


def _classified(texts: Sequence[str], excluded: Iterable[Spans]) -> tuple[Ints, Ints]:
    """The code and the class of each character of the texts as one, with a line break between each two."""
    original = to_codes("\n".join(texts)).astype(np.intp)
    gaps, first = [], 0
    for text, spans in zip(texts, excluded, strict=False):
        own = original[first : first + len(text)]
        if "&" in text and (spelt := list(find_entities(text))):
            for start, end, character in spelt:
                own[start], own[start + 1 : end] = ord(character), _ZERO_WIDTH
            text = from_codes(own)
        marks = list(spans)
        if "[" in text or "［" in text:
            marks += map(re.Match.span, _CITATION_MARK.finditer(text))
        if "&" in text or "<" in text:
            marks += map(re.Match.span, _MARKUP.finditer(text))
        gaps += [(first + start, first + min(end, len(text))) for start, end in marks]
        first += len(text) + 1
    classes = _classes(original)
    for start, end in gaps:
        classes[start:end] = _GAP
    return original, classes


def _letters_of_all(texts: Sequence[str], excluded: Iterable[Spans]) -> Letters:
    original, classes = _classified(texts, excluded)
    places = np.flatnonzero(classes >= _LETTER)
    codes, kept = _CODES.take(original.take(places)), classes.take(places)
    visible = classes[classes != _INVISIBLE] if (classes == _INVISIBLE).any() else classes
    in_word = (visible == _LETTER) | (visible == _SEVERAL)
    in_word[1:] &= in_word[:-1].copy()
    in_word[:1] = False
    letters = Letters(codes, places, kept == _HAN, ~in_word[visible >= _LETTER])
    several = np.flatnonzero(kept == _SEVERAL)
    return _spelt_out(letters, several, original) if len(several) else letters


def _spelt_out(letters: Letters, several: Ints, original: Ints) -> Letters:
    """Insert the remaining letters of the characters that fold to several, such as ligatures."""
    rests = [letters_of_character(chr(code))[1:] for code in original[letters.places[several]].tolist()]
    firsts = np.repeat(several, [len(rest) for rest in rests])
    return Letters(
        np.insert(letters.codes, firsts + 1, to_codes("".join(rests))),
        np.insert(letters.places, firsts + 1, letters.places[firsts]),
        np.insert(letters.han, firsts + 1, False),
        np.insert(letters.begins, firsts + 1, False),
    )


def _classes(codes: Ints) -> Ints:
    classes = _CLASSES.take(codes)
    if np.count_nonzero(classes) == len(classes):
        return classes
    for code in set(codes[classes == _UNSEEN].tolist()):
        character = chr(code)
        if letters := letters_of_character(character):
            _CODES[code] = ord(letters[0])
            single = _HAN if kind_of(letters[0]) == HAN_CHARACTER else _LETTER
            _CLASSES[code] = _SEVERAL if len(letters) > 1 else single
        else:
            _CLASSES[code] = _GAP if fold_character(character) and character not in FILLERS else _INVISIBLE
    return _CLASSES.take(codes)


# A Han character is its code point. Numbers and words are hashed into the ranges above those.
_BITS = 22
FIRST_NUMBER, FIRST_WORD, _UNITS = 2**18, 2**19, 2**_BITS
MIXER = np.uint32(0x9E3779B1)
_STEM_LETTERS = 5
# Surprisal is in nats. The tables hold tenths.
_UNLISTED_WORD, _UNLISTED_HAN, _NUMBER, _LEAST = 120, 100, 35, 10
_RARE = 95
_COUNT_SLOTS = 2**16
# A short text says little about how often it uses a word.
_PRIOR_UNITS = 300


def units_of(letters: Letters) -> tuple[Ints, Ints]:
    """The units, and the letter at which each starts, followed by the number of letters."""
    bounds = np.flatnonzero(np.append(letters.begins, True))
    units = letters.codes.take(bounds[:-1])
    words = np.flatnonzero(~letters.han.take(bounds[:-1]))
    starts, ends = bounds[words], bounds[words + 1]
    lengths = ends - starts
    lengths -= (lengths > 3) & (letters.codes[ends - 1] == ord("s"))
    hashes = np.zeros(len(words), np.uint32)
    for step in range(_STEM_LETTERS):
        longer = (hashes + letters.codes.take(starts + step, mode="clip")) * MIXER
        hashes = np.where(step < lengths, longer ^ (longer >> 15), hashes)
    units[words] = np.where(
        units[words] <= ord("9"),
        FIRST_NUMBER + hashes % (FIRST_WORD - FIRST_NUMBER),
        FIRST_WORD + hashes % (_UNITS - FIRST_WORD),
    )
    return units, bounds


def surprisal_of(units: Ints) -> Floats:
    """Minus the log of each unit's frequency, in the language or in this text, whichever is higher.

    A text's own topic words therefore tell little, and so does the rest of a Chinese word once it has begun.
    """
    alone, following = _background(units)
    slots = (units & (_COUNT_SLOTS - 1)).astype(np.intp)
    others = np.bincount(slots).take(slots).astype(np.float32) - np.float32(0.99)
    tenths = alone.take(units)
    tenths[1:] = np.minimum(
        tenths[1:], np.where(units[1:] < FIRST_NUMBER, following.take(_pairs(units)), 255)
    )
    surprisal: Floats = np.minimum(np.log((len(units) + _PRIOR_UNITS) / others), tenths * np.float32(0.1))
    return surprisal


def language_surprisal(units: Ints) -> Floats:
    """Minus the log of each unit's frequency in the language."""
    surprisal: Floats = _background(units)[0].take(units) * np.float32(0.1)
    return surprisal


def is_rare_word(units: Ints) -> Flags:
    return _english()[0].take(units) >= _RARE


@cache
def stop_words() -> Flags:
    """A table by unit. A longer stop word shares its stem with other words, so it is left out."""
    table = np.zeros(_UNITS, np.bool_)
    table[units_of(letters_of(" ".join(w for w in ENGLISH.split() if len(w) <= _STEM_LETTERS)))[0]] = True
    return table


def _pairs(units: Ints) -> Ints:
    slots: Ints = (units[:-1] * MIXER + units[1:]) * MIXER >> (32 - _BITS)
    return slots


def _background(units: Ints) -> tuple[Ints, Ints]:
    """Tenths of a nat: for each unit, and for each Han character after the one before it in a word."""
    return _bilingual() if units.min(initial=FIRST_NUMBER) < FIRST_NUMBER else _english()


@cache
def _english() -> tuple[Ints, Ints]:
    alone, following = np.full(_UNITS, _UNLISTED_WORD, np.uint8), np.full(_UNITS, 255, np.uint8)
    alone[:FIRST_NUMBER], alone[FIRST_NUMBER:FIRST_WORD] = _UNLISTED_HAN, _NUMBER
    units, _, frequencies = _listed("en")
    words = units >= FIRST_WORD
    _lower(alone, units[words], _totals(units, frequencies)[words] / frequencies.sum())
    return alone, following


@cache
def _bilingual() -> tuple[Ints, Ints]:
    alone, following = (table.copy() for table in _english())
    units, entries, frequencies = _listed("zh")
    han, totals = units < FIRST_NUMBER, _totals(units, frequencies)
    _lower(alone, units[han], totals[han] / frequencies.sum())
    joined = han[1:] & han[:-1] & (entries[1:] == entries[:-1])
    pairs = _pairs(units)[joined]
    _lower(following, pairs, _totals(pairs, frequencies[1:][joined]) / totals[:-1][joined])
    return alone, following


def _listed(language: str) -> tuple[Ints, Ints, Floats]:
    """The units of a language's word list, each with the number of its entry and that entry's frequency."""
    listed = rarities(language)
    letters = letters_of(" ".join(listed))
    units, bounds = units_of(letters)
    entries = np.cumsum([len(word) + 1 for word in listed]).searchsorted(letters.places[bounds[:-1]], "right")
    return units, entries, (10 ** -np.array(list(listed.values())))[entries]


def _totals(keys: Ints, frequencies: Floats) -> Floats:
    which = np.unique(keys, return_inverse=True)[1]
    return sums_by(which, frequencies, 0)[which]


def _lower(table: Ints, keys: Ints, chances: Floats) -> None:
    """Store the surprisals of these probabilities. Keys that collide keep the lowest."""
    np.minimum.at(table, keys, np.rint(-10 * np.log(chances)).clip(_LEAST, 255).astype(np.uint8))


# Spaces may have been put inside words. They are sought where a window of units has several fragments:
# rare short words, or single letters.
_FRAGMENTS, _WINDOW, _FRAGMENT_LETTERS = 4, 12, 4
_LONGEST_WORD = 20
# Costs on the word list's scale, which is minus log10 of a frequency.
_UNLISTED, _LONE_LETTER = 8.0, 5.0


def _false_word_starts(letters: Letters, units: Ints, bounds: Ints, texts: Ints) -> list[int]:
    """The letters that begin a unit only because their word was broken. `texts` has each one's first unit."""
    words = np.flatnonzero(~letters.han.take(bounds[:-1]))
    initials, lengths = letters.codes[bounds[words]], bounds[words + 1] - bounds[words]
    is_fragment = np.where(
        lengths == 1, initials != ord("a"), (lengths <= _FRAGMENT_LETTERS) & is_rare_word(units[words])
    )
    fragments = words[is_fragment & (initials >= ord("a")) & (initials <= ord("z"))]
    firsts, lasts = fragments[: 1 - _FRAGMENTS], fragments[_FRAGMENTS - 1 :]
    following = texts.searchsorted(firsts, "right")
    lows, highs = texts[following - 1], texts[following]
    close = np.column_stack([firsts, lasts, lows, highs])[(lasts - firsts < _WINDOW) & (lasts < highs)]
    windows: list[list[int]] = []
    for first, last, low, high in close.tolist():
        start, end = max(low, first - _WINDOW), min(high, last + _WINDOW)
        if windows and low <= windows[-1][0] and start <= windows[-1][1]:
            windows[-1][1] = end
        else:
            windows.append([start, end])
    return [letter for first, end in windows for letter in _rejoined(letters, bounds[first : end + 1])]


def _rejoined(letters: Letters, bounds: Ints) -> list[int]:
    """The likeliest way to put neighbouring pieces together as listed words (Viterbi)."""
    listed = rarities("en")
    text, cuts = from_codes(letters.codes[bounds[0] : bounds[-1]]), (bounds - bounds[0]).tolist()
    # Whether a single character parts each piece from the one before.
    close = (letters.places[bounds[:-1]] - letters.places[bounds[:-1] - 1] == 2).tolist()
    best = [(0.0, 0)]
    for end in range(1, len(cuts)):
        start = end - 1
        piece = text[cuts[start] : cuts[end]]
        cost = _LONE_LETTER if len(piece) == 1 and piece not in "ai" else listed.get(piece, _UNLISTED)
        choice = (best[start][0] + cost, start)
        while start and close[start] and cuts[end] - cuts[start - 1] <= _LONGEST_WORD:
            start -= 1
            if rarity := listed.get(text[cuts[start] : cuts[end]]):
                choice = min(choice, (best[start][0] + rarity, start))
        best.append(choice)
    found, end = [], len(cuts) - 1
    while end:
        start = best[end][1]
        found += bounds[start + 1 : end].tolist()
        end = start
    return sorted(found)


# Sizes are in Han characters. One says about as much as this many letters.
LETTERS_PER_HAN = 3.3
FIRST_HAN = 0x3007


@dataclass(frozen=True, eq=False)
class PreparedText:
    id: str
    text: str
    pages: tuple[int, ...]
    letters: Ints
    places: Ints  # of each letter in the text
    units: Ints
    bounds: Ints  # the first letter of each unit, and then the number of letters
    rejoined: tuple[int, ...]  # the letters before which a word was broken

    @cached_property
    def surprisal(self) -> Floats:
        return surprisal_of(self.units)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A cluster may deliver arrays at odd addresses, where a memoryview cannot read them."""
        vars(self).update(
            state, **{name: np.require(state[name], requirements="A") for name in ("places", "bounds")}
        )

    def page_at(self, offset: int) -> int | None:
        return bisect_right(self.pages, offset) if self.pages else None

    def unit_at(self, letter: int) -> int:
        """The first unit that starts at this letter or after it."""
        return bisect_left(self.bounds.data, letter)

    def letter_at(self, offset: int) -> int:
        """The first letter at this offset of the text or after it."""
        return bisect_left(self.places.data, offset)

    def size(self, start: int, end: int) -> float:
        """Of a range of letters, in Han characters."""
        han = int(np.count_nonzero(self.letters[start:end] >= FIRST_HAN))
        return han + (end - start - han) / LETTERS_PER_HAN


def prepare(document: Document | str, excluded: Spans = ()) -> PreparedText:
    """A document less some spans, which may overlap and come in any order."""
    return prepare_each([Document(document) if isinstance(document, str) else document], [excluded])[0]


def prepare_each(documents: Sequence[Document], excluded: Iterable[Spans] = repeat(())) -> list[PreparedText]:
    """Much quicker than `prepare` for many short texts. They share their arrays' memory."""
    letters = _letters_of_all([document.text for document in documents], excluded)
    offsets = bounds_of(len(document.text) + 1 for document in documents)
    firsts = letters.places.searchsorted(offsets)
    units, bounds = units_of(letters)
    if broken := _false_word_starts(letters, units, bounds, bounds.searchsorted(firsts)):
        letters.begins[broken] = False
        units, bounds = units_of(letters)
    places = (letters.places - np.repeat(offsets[:-1], np.diff(firsts))).astype(np.int32)
    bounds, first_units = bounds.astype(np.int32), bounds.searchsorted(firsts)
    ranges = pairwise(firsts.tolist()), pairwise(first_units.tolist())
    return [
        PreparedText(
            document.id,
            document.text,
            document.pages,
            letters.codes[start:end],
            places[start:end],
            units[first:after],
            bounds[first : after + 1] - start,
            tuple(letter - start for letter in broken[bisect_left(broken, start) : bisect_left(broken, end)]),
        )
        for document, (start, end), (first, after) in zip(documents, *ranges, strict=True)
    ]


SENTENCE_END = re.compile(r"[。！？．]|[.!?](?![0-9a-z])|\n(?:[^\S\n]*\n|(?<=[^\x00-\x7f]\n))")
_CLOSING = re.compile(r"[^\w\s(（\[［“‘《「『【]{0,8}")
_OPENING = re.compile(r"[(（\[［“‘《「『【\"]{1,4}\Z")
_WORD = re.compile(r"[^\W_]")


def sentence_starts(document: PreparedText, first: int, last: int) -> list[int]:
    """The units from `first` to `last` that start a sentence. The end of the text counts as one.

    A pattern is enough: a boundary only attracts a passage's edge, and it saves parsing the whole archive.
    """
    count = len(document.units)
    low = int(document.places[document.bounds[first] - 1]) if first else 0
    high = int(document.places[document.bounds[last]]) if last < count else len(document.text)
    stops = (stop.end() for stop in SENTENCE_END.finditer(document.text, low, high + 1))
    units = [0, *(document.unit_at(document.letter_at(stop)) for stop in stops), count]
    return [unit for unit in units if first <= unit <= last]


def span_of(document: PreparedText, start: int, end: int) -> Span:
    """A range of letters as offsets in the text, with the punctuation that belongs to it."""
    text = document.text
    first, last = int(document.places[start]), int(document.places[end - 1]) + 1
    if start == 0 and not _WORD.search(text, 0, first):
        first = len(text) - len(text.lstrip())
    elif opening := _OPENING.search(text, max(0, first - 4), first):
        first = opening.start()
    if end == len(document.letters) and not _WORD.search(text, last):
        last = len(text.rstrip())
    elif closing := _CLOSING.match(text, last):
        last = closing.end()
    return Span(first, last)
