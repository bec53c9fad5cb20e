"""Candidate keywords: short runs of neighbouring words that start and end with a content word."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, changes, renumbered, spread, stable_order, sums_by
from wenmai.core.document import Role
from wenmai.keywords.tokens import WordFeatures, is_one_of
from wenmai.text.lexicon import Tag

LONGEST_PHRASE = 5
_EVERYDAY = 3.9  # the rarity of 感到 and 达到 is under this, and that of 回收 over
_NEARLY_ALWAYS = 0.8
_SIZEABLE, _LONGEST_IN_PASSING = 250, 2  # in words. Few abstracts are longer than the first.


@dataclass(frozen=True)
class Phrases:
    """Distinct phrases, and their occurrences in the topical parts of each document.

    Phrases are in the order in which they first start, the longer first. Occurrence k is of phrase `ids[k]`,
    and runs from word `starts[k]` up to word `ends[k]`. Occurrences are sorted by phrase and then by place,
    and phrase p's begin at `firsts[p]`.
    """

    ids: Ints
    starts: Ints
    ends: Ints
    firsts: Ints
    counts: Ints
    first_words: Ints  # where each phrase first starts
    lengths: Ints  # in words

    @classmethod
    def of(cls, labels: Ints, starts: Ints, ends: Ints) -> "Phrases":
        """From occurrences in reading order within each label. Equal labels mean one phrase."""
        lengths = ends - starts
        longest = lengths.max(initial=0)
        ranks = (_first_alike(labels, starts) + 1) * longest - lengths
        order = stable_order(ranks) if ranks.max(initial=0) < 2**31 else np.argsort(ranks, kind="stable")
        is_first, starts, ends = changes(ranks[order]), starts[order], ends[order]
        ids, firsts = is_first.cumsum() - 1, np.flatnonzero(is_first)
        return cls(ids, starts, ends, firsts, np.bincount(ids), starts[firsts], (ends - starts)[firsts])

    def __len__(self) -> int:
        return len(self.firsts)

    def only(self, kept: Flags) -> "Phrases":
        rows, own = np.flatnonzero(kept), np.flatnonzero(kept.take(self.ids))
        counts = self.counts.take(rows)
        return Phrases(
            np.repeat(np.arange(len(rows)), counts),
            self.starts.take(own),
            self.ends.take(own),
            counts.cumsum() - counts,
            counts,
            self.first_words.take(rows),
            self.lengths.take(rows),
        )

    def mean(self, by_occurrence: Floats | Ints | Flags) -> Floats:
        means = by_occurrence.take(self.firsts).astype(np.float64)
        phrases, owners, occurrences = self._repeated
        means[phrases] = sums_by(owners, by_occurrence.take(occurrences), 0) / self.counts.take(phrases)
        return means

    def ever(self, by_occurrence: Flags) -> Flags:
        found = by_occurrence.take(self.firsts)
        phrases, owners, occurrences = self._repeated
        found[phrases.take(owners.compress(by_occurrence.take(occurrences)))] = True
        return found

    def times(self, by_occurrence: Flags) -> Ints:
        """How many of each phrase's occurrences are flagged."""
        return np.bincount(self.ids.compress(by_occurrence), minlength=len(self))

    def total(self, by_word: Floats | Ints | Flags) -> Floats:
        """The sum of a value over each phrase's words, where it first occurs.

        A running sum would be simpler, but its rounding would depend on the documents before.
        """
        totals = by_word.take(self.first_words).astype(np.float64)
        owners, words = self._later_words
        np.add.at(totals, owners, by_word.take(words).astype(np.float64, copy=False))
        return totals

    def count(self, by_word: Flags) -> Ints:
        """As `total`, and quicker where few words are flagged."""
        owners, words = self._later_words
        counts: Ints = np.bincount(owners.compress(by_word.take(words)), minlength=len(self))
        counts += by_word.take(self.first_words)
        return counts

    def commonest_repeats(self, neighbours: Ints, counted: Flags) -> Floats:
        """How often each phrase's commonest neighbour comes again, in the occurrences that are counted."""
        width, repeated = neighbours.max(initial=0) + 1, (self.counts > 1)[self.ids]
        pairs, counts = np.unique(
            (self.ids * width + neighbours).compress(counted & repeated), return_counts=True
        )
        repeats = np.zeros(len(self), counts.dtype)
        np.maximum.at(repeats, pairs // width, counts - 1)
        return repeats.astype(np.float64)

    @cached_property
    def _repeated(self) -> tuple[Ints, Ints, Ints]:
        """The phrases that recur, each of their occurrences' place in that list, and those occurrences."""
        phrases = np.flatnonzero(self.counts > 1)
        counts = self.counts[phrases]
        return phrases, np.repeat(np.arange(len(phrases)), counts), spread(self.firsts[phrases], counts)

    @cached_property
    def _later_words(self) -> tuple[Ints, Ints]:
        """For every word after a phrase's first: the phrase, and the word."""
        longer = np.flatnonzero(self.lengths > 1)
        sizes = self.lengths[longer] - 1
        return np.repeat(longer, sizes), spread(self.first_words[longer] + 1, sizes)


def _first_alike(labels: Ints, places: Ints) -> Ints:
    """For each item, the first place that has its label."""
    firsts = np.full(labels.max(initial=0) + 1, np.iinfo(np.intp).max)
    np.minimum.at(firsts, labels, places)
    return firsts[labels]


def _lengthened(tokens: WordFeatures, labels: Ints, next_words: Ints) -> Ints:
    """New labels, from 0, for the runs of words once each is extended by its next word."""
    return np.unique(labels * len(tokens.keys) + tokens.keys[next_words], return_inverse=True)[1]


def find_phrases(tokens: WordFeatures, in_passing: Flags | None = None) -> Phrases:
    """Runs of up to `LONGEST_PHRASE` words, and titles between 《 and 》, which are never cut.

    From a word that is `in_passing`, a run that occurs nowhere else has `_LONGEST_IN_PASSING` words at most.
    """
    content, hyphenated, in_work = tokens.content, tokens.hyphenated, tokens.in_work
    # A hyphen makes a function word part of a term: "difference-in-differences", "opt-out".
    usable = content | (tokens.have("function word") & ~tokens.han & (hyphenated[:-1] | hyphenated[1:]))
    opens = np.where(in_work, ~tokens.adjacent[:-1], (usable | tokens.have("prefix")) & ~hyphenated[:-1])
    closes = np.where(in_work, ~tokens.adjacent[1:], usable & ~hyphenated[1:])
    extends = tokens.adjacent & np.append(usable | in_work | tokens.have("of"), False)  # "quality of service"
    telling = np.append(0, np.cumsum(content & (~tokens.tagged(Tag.NUMBER) | in_work)))

    starts = np.flatnonzero(opens & tokens.topical)
    labels, used = tokens.keys[starts], 0
    found = []
    for length in count(1):
        if in_passing is not None and length > _LONGEST_IN_PASSING:
            kept = np.flatnonzero((np.bincount(labels)[labels] > 1) | ~in_passing[starts])
            starts, labels = starts[kept], labels[kept]
        ends = starts + length
        whole = np.flatnonzero(closes[ends - 1] & (telling[ends] > telling[starts]))
        found.append((used + labels[whole], starts[whole], ends[whole]))
        used += labels.max(initial=0) + 1
        longer = np.flatnonzero(extends[ends] if length < LONGEST_PHRASE else extends[ends] & in_work[starts])
        if not len(longer):
            break
        starts, labels = starts[longer], _lengthened(tokens, labels[longer], ends[longer])
    return Phrases.of(*map(np.concatenate, zip(*found, strict=True)))


def find_terms(tokens: WordFeatures) -> Phrases:
    """The phrases that are well formed, are titles of works, or are in the user's dictionary."""
    phrases = find_phrases(tokens, _in_passing(tokens))
    works = phrases.ever(tokens.in_work[phrases.starts])
    return phrases.only(~_flawed(tokens, phrases) | works | dictionary_entries(tokens, phrases))


def _in_passing(tokens: WordFeatures) -> Flags | None:
    """Longer Chinese has many runs that occur once. They are never chosen, unless the text marks them."""
    batch = tokens.batch
    sizes = batch.totals(tokens.han & tokens.topical)
    if sizes.max(initial=0) <= _SIZEABLE:
        return None
    marked = batch.has_role(Role.TITLE, Role.KEYWORDS, Role.HEADING) | tokens.in_work | ~tokens.han
    marked |= is_one_of(tokens.codes[batch.starts - 1], '"“「')
    return np.asarray(~marked & (sizes > _SIZEABLE)[batch.word_documents])


def dictionary_entries(tokens: WordFeatures, phrases: Phrases) -> Flags:
    batch, found = tokens.batch, np.zeros(len(phrases), np.bool_)
    if batch.analyzer.dictionary:
        single = np.flatnonzero(phrases.lengths == 1)
        forms, places = renumbered(batch.forms[phrases.first_words[single]])
        found[single] = np.array(list(map(batch.analyzer.is_entry, batch.book.spell(forms))), np.bool_)[
            places
        ]
    return found


def _flawed(tokens: WordFeatures, phrases: Phrases) -> Flags:
    """The phrases that read as a quantity or as a piece of a clause.

    These are rules and not weights, because the abstracts that the weights were fitted on hold few of them.
    """
    clause_word, figure = tokens.have("clause word"), tokens.have("figure")
    first, several = phrases.first_words, phrases.lengths > 1
    last = first + phrases.lengths - 1
    compounded = tokens.hyphenated[:-1] | tokens.hyphenated[1:]

    flawed = phrases.count(clause_word & ~compounded) > 0
    # A user's stop list frees the function words, but they still make no phrase with their neighbours.
    loose = tokens.have("function word") & ~compounded
    flawed |= several & (phrases.count(loose) > (loose & tokens.have("prefix"))[first])
    bad_edge = tokens.have("bad edge") & ~compounded & ~tokens.capital
    bad_start = tokens.have("bad start") & ~compounded
    flawed |= bad_edge[first] | bad_edge[last] | (bad_start[first] & ~_numbered_names(tokens, phrases))
    before_clause_word = np.roll(clause_word & ~changes(tokens.batch.word_documents), -1)
    flawed |= ~phrases.ever(~(figure & before_clause_word)[phrases.ends - 1])  # rose 7 pct
    flawed |= several & (phrases.count(tokens.tagged(Tag.TIME)) == phrases.lengths)  # 周一下午
    flawed |= phrases.count(figure & np.roll(figure, 1) & tokens.hyphenated[:-1]) > 1  # Meeting 2024-01-10
    flawed |= figure[first] & figure[last]  # 14 CFR 39
    flawed |= _cut_from_chinese(tokens, phrases, figure)
    flawed |= _cut_from_english(tokens, phrases, compounded)
    flawed |= _cut_at_a_prefix(tokens, phrases)
    return flawed


def _nearly_always(phrases: Phrases, by_occurrence: Flags) -> Flags:
    owners = phrases.ids.compress(by_occurrence)
    found = np.zeros(len(phrases), np.bool_)
    found[owners] = np.bincount(owners)[owners] >= _NEARLY_ALWAYS * phrases.counts[owners]
    return found


def _numbered_names(tokens: WordFeatures, phrases: Phrases) -> Flags:
    """Names that start with a number (737 MAX, 985高校). A unit (16 GB) follows many numbers."""
    after_figure = np.roll(tokens.have("figure"), 1) & tokens.adjacent[:-1]
    words = np.flatnonzero(after_figure)
    digits, tags = tokens.sizes[words - 1], tokens.tags[words]
    english = (
        tokens.capital[words]
        & (tags != Tag.PLURAL.value)
        & (tags != Tag.TIME.value)
        & ~tokens.have("month")[words]
    )
    chinese = tokens.han[words] & (tags == Tag.NOUN.value) & (tokens.sizes[words] > 1) & (digits > 2)
    words = words[(english | chinese) & (digits > 1) & (digits < 6)]
    pairs = _lengthened(tokens, tokens.keys[words - 1], words)
    together = np.bincount(pairs)[pairs]
    constant = 2 * together > np.bincount(tokens.keys[after_figure])[tokens.keys[words]]
    introduced = tokens.adjacent[words - 1] & (tokens.tagged(Tag.DETERMINER) | tokens.capital)[words - 2]
    opens = np.zeros(len(after_figure), np.bool_)
    opens[words[constant & ((together > 1) | (introduced & ~tokens.han[words]))] - 1] = True
    return phrases.ever(opens[phrases.starts]) & (phrases.lengths > 1)


def _cut_at_a_prefix(tokens: WordFeatures, phrases: Phrases) -> Flags:
    """A phrase without the prefix that it nearly always has (正当利益), or a negated clause (不承担)."""
    prefix, first = tokens.have("prefix"), phrases.first_words
    bound = _nearly_always(phrases, (np.roll(prefix, 1) & tokens.adjacent[:-1])[phrases.starts])
    last = first + phrases.lengths - 1
    second = np.minimum(first + 1, last)
    # What ends its clause is a quality too, whatever the lexicon calls it: 不新鲜, 不满意.
    final = (phrases.lengths == 2) & phrases.ever(~tokens.adjacent[phrases.ends])
    qualifies = ((tokens.tags[second] == Tag.ADJECTIVE.value) | final) & (tokens.sizes[second] > 1)
    names = (tokens.tagged(Tag.NOUN, Tag.TERM)[last] | (phrases.lengths > 2)) & (phrases.counts > 1)
    flawed: Flags = bound | (prefix[first] & ~tokens.content[first] & ~qualifies & ~names)
    return flawed


def _cut_from_chinese(tokens: WordFeatures, phrases: Phrases, figure: Flags) -> Flags:
    """A figure's unit (元出资额), a stray character (窃电后, 币挖掘机), or half a clause (降幅达到)."""
    first, seldom = phrases.first_words, phrases.counts <= 2  # a headline is often given twice
    last, several = first + phrases.lengths - 1, phrases.lengths > 1
    tags, single = tokens.tags, tokens.han & (tokens.sizes == 1)
    after_figure = np.roll(figure, 1) & tokens.adjacent[:-1]
    after_han = np.roll(tokens.han & tokens.content, 1) & tokens.adjacent[:-1]
    unit = after_figure & (single | (tokens.han & (tags == Tag.NUMBER.value)) | tokens.have("magnitude"))
    dangling = single & tokens.tagged(Tag.VERB, Tag.ADVERB, Tag.PREPOSITION, Tag.CONJUNCTION)
    flawed = _nearly_always(phrases, unit[phrases.starts])
    flawed |= ~seldom & tokens.han[first] & _nearly_always(phrases, after_figure[phrases.starts])  # 公里
    flawed |= several & (unit | (single & (tags == Tag.TIME.value)))[last]
    everyday = tokens.han & (tokens.rarities < _EVERYDAY) & tokens.tagged(Tag.VERB, Tag.CONJUNCTION)
    stray = single & after_han & (tags != Tag.ADJECTIVE.value) & ~tokens.have("prefix")
    flawed |= several & seldom & ((dangling | everyday)[last] | (stray | everyday)[first])
    # However often it recurs, a verb that is nearly always followed by its object ends no term: 数据来自.
    verb, following = tokens.han & (tags == Tag.VERB.value), np.minimum(phrases.ends, len(tags) - 1)
    has_object = tokens.adjacent[phrases.ends] & tokens.content[following]
    flawed |= several & (verb & everyday)[last] & _nearly_always(phrases, has_object)
    flawed |= verb[last] & _nearly_always(phrases, has_object & figure[following])  # 产量下跌5%
    return flawed


def _cut_from_english(tokens: WordFeatures, phrases: Phrases, compounded: Flags) -> Flags:
    """A clause (algorithm failed, sensor hides damage), or the tail of a pair (the D of A/D)."""
    first = phrases.first_words
    last = first + phrases.lengths - 1
    # A capital may mean a name or an acronym, such as LED, whatever the lexicon says.
    plain = ~tokens.han & ~compounded & ~tokens.capital
    is_verb = plain & tokens.tagged(Tag.VERB, Tag.PARTICIPLE)
    # Inside a phrase, what looks like a plural is a verb or a verb's subject.
    plural = plain & tokens.tagged(Tag.PLURAL)
    inside = phrases.count(plural) - plural[first] - plural[last] > 0
    flawed: Flags = (is_verb[last] | inside) & (phrases.counts == 1)
    # However often it recurs, an inflected verb joins its subject or object in no term: FAA proposes.
    finite = is_verb & tokens.have("may be plural")
    goes_on = _nearly_always(phrases, tokens.adjacent[phrases.ends])
    flawed |= ((finite | (plain & tokens.tagged(Tag.PARTICIPLE)))[last] & goes_on) | finite[first]
    after_slash = (tokens.codes[tokens.batch.starts - 1] == ord("/")) & (tokens.sizes == 1) & ~tokens.han
    flawed |= ~phrases.ever(~after_slash[phrases.starts])
    return flawed
