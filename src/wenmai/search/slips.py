"""What a query that found nothing may have meant: near spellings, words that sound the same, and pinyin.

Only what the library holds is ever offered.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from string import ascii_lowercase
from typing import TypeAlias

import numpy as np

from wenmai.core.arrays import Ints, best_first
from wenmai.core.document import Span
from wenmai.index import Field, phrase_tokens
from wenmai.search.collection import Collection
from wenmai.search.compounds import Compounds, decoded
from wenmai.search.matching import Occurrences, any_between
from wenmai.text.folding import fold_text
from wenmai.text.lexicon import UNLISTED, rarity
from wenmai.text.scripts import is_han

# From an offset of what was typed: each offset that one character may lead to, with those characters.
Steps: TypeAlias = Callable[[int], Iterable[tuple[int, Sequence[str]]]]

# A query with more words than this that finds nothing is about something else.
_MOST_WORDS = 12
_SHORTEST, _SHORTEST_WITH_TWO_SLIPS, _LONGEST = 4, 8, 40
# A word that is less rare than this was meant as it stands: "wheat" is no slip for "heat".
_COMMON = 5.7
_TERMS_TRIED = 4
_LONGEST_CHINESE, _LONGEST_SYLLABLE = 16, 6
# A character's later readings are archaic.
_READINGS = 3
# The commonest runs of characters that are followed further from each offset.
_BEAM = 30
_WORD = re.compile(r"(?<![\w.-])[^\W\d_]+(?:['’][^\W\d_]+)*(?![\w]|[-.]\d)")
_SCRIPTS = re.compile(r"[^\u2e80-\U0003ffff]+|[\u2e80-\U0003ffff]+")


class Slips:
    """Keep one for as long as its collection is current."""

    def __init__(self, collection: Collection, lists: Occurrences) -> None:
        self._collection, self._analyzer, self._lists = collection, collection.analyzer, lists

    def mended(self, query: str, loose: Iterable[Span], *, rare_only: bool = False) -> str:
        """The query with the likeliest replacement for each word in these spans that no document holds."""
        words = list(islice(_words_in(query, loose), _MOST_WORDS + 1))
        if len(words) > _MOST_WORDS:
            return query
        if rare_only and any(rarity(fold_text(query[start:end])) < _COMMON for start, end in words):
            return query
        pieces, done, mended, strange = [], 0, 0, 0
        for place, (start, word_end) in enumerate(words):
            if start < done:
                continue
            for end, meant in self._readings_from(query, words[place:]):
                if meant:
                    pieces += [query[done:start], meant]
                    done, mended = end, mended + 1
                    break
            else:
                form = fold_text(query[start:word_end])
                strange += rarity(form) >= _COMMON and not self._is_held(form)
        # Among words that are strange and like none in the library, one that is like some is so by chance.
        return query if strange > mended else "".join([*pieces, query[done:]])

    def _readings_from(self, query: str, words: Sequence[Span]) -> Iterator[tuple[int, str | None]]:
        """What the first word may stand for, and where that ends: pinyin may run on over spaces."""
        start, end = words[0]
        form = fold_text(query[start:end])
        if not form or len(form) > _LONGEST or self._is_held(form):
            return
        if all(map(is_han, form)):
            yield end, self._same_sound(form)
        elif form.isascii():
            for _, last in reversed(words):
                if re.fullmatch("[a-z' ]+", typed := fold_text(query[start:last])) and (
                    last == end or not re.search(r"\b(?:AND|OR|NOT)\b", query[start:last])
                ):
                    yield last, self._from_pinyin(typed)
            yield end, self._near_spelling(form)

    def _is_held(self, text: str) -> bool:
        return bool(len(self._lists.of_phrase(phrase_tokens(text, self._analyzer))))

    def _near_spelling(self, form: str) -> str | None:
        """One slip from a form of a term, or two in a long word. The nearest wins, then the commonest."""
        (stem,) = self._analyzer.terms_of([form])
        if not stem or not form.isalpha() or len(form) < _SHORTEST or rarity(form) < _COMMON:
            return None
        from rapidfuzz.distance import OSA

        def slips(spelling: str) -> int:
            return OSA.distance(spelling, form)

        edits = _edits(form)
        words = [edit for edit in edits if rarity(edit) < UNLISTED]
        is_long = len(form) >= _SHORTEST_WITH_TWO_SLIPS
        terms = self._commonest(self._analyzer.terms_of(edits))
        terms = terms or self._commonest(self._two_slips_from(form, stem) if is_long else ())
        found = [
            min(self._spellings(term, words), key=lambda one: (slips(one), rarity(one)), default="")
            for term in terms
        ]
        # One slip from a known word, a short one is no slip for another that lies further off.
        return min(
            (one for one in found if one and (is_long or not words or one in edits)), key=slips, default=None
        )

    def _spellings(self, term: str, words: Sequence[str]) -> list[str]:
        """The index holds stems, so a document has to show how a word is spelt, unless it is in `words`."""
        documents = self._lists.postings(Field.WORDS, term).documents
        lengths = self._lists.index.lengths(Field.WORDS)[documents]
        (document,) = self._collection.documents(
            self._collection.first_by_id(documents[lengths == lengths.min()], 1)
        )
        forms = [*words, *self._analyzer.words(document).forms, *self._analyzer.words(document.title).forms]
        return [form for form, own in zip(forms, self._analyzer.terms_of(forms), strict=True) if own == term]

    def _two_slips_from(self, form: str, stem: str) -> Iterator[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        for bucket in Compounds(self._lists.index, self._analyzer).buckets:
            for typed in {form, stem}:
                if len(typed) >= _SHORTEST_WITH_TWO_SLIPS - 1 and abs(bucket.itemsize - len(typed)) <= 2:
                    # People seldom slip on the first letter.
                    edges = np.array([typed[0].encode(), typed[0].encode() + b"\xff"])
                    terms = decoded(bucket[slice(*bucket.searchsorted(edges))])
                    near = process.extract(typed, terms, scorer=OSA.distance, score_cutoff=2, limit=None)
                    yield from (term for term, _, _ in near if term.isalpha())

    def _commonest(self, terms: Iterable[str]) -> list[str]:
        listed = sorted(set(terms) - {""})
        frequencies = self._lists.index.frequencies(Field.WORDS, listed)
        return [
            listed[place]
            for place in best_first(frequencies.astype(float))[:_TERMS_TRIED].tolist()
            if frequencies[place]
        ]

    def _from_pinyin(self, typed: str) -> str | None:
        if not self._lists.index.total_length(Field.CHARACTERS):
            return None
        letters = typed.replace("v", "u")

        def steps(offset: int) -> Iterator[tuple[int, Sequence[str]]]:
            for end in range(offset + 1, min(offset + _LONGEST_SYLLABLE, len(letters)) + 1):
                if characters := self._by_sound.get(letters[offset:end]):
                    yield len(letters) - len(letters[end:].lstrip("' ")), characters

        found = self._cover(len(letters), steps, lambda _: None)
        return " ".join(found) if found else None

    def _same_sound(self, typed: str) -> str | None:
        if len(typed) > _LONGEST_CHINESE or not self._lists.index.total_length(Field.CHARACTERS):
            return None
        sounds = _sounds(typed)

        def steps(offset: int) -> Iterator[tuple[int, Sequence[str]]]:
            alike = [character for sound in sounds[offset] for character in self._by_sound.get(sound, ())]
            yield offset + 1, list(dict.fromkeys(alike))

        def kept(offset: int) -> str | None:
            return None if all(self._analyzer.terms_of([typed[offset]])) else typed[offset]

        found = "".join(self._cover(len(typed), steps, kept) or ())
        # A common word of which no character is left was meant as it stands.
        is_other = rarity(typed) < _COMMON and not set(found) & set(typed)
        return found if found and not is_other else None

    def _cover(self, size: int, steps: Steps, kept: Callable[[int], str | None]) -> list[str] | None:
        """The fewest runs that documents hold and that together sound like all that was typed.

        `kept` gives the character at an offset if it may stand between runs as it is.
        """
        places = cache(lambda character: self._lists.places(Field.CHARACTERS, character))

        @cache
        def rest(offset: int) -> tuple[str, ...] | None:
            if offset == size:
                return ()
            options = [*self._runs(offset, size, steps, places)]
            if single := kept(offset):
                options.append((offset + 1, single))
            covers = ((run, *after) for end, run in options if (after := rest(end)) is not None)
            return min(covers, key=len, default=None)

        return list(found) if (found := rest(0)) else None

    def _runs(
        self, start: int, size: int, steps: Steps, places: Callable[[str], Ints]
    ) -> list[tuple[int, str]]:
        """For each offset that a run of whole words reaches, furthest first, the commonest such run."""
        reached: defaultdict[int, list[tuple[str, Ints]]] = defaultdict(list)
        for end, characters in steps(start):
            reached[end] += [(character, places(character)) for character in characters]
        found = []
        for offset in range(start + 1, size + 1):
            runs = sorted(reached[offset], key=lambda run: (-len(run[1]), run[0]))[:_BEAM]
            if best := next((run for run, held in runs if len(held) and self._is_wording(run)), None):
                found.append((offset, best))
            for end, characters in steps(offset) if runs and offset < size else ():
                for run, held in runs:
                    for character in characters:
                        if len(further := held[any_between(places(character), held, len(run))]):
                            reached[end].append((run + character, further))
        return found[::-1]

    def _is_wording(self, run: str) -> bool:
        """Two characters follow each other by chance too often, so they must be a word, and no stop word."""
        if len(run) != 2:
            return len(run) > 2
        is_word = rarity(run) < UNLISTED or len(self._lists.postings(Field.WORDS, run).documents) > 0
        return is_word and all(self._analyzer.terms_of([run]))

    @cached_property
    def _by_sound(self) -> dict[str, list[str]]:
        characters, found = self._lists.index.terms(Field.CHARACTERS), defaultdict(list)
        for character, sounds in zip(characters, _sounds(characters), strict=True):
            for sound in sounds:
                found[sound].append(character)
        return dict(found)


def _words_in(query: str, spans: Iterable[Span]) -> Iterator[Span]:
    for span in sorted(spans):
        for run in _SCRIPTS.finditer(query, *span):
            for word in _WORD.finditer(run[0]):
                yield Span(run.start() + word.start(), run.start() + word.end())


def _sounds(characters: Iterable[str]) -> list[list[str]]:
    """Each character's readings, without tones, and with ü as u."""
    from pypinyin import Style, pinyin

    readings = pinyin(list(characters), Style.NORMAL, heteronym=True)
    return [list(dict.fromkeys(sound.replace("v", "u") for sound in own[:_READINGS])) for own in readings]


def _edits(word: str) -> list[str]:
    """All that lack a letter, have one more or another, or have two the other way round."""
    edits = set()
    for head, tail in ((word[:place], word[place:]) for place in range(len(word) + 1)):
        edits |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        edits.update(head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:]))
    return sorted(edits - {word})
