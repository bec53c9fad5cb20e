"""How texts write the terms that they are counted by, for showing terms to people."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from wenmai.core.arrays import changes
from wenmai.similarity.corpus import counted_terms
from wenmai.similarity.features import CHARACTER_MARK
from wenmai.text.analyzer import STOP, Words
from wenmai.text.batch import JoinedWords
from wenmai.text.folding import to_codes
from wenmai.text.wordbook import spelt
from wenmai.text.wraps import unwrap
from wenmai.vectors.counts import Bag, TermMatrix, bags_in

# What is shown of a shared term, and for a character of two different words, those words.
Spelling: TypeAlias = tuple[str, tuple[str, str] | None]


class Spellings(NamedTuple):
    """A text's terms in order, and how it first writes each. Both are joined by line breaks."""

    terms: str
    written: str

    @classmethod
    def of(cls, text: str, words: Words) -> "Spellings":
        terms, ids = counted_terms(words)
        found, places = np.unique(ids, return_index=True)
        places = places[found != STOP]
        spans = zip(words.starts[places].tolist(), words.ends[places].tolist(), strict=True)
        return cls("\n".join(terms), "\n".join(_on_one_line(text[start:end] for start, end in spans)))


def _on_one_line(words: Iterable[str]) -> list[str]:
    return [unwrap(word) if "\n" in word else word for word in words]


def spelt_bags(words: JoinedWords) -> list[tuple[Bag, Spellings]]:
    """Each document's bag, with `Spellings.of` it unless it has only stop words."""
    bags, firsts = bags_in(words)
    written = _on_one_line(spelt(to_codes(words.text), words.starts.take(firsts), words.ends.take(firsts)))
    bounds = pairwise(accumulate((len(bag.counts) for bag in bags), initial=0))
    return [
        (bag, Spellings(bag.joined_terms, "\n".join(written[start:end])))
        for bag, (start, end) in zip(bags, bounds, strict=True)
    ]


def first_written(counts: TermMatrix, written: Sequence[str]) -> list[str]:
    """How a corpus first writes each term. `counts` is of bags, and `written` of their `Spellings`."""
    # Terms are numbered as they are met, so a new one is the highest so far.
    firsts = np.flatnonzero(changes(np.maximum.accumulate(counts.columns)))
    rows = counts.rows[firsts]
    places = (firsts - counts.row_starts()[rows]).tolist()
    starts = np.flatnonzero(changes(rows))
    found: list[str] = []
    for row, (start, end) in zip(rows[starts].tolist(), pairwise([*starts.tolist(), len(rows)]), strict=True):
        found += map(written[row].split("\n").__getitem__, places[start:end])
    return found


def shared_spellings(terms: Iterable[str], ours: Spellings, theirs: Spellings) -> list[Spelling]:
    """How a text writes terms that it shares with another. A shared word's character goes under that word."""
    words = dict(zip(ours.terms.split("\n"), ours.written.split("\n"), strict=True))
    shared = None
    found: list[Spelling] = []
    for term in terms:
        if term in words or not term.startswith(CHARACTER_MARK):
            found.append((words.get(term, term), None))
            continue
        if shared is None:
            others = dict(zip(theirs.terms.split("\n"), theirs.written.split("\n"), strict=True))
            shared = "\n".join(filter(others.__contains__, words))
        character = term[1:]
        if character in shared:
            found.append((words[_holder(shared, character)], None))
        elif character in ours.terms and character in theirs.terms:
            word = words[own := _holder(ours.terms, character)]
            letter = word[own.index(character)] if len(word) == len(own) else character
            found.append((letter, (word, others[_holder(theirs.terms, character)])))
        else:
            found.append((term, None))
    return found


def _holder(lines: str, character: str) -> str:
    """The first line that has the character."""
    place = lines.index(character)
    end = lines.find("\n", place)
    return lines[lines.rfind("\n", 0, place) + 1 : end if end >= 0 else None]
