"""Phrases that recur because of a document's form, and say nothing of its subject.

These are rules and not weights, because each is too rare in the sets with chosen keywords to be fitted.
"""

import re
from functools import cached_property

import numpy as np

from wenmai.core.arrays import Flags, Ints, changes, distinct, mixed
from wenmai.core.document import Role
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.tokens import WordFeatures, WordView, is_one_of, of_next
from wenmai.text.lexicon import Tag

_OFTEN = 3
_ITSELF = re.compile("本(?:合同|协议|办法|条例|规定|细则|章程|标准|规范|通知|公告|报告|政策|公司|[法条章院])")
_NUMBERED_PART = re.compile("第[一二三四五六七八九十百零]+[版条章节款项步期]")
# Rarities: 使用 is under the first, 企业 and 项目 under the second, 培育 and "tenant" under the third.
_LIGHT, _EVERYDAY, _COMMON = 350, 400, 550
_MANY_OBJECTS = 5
# A verb opens about a quarter of a government report's clauses, and a tenth of a paper's.
_EXHORTING = 0.18
_FEWEST_ACTIONS = 50
_SPARE_ACTIONS = 30  # beyond that share, since one list of tasks would tip a short text


class Routine:
    """What the rules need to know of whole documents, for any number of their phrases."""

    def __init__(self, tokens: WordFeatures) -> None:
        self._tokens, self._speakers = tokens, _speakers(tokens)
        # Whether each document is Chinese that lists one action after another, as reports and plans do.
        self.exhorting: Flags = tokens.chinese_sizes >= _FEWEST_ACTIONS
        if self.exhorting.any():
            actions = tokens.totals(lambda words: _opens_a_clause(words) & _leads(words) & _is_verb(words))
            least = _EXHORTING * tokens.totals(_opens_a_clause) + _SPARE_ACTIONS
            self.exhorting = actions >= np.maximum(least, _FEWEST_ACTIONS)

    def of(self, phrases: Phrases) -> Flags:
        often, found = phrases.counts >= _OFTEN, np.zeros(len(phrases), np.bool_)
        if self._speakers.any():
            found |= self._speakers.take(phrases.head.keys)
        if self.exhorting.any():
            rows = np.flatnonzero(phrases.by_phrase(self.exhorting))
            found[rows] |= self._officialese(phrases.take(rows))
        if self._has_parties:
            found |= phrases.holds(phrases.words.have("party")) & (often | phrases.several)  # 经甲方
        if len(rows := np.flatnonzero(often)):
            phrases = phrases.take(rows)
            found[rows] |= (
                _mostly(phrases, self._in_refrains.take(phrases.starts), 0.7)
                | _mostly(phrases, _are_labels(phrases.first, phrases.last, ":：，！"), 0.8)  # 各位代表，
                | _defined_names(phrases)
                | _pointers(phrases)
                | _cited_authors(phrases)
                | _formulas(phrases)
            )
        return found

    @cached_property
    def _has_parties(self) -> bool:
        return bool(self._tokens.entries_have("party").any())

    @cached_property
    def _in_refrains(self) -> Flags:
        """Whether each word's sentence keeps coming back, as a standing heading or a greeting does."""
        outline = self._tokens.outline
        hashes = mixed(self._tokens.by_entry["key"].astype(np.uint64) + np.uint64(1))
        sums = []
        for stretch in outline.stretches():
            words = outline.words_of(stretch)
            running = np.append(np.uint64(0), hashes.take(outline.entries[words]).cumsum())
            sums.append(
                np.diff(running[outline.sentence_words[stretch.start : stretch.stop + 1] - words.start])
            )
        ordered = np.sort(each := np.concatenate(sums))
        often = ordered[_OFTEN - 1 :].compress(ordered[_OFTEN - 1 :] == ordered[: 1 - _OFTEN])
        refrains = ~outline.sentences_with(Role.TITLE) & (len(often) > 0)
        if len(often):
            refrains &= often.take(often.searchsorted(each), mode="clip") == each
        return refrains.repeat(outline.sentence_sizes)

    @cached_property
    def _leading(self) -> tuple[Ints, Ints, Ints]:
        """Of each key: how many different words it leads, how often it leads, and how often in opening."""
        tokens, outline = self._tokens, self._tokens.outline
        leads = tokens.for_each_word(_leads)[:-1] & self.exhorting.repeat(np.diff(outline.word_bounds))
        pairs = []
        for words in map(outline.words_of, outline.stretches()):
            leaders = words.start + np.flatnonzero(leads[words])
            pairs.append(distinct(tokens.at(leaders).keys << 32 | tokens.at(leaders + 1).keys))
        objects = np.bincount(distinct(np.concatenate(pairs)) >> 32, minlength=tokens.key_count)
        opens = tokens.for_each_word(_opens_a_clause)[:-1]
        return objects, tokens.key_totals(leads), tokens.key_totals(leads & opens)

    def _officialese(self, phrases: Phrases) -> Flags:
        """In a text that exhorts, the words that would go with any subject, and the phrases they lead."""
        head = phrases.head
        count, objects, leading, opening = (
            own.take(head.keys) for own in (self._tokens.key_counts, *self._leading)
        )
        unnamed, varied, verb = ~head.tagged(Tag.NAME), objects >= _MANY_OBJECTS, _is_verb(head)
        # The lexicon's tags miss many such verbs and adverbs (深化, 着力), but their place gives them away.
        dangling = varied & (leading >= 0.85 * count)
        # A place's name leads many words too, but less steadily than a modifier mistagged as one (高水平).
        dangling &= unnamed | (leading >= 0.9 * count)
        heads_clauses = (unnamed | dangling) & (leading >= 0.7 * count) & (opening >= 0.35 * count)
        light = varied & (heads_clauses | (verb & (head.rarities < _COMMON)))
        everyday = head.han & (head.rarities < _EVERYDAY) & unnamed
        found: Flags = light | (~phrases.several & (dangling | everyday | verb))
        return found


def _opens_a_clause(words: WordView) -> Flags:
    return words.han & words.have("topical") & ~words.adjacent


def _leads(words: WordView) -> Flags:
    """The Chinese words that a content word follows."""
    found: Flags = words.han & words.content & of_next(words.adjacent & words.content)
    return found


def _is_verb(words: WordView) -> Flags:
    return words.han & words.tagged(Tag.VERB, Tag.VERBAL_NOUN)


def _are_labels(first: WordView, last: WordView, marks: str) -> Flags:
    """Whether each run of words opens a sentence, and a dash or one of the marks sets it off."""
    mark, opens = last.from_end(1), first.have("opens")
    found = is_one_of(mark, marks) & opens
    spaced = np.flatnonzero(is_one_of(mark, " ") & opens)
    found[spaced] = is_one_of(last.some(spaced).from_end(2), "-–—")
    return found


def _speakers(tokens: WordFeatures) -> Flags:
    """For each key, whether it is a name that keeps labelling sentences, as in minutes and interviews."""
    outline, found = tokens.outline, np.zeros(tokens.key_count, np.bool_)
    words = tokens.at(outline.sentence_words[:-1].compress(outline.sentence_sizes > 0))
    words = tokens.at(words.places.compress(words.tagged(Tag.NAME, Tag.TERM)))
    keys = np.sort(words.keys.compress((words.sizes > 1) & _are_labels(words, words, ":：,")))
    runs = np.flatnonzero(changes(keys))
    speakers, turns = keys[runs], np.diff(runs, append=len(keys))
    kept = (turns > 1) & (turns >= 0.3 * tokens.key_counts[speakers])
    # One such name may be the subject. A conversation takes two.
    documents = outline.entry_documents[tokens.key_entries[speakers]]
    found[speakers[kept & (np.bincount(documents, kept)[documents] > 1)]] = True
    return found


def _defined_names(phrases: Phrases) -> Flags:
    """A document's name for itself (this Agreement, 本合同), and its parties (Customer, 甲方)."""
    first, last, after, head = phrases.first, phrases.last, phrases.after, phrases.head
    initial, final = head.from_start(0), head.from_end(0)
    party = is_one_of(final, "方")
    found = party & is_one_of(initial, "甲乙丙丁")
    if (capital := phrases.ever(first.capital)).any():
        own = phrases.only(capital)
        capital[capital] = own.mean(own.first.from_start(0) >= ord("a")) < 0.3
        itself = _mostly(phrases, first.adjacent & phrases.before.have("this"), 0.5)
        # A common noun with a capital is a defined term. A real name, such as Boeing, is tagged as one.
        common = head.tagged(Tag.NOUN, Tag.PLURAL) & (head.rarities < _COMMON)
        party |= capital & common & (final >= ord("a"))  # and no acronym
        # So is any name for an agent that the text defines: "Licensee" means …
        if (defined := after.have("means") & ~after.have("opens")).any():
            before_last, ending = last.from_end(-1), last.from_end(0)
            agent = is_one_of(before_last, "eo") & is_one_of(ending, "r")
            agent |= is_one_of(before_last, "e") & is_one_of(ending, "e")
            itself |= phrases.ever(defined & agent & is_one_of(first.from_start(-1), '"“'))
        found |= ~phrases.several & capital & itself
    if party.any():
        found |= ~phrases.several & party & _mostly(phrases, after.adjacent & after.have("obliging"), 0.04)
    for phrase in np.flatnonzero(is_one_of(initial, "本")).tolist():
        span = head.starts[phrase], phrases.tail.ends[phrase]
        found[phrase] |= bool(_ITSELF.fullmatch(phrases.tokens.outline.text, *span))
    return found


def _pointers(phrases: Phrases) -> Flags:
    """What points at a part (下列情形, 违反本规定, 第一版), or at a code (14 CFR)."""
    head, after = phrases.head, phrases.after
    within, before = (own.have("pointing") & ~own.have("in work") for own in (phrases.words, phrases.before))
    found = phrases.holds(within) | (
        ~phrases.several & _mostly(phrases, phrases.first.adjacent & before, 0.15)
    )
    numbered = after.adjacent & after.tagged(Tag.NUMBER) & ~after.han
    found |= head.tagged(Tag.NUMBER) & ~head.han & _mostly(phrases, numbered, 0.6)
    for phrase in np.flatnonzero(is_one_of(head.from_start(0), "第")).tolist():
        found[phrase] |= bool(_NUMBERED_PART.match(phrases.tokens.outline.text, head.starts[phrase]))
    return found


def _is_year(words: WordView) -> Flags:
    found: Flags = (words.sizes == 4) & words.tagged(Tag.NUMBER) & is_one_of(words.from_start(0), "12")
    return found


def _cited_authors(phrases: Phrases) -> Flags:
    """Names that mostly come in citations: Zeger (1986), (Troup 1999), Abraham et al."""
    found = phrases.ever(phrases.last.capital | phrases.first.capital)
    if not len(rows := np.flatnonzero(found)):
        return found
    phrases = phrases.take(rows)
    last, after = phrases.last, phrases.after
    year_last, year_after = _is_year(last), _is_year(after) & ~after.have("opens")
    dated = year_after & is_one_of(after.from_start(-1), "(")
    bracketed = is_one_of(phrases.first.from_start(-1), "(") & (year_after | year_last)
    bracketed |= year_last & is_one_of(last.from_end(1), ");")  # (Green and Troup 1999)
    found[rows] = _mostly(phrases, dated | bracketed | (after.have("et") & ~after.have("opens")), 0.6)
    return found


def _formulas(phrases: Phrases) -> Flags:
    """Set wordings (before further flight, 县级以上, 租赁期内), asides (扣除价格因素) and light verbs."""
    first, before, after, head, tail = (
        phrases.first,
        phrases.before,
        phrases.after,
        phrases.head,
        phrases.tail,
    )
    # The shortest function words (in, for, 的) go with any term.
    opener = first.adjacent & before.tagged(Tag.PREPOSITION) & (before.sizes > 4)
    closer = after.adjacent & after.han & (after.sizes > 1) & is_one_of(after.from_start(0), "以之")
    found = np.zeros(len(phrases), np.bool_)
    for binds, outer in ((opener, before), (closer, after)):
        if binds.any():
            same = phrases.commonest_repeats(outer, binds & ~outer.content) + 1
            found |= (same > _OFTEN) & (same >= 0.85 * phrases.counts)
    found &= ~phrases.ever(first.capital) & ~tail.tagged(Tag.NAME)
    if head.han.any():
        set_off = is_one_of(first.from_start(-1), "，（(") & is_one_of(phrases.last.from_end(1), "，）)")
        aside = head.tagged(Tag.VERB, Tag.ADVERB) & _mostly(phrases, set_off, 0.8)
        placed = (tail.sizes == 1) & is_one_of(tail.from_start(0), "内前后")
        light = head.tagged(Tag.VERB) & (head.rarities < _LIGHT)
        found |= head.han & np.where(phrases.several, aside | placed, light)
    return found


def _mostly(phrases: Phrases, by_occurrence: Flags, share: float) -> Flags:
    """Whether it holds often, and of this share of a phrase's occurrences."""
    found: Flags = phrases.times(by_occurrence) >= np.maximum(_OFTEN, share * phrases.counts)
    return found
