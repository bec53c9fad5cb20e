"""Phrases that recur because of a document's form, and say nothing of its subject.

These are rules and not weights, because each is too rare in the sets with chosen keywords to be fitted.
"""

import re

import numpy as np

from wenmai.core.arrays import Flags, Ints, changes, distinct, mixed
from wenmai.core.document import Role
from wenmai.keywords.phrases import Phrases
from wenmai.keywords.tokens import WordFeatures, are_among, is_one_of
from wenmai.text.lexicon import Tag

_OFTEN = 3
_OBLIGING = "shall will may must agrees 应 应当 须 必须 有权 不得 同意 保证 承担 负责"
_ITSELF = re.compile("本(?:合同|协议|办法|条例|规定|细则|章程|标准|规范|通知|公告|报告|政策|公司|[法条章院])")
_POINTING = """
本 下列 上述 前述 前款 如下 所列 本法 本条 本款 本章 本院 本案 及其
foregoing preceding aforementioned aforesaid hereunder herein hereof hereto thereof
"""
_PARTIES = "甲方 乙方 丙方 丁方"
_AGENT_ENDINGS = [ord(ending[0]) << 8 | ord(ending[1]) for ending in ("er", "or", "ee")]
_NUMBERED_PART = re.compile("第[一二三四五六七八九十百零]+[版条章节款项步期]")
# Rarities: 使用 is under the first, 企业 and 项目 under the second, 培育 and "tenant" under the third.
_LIGHT, _EVERYDAY, _COMMON = 3.5, 4.0, 5.5
_MANY_OBJECTS = 5
# A verb opens about a quarter of a government report's clauses, and a tenth of a paper's.
_EXHORTING = 0.18
_FEWEST_ACTIONS = 50
_SPARE_ACTIONS = 30  # beyond that share, since one list of tasks would tip a short text


def routine(tokens: WordFeatures, phrases: Phrases, exhorting: Flags) -> Flags:
    """`exhorting` is what `exhorts` says of the batch."""
    often = phrases.counts >= _OFTEN
    found = _speakers(tokens)[tokens.keys[phrases.first_words]] | _officialese(tokens, phrases, exhorting)
    if (parties := are_among(tokens, _PARTIES)).any():
        found |= (phrases.count(parties) > 0) & (often | (phrases.lengths > 1))  # 经甲方
    if often.any():
        phrases = phrases.only(often)
        starts, ends = phrases.starts, phrases.ends
        found[often] |= (
            _mostly(phrases, _in_refrains(tokens, starts), 0.7)
            | _mostly(phrases, _are_labels(tokens, starts, ends, ":：，！"), 0.8)  # 各位代表，
            | _defined_names(tokens, phrases)
            | _pointers(tokens, phrases)
            | _cited_authors(tokens, phrases)
            | _formulas(tokens, phrases)
        )
    return found


def _in_refrains(tokens: WordFeatures, words: Ints) -> Flags:
    """Whether each is in a sentence that keeps coming back, such as a standing heading or a greeting."""
    batch = tokens.batch
    totals = np.append(np.uint64(0), mixed(tokens.keys.astype(np.uint64) + np.uint64(1)).cumsum())
    _, alike, counts = np.unique(
        np.diff(totals[batch.sentence_words]), return_inverse=True, return_counts=True
    )
    refrains: Flags = (counts[alike] >= _OFTEN) & ~batch.sentences_with(Role.TITLE)
    return refrains[batch.word_sentences[words]]


def _are_labels(tokens: WordFeatures, starts: Ints, ends: Ints, marks: str) -> Flags:
    """Whether each run of words opens a sentence, and a dash or one of the marks sets it off."""
    batch = tokens.batch
    after = batch.ends[ends - 1]
    mark, second = tokens.codes[after], tokens.codes.take(after + 1, mode="clip")
    set_off = is_one_of(mark, marks) | ((mark == ord(" ")) & is_one_of(second, "-–—"))
    found: Flags = set_off & (batch.sentence_words[batch.word_sentences[starts]] == starts)
    return found


def _speakers(tokens: WordFeatures) -> Flags:
    """For each key, whether it is a name that keeps labelling sentences, as in minutes and interviews."""
    keys, words = tokens.keys, np.flatnonzero(changes(tokens.batch.word_sentences))
    words = words[tokens.tagged(Tag.NAME, Tag.TERM)[words] & (tokens.sizes[words] > 1)]
    labels = words[_are_labels(tokens, words, words + 1, ":：,")]
    speakers, turns = np.unique(keys[labels], return_counts=True)
    kept = (turns > 1) & (turns >= 0.3 * np.bincount(keys)[speakers])
    # One such name may be the subject. A conversation takes two.
    documents = tokens.batch.word_documents[speakers]
    kept &= np.bincount(documents, kept)[documents] > 1
    found = np.zeros(len(keys), np.bool_)
    found[speakers[kept]] = True
    return found


def _defined_names(tokens: WordFeatures, phrases: Phrases) -> Flags:
    """A document's name for itself (this Agreement, 本合同), and its parties (Customer, 甲方)."""
    batch, starts, ends, first = tokens.batch, phrases.starts, phrases.ends, phrases.first_words
    this, means = batch.book.ids_of(["this", "means"])
    lower_case = tokens.codes[batch.starts[starts]] >= ord("a")
    capital = phrases.ever(tokens.capital[starts]) & (phrases.mean(lower_case) < 0.3)
    initial, final = tokens.codes[batch.starts[first]], tokens.codes[batch.ends[first] - 1]
    pointed_at = tokens.adjacent[starts] & (batch.forms[starts - 1] == this)
    itself = capital & _mostly(phrases, pointed_at, 0.5)
    obliged = tokens.adjacent[ends] & are_among(tokens, _OBLIGING).take(ends, mode="clip")
    # A common noun with a capital is a defined term. A real name, such as Boeing, is tagged as one.
    defined = capital & tokens.tagged(Tag.NOUN, Tag.PLURAL)[first] & (tokens.rarities[first] < _COMMON)
    defined &= final >= ord("a")  # and no acronym
    party = (defined | (final == ord("方"))) & _mostly(phrases, obliged, 0.04)
    # So is any name for an agent that the text defines: "Licensee" means …
    agent = np.isin(
        tokens.codes[batch.ends[starts] - 2] << 8 | tokens.codes[batch.ends[starts] - 1], _AGENT_ENDINGS
    )
    quoted = is_one_of(tokens.codes[batch.starts[starts] - 1], '"“')
    party |= capital & phrases.ever(agent & quoted & (batch.forms.take(ends, mode="clip") == means))
    found: Flags = (phrases.lengths == 1) & (itself | party)
    found |= is_one_of(initial, "甲乙丙丁") & (final == ord("方"))
    for phrase in np.flatnonzero(initial == ord("本")):
        span = batch.starts[first[phrase]], batch.ends[first[phrase] + phrases.lengths[phrase] - 1]
        found[phrase] |= bool(_ITSELF.fullmatch(batch.text, *span))
    return found


def _pointers(tokens: WordFeatures, phrases: Phrases) -> Flags:
    """What points at a part (下列情形, 违反本规定, 第一版), or at a code (14 CFR)."""
    batch, starts, ends, first = tokens.batch, phrases.starts, phrases.ends, phrases.first_words
    pointing = are_among(tokens, _POINTING) & ~tokens.in_work
    found: Flags = phrases.count(pointing) > 0
    found |= (phrases.lengths == 1) & _mostly(phrases, tokens.adjacent[starts] & pointing[starts - 1], 0.15)
    following = np.minimum(ends, len(batch.forms) - 1)
    numbered = tokens.adjacent[ends] & (tokens.tags[following] == Tag.NUMBER.value) & ~tokens.han[following]
    found |= (tokens.tags[first] == Tag.NUMBER.value) & ~tokens.han[first] & _mostly(phrases, numbered, 0.6)
    for phrase in np.flatnonzero(tokens.codes[batch.starts[first]] == ord("第")):
        found[phrase] |= bool(_NUMBERED_PART.match(batch.text, batch.starts[first[phrase]]))
    return found


def _cited_authors(tokens: WordFeatures, phrases: Phrases) -> Flags:
    """Names that mostly come in citations: Zeger (1986), (Troup 1999), Abraham et al."""
    batch, starts, ends = tokens.batch, phrases.starts, phrases.ends
    found: Flags = phrases.ever(tokens.capital[ends - 1] | tokens.capital[starts])
    if not found.any():
        return found
    following, last = np.minimum(ends, len(batch.forms) - 1), ends - 1

    def is_year(words: Ints) -> Flags:
        four_digits: Flags = (tokens.sizes[words] == 4) & (tokens.tags[words] == Tag.NUMBER.value)
        return is_one_of(tokens.codes[batch.starts[words]], "12") & four_digits

    dated = is_year(following) & (tokens.codes[batch.starts[following] - 1] == ord("("))
    bracketed = (tokens.codes[batch.starts[starts] - 1] == ord("(")) & (is_year(following) | is_year(last))
    bracketed |= is_year(last) & is_one_of(tokens.codes[batch.ends[last]], ");")  # (Green and Troup 1999)
    others = batch.forms[following] == batch.book.ids_of(["et"])[0]
    found &= _mostly(phrases, dated | bracketed | others, 0.6)
    return found


def _formulas(tokens: WordFeatures, phrases: Phrases) -> Flags:
    """Set wordings (before further flight, 县级以上, 租赁期内), asides (扣除价格因素) and light verbs."""
    batch, starts, ends, first = tokens.batch, phrases.starts, phrases.ends, phrases.first_words
    last, before, after = first + phrases.lengths - 1, starts - 1, np.minimum(ends, len(tokens.keys) - 1)
    # The shortest function words (in, for, 的) go with any term.
    opener = (
        tokens.adjacent[starts] & (tokens.tags[before] == Tag.PREPOSITION.value) & (tokens.sizes[before] > 4)
    )
    closer = tokens.adjacent[ends] & tokens.han[after] & (tokens.sizes[after] > 1)
    closer &= is_one_of(tokens.codes[batch.starts[after]], "以之")
    found = np.zeros(len(phrases), np.bool_)
    for binds, outer in ((opener, before), (closer, after)):
        if binds.any():
            same = phrases.commonest_repeats(tokens.keys[outer], binds & ~tokens.content[outer]) + 1
            found |= (same > _OFTEN) & (same >= 0.85 * phrases.counts)
    found &= ~phrases.ever(tokens.capital[starts]) & (tokens.tags[last] != Tag.NAME.value)

    several, verb = phrases.lengths > 1, tokens.tags[first] == Tag.VERB.value
    set_off = is_one_of(tokens.codes[batch.starts[starts] - 1], "，（(")
    set_off &= is_one_of(tokens.codes[batch.ends[ends - 1]], "，）)")
    aside = (verb | (tokens.tags[first] == Tag.ADVERB.value)) & _mostly(phrases, set_off, 0.8)
    placed = (tokens.sizes[last] == 1) & is_one_of(tokens.codes[batch.starts[last]], "内前后")
    light = verb & (tokens.rarities[first] < _LIGHT)
    found |= tokens.han[first] & np.where(several, aside | placed, light)
    return found


def exhorts(tokens: WordFeatures) -> Flags:
    """Whether each document is Chinese that lists one action after another, as reports and plans do."""
    opens, leads, verb = _clause_parts(tokens)
    actions = tokens.batch.totals(opens & leads & verb)
    found: Flags = actions >= np.maximum(
        _EXHORTING * tokens.batch.totals(opens) + _SPARE_ACTIONS, _FEWEST_ACTIONS
    )
    return found


def _clause_parts(tokens: WordFeatures) -> tuple[Flags, Flags, Flags]:
    """The Chinese words that open a clause, those that a content word follows, and the verbs."""
    opens = tokens.han & tokens.topical & ~tokens.adjacent[:-1]
    leads = tokens.han & tokens.content & tokens.adjacent[1:] & np.roll(tokens.content, -1)
    return opens, leads, tokens.han & tokens.tagged(Tag.VERB, Tag.VERBAL_NOUN)


def _officialese(tokens: WordFeatures, phrases: Phrases, exhorting: Flags) -> Flags:
    """In a text that exhorts, the words that would go with any subject, and the phrases that they lead."""
    batch, keys = tokens.batch, tokens.keys
    found = np.zeros(len(phrases), np.bool_)
    if not exhorting.any():
        return found
    opens, leads, verb = _clause_parts(tokens)
    own = np.flatnonzero(exhorting[batch.word_documents[phrases.first_words]])
    first, single = phrases.first_words[own], phrases.lengths[own] == 1
    leaders = np.flatnonzero(leads & exhorting[batch.word_documents])
    owners = distinct(keys[leaders] * len(keys) + keys[leaders + 1]) // len(keys)
    objects, count, leading, opening = (
        np.bincount(some, minlength=len(keys))[keys[first]]
        for some in (owners, keys, keys[leaders], keys[leaders[opens[leaders]]])
    )
    unnamed = tokens.tags[first] != Tag.NAME.value
    varied, rarity = objects >= _MANY_OBJECTS, tokens.rarities[first]
    # The lexicon's tags miss many such verbs and adverbs (深化, 着力), but their place gives them away.
    dangling = varied & (leading >= 0.85 * count)
    # A place's name leads many words too, though less steadily than a modifier mistagged as one (高水平).
    dangling &= unnamed | (leading >= 0.9 * count)
    heads_clauses = (unnamed | dangling) & (leading >= 0.7 * count) & (opening >= 0.35 * count)
    light = varied & (heads_clauses | (verb[first] & (rarity < _COMMON)))
    everyday = tokens.han[first] & (rarity < _EVERYDAY) & unnamed
    found[own] = light | (single & (dangling | everyday | verb[first]))
    return found


def _mostly(phrases: Phrases, by_occurrence: Flags, share: float) -> Flags:
    """Whether it holds often, and of this share of a phrase's occurrences."""
    found: Flags = phrases.times(by_occurrence) >= np.maximum(_OFTEN, share * phrases.counts)
    return found
