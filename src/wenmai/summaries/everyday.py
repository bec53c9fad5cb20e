"""Everyday documents, such as notices, contracts, minutes and posts: how to tell one, and its features.

Unlike news they do not lead with their point, and unlike papers they do not repeat it. Their headings, and
the words with which a writer marks what matters, say more.
"""

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, changes, sums_by
from wenmai.core.document import Role
from wenmai.summaries.candidates import SentenceTable
from wenmai.summaries.wording import Wording, word_counts
from wenmai.text.lazy import LazyPattern

_WORDS = {
    "stresses": "key main important primary critical essential major core fundamental overall"
    " 主要 重要 核心 关键 重点 总体 整体 基本 根本",
    "names a gain": "improve improves improved improvements reduce reduces reduced increase enable enables"
    " allow allows ensure 提升 提高 降低 实现 优化 解决 减少 达到 满足 完成",
    "is absolute": "all every must only never 所有 全部 一切 必须 均 不得 一律 不会",
    "counts its points": "two three four five 两种 三种 两个 三个 四个 两 三",
    "supposes": "if unless whether 如果 若 假如",
    "tells of others": "he she his her him they their 他 她 他们",
    "announces": "announce announces announced announcing released launch launches launched introducing"
    " 宣布 发布 正式 推出 上线",
    "names a goal": "goal goals aim aims purpose objective objectives mission 目的 目标 旨在 为了",
}
_SUMMING_UP = LazyPattern(
    r"""(?i: summary | conclu | abstract | overview | goal | objective | purpose | result | decision
    | proposal | recommend) | [总總小][结結] | [结結][论論果语語] | 摘要 | 概述 | 目[标標的] | [决決][议議]
    | [简簡]介"""
)
_LEAST_PARAGRAPHS, _LEAST_HEADINGS = 4, 2
_LONG, _PAPER = 15, 50  # in sentences: longer than a news item, and as long as a short paper
_OPENING = 5  # sentences
_DIGEST = 3  # sentences that name a reporter or an agency
_PERSONAL_SHARE, _OWN_LINE_SHARE = 0.1, 0.9


def is_everyday(table: SentenceTable, wording: Wording) -> Flags:
    """The rows of the documents that are neither news nor papers."""
    batch, sizes, cues = table.batch, table.sizes, wording.cues

    def count(role: Role) -> Floats:
        counts = sums_by(batch.sentence_documents, batch.sentences_with(role), len(batch.documents))
        return counts[table.documents]

    def total(flags: Flags) -> Floats:
        return sums_by(table.documents, flags, 0)[table.documents]

    titled = np.array([bool(document.title) for document in batch.documents])[table.documents]
    paragraphs, personal = total(wording.opens_a_paragraph), total(cues["is personal"])
    sectioned, long = count(Role.HEADING) >= _LEAST_HEADINGS, sizes >= _LONG
    in_paragraphs = paragraphs >= _LEAST_PARAGRAPHS
    attributed = wording.typical("attributes") & (total(cues["attributes"]) > personal)
    reporters = total(cues["is reported"])
    news, digest = attributed | (reporters > 0), reporters >= _DIGEST
    # A paper that has lost its layout still states its aim, or has come with a sentence on each line.
    bare = ~sectioned & ((total(cues["states its aim"]) > 1) | (paragraphs >= _OWN_LINE_SHARE * sizes))
    paper = (count(Role.ABSTRACT) > 0) | ((sizes >= _PAPER) & (bare | (count(Role.REFERENCE) > 0)))
    # Without a title, a long text is taken for a paper, unless someone speaks in it.
    untitled = np.where(sectioned, sizes < _PAPER, personal >= _PERSONAL_SHARE * sizes)
    laid_out = in_paragraphs & ((titled & sectioned & ~digest) | ((titled | untitled) & long & ~news))
    contract = wording.in_contract & ~attributed & (long | (titled & in_paragraphs))
    return np.asarray(contract | (laid_out & ~paper))


def everyday_features(table: SentenceTable, wording: Wording, among: Flags) -> dict[str, Floats | Flags]:
    """They hold for the rows `among`, which are whole documents."""
    batch, cues, in_contract = table.batch, wording.cues, wording.in_contract
    vectors = table.vectors.only_entries(among.take(table.vectors.rows))
    is_heading = batch.sentences_with(Role.HEADING)
    numbers = is_heading.cumsum()[table.sentences]  # of the last heading, from 1
    opens_a_section = changes(numbers) | (table.places == 0)
    headed = np.append(-1, batch.sentence_documents[is_heading])[numbers] == table.documents
    headings = batch.sentence_texts(np.flatnonzero(is_heading))
    sums_up = np.array([False, *(bool(_SUMMING_UP.search(text)) for text in headings)])[numbers]

    width = len(table.column_words)
    in_headings = np.zeros(width)
    heading_words = np.flatnonzero(batch.has_role(Role.HEADING) & ~table.is_stop)
    in_headings[table.column_words.searchsorted(table.firsts[heading_words])] = 1
    in_section = _summed_by(opens_a_section.cumsum()[vectors.rows] * width + vectors.columns, vectors.values)
    frequencies = table.frequencies[vectors.columns]
    is_first = np.zeros(len(frequencies), np.bool_)
    is_first[np.unique(vectors.columns, return_index=True)[1]] = True

    words = {name: counts > 0 for name, counts in word_counts(table, _WORDS).items()}
    announces = words.pop("announces") & (table.places < _OPENING)
    terms = (cues["names a main term"] | cues["decides"]) & in_contract
    return {
        "opens a section": opens_a_section,
        "under a heading that sums up": sums_up & headed,
        "before the first heading": ~headed & (table.means(headed) > 0),
        "like the headings": vectors.times(in_headings),
        "like its section": np.log1p(vectors.row_sums(vectors.values * (in_section - vectors.values))),
        "key terms": np.sqrt(vectors.row_sums(np.log(frequencies))),
        "brings key terms": np.sqrt(vectors.row_sums(np.log(frequencies) * is_first)),
        "words of its own": vectors.row_sums((frequencies == 1).astype(np.float64)) / (table.lengths + 3),
        **words,
        "names a goal": table.fading(words["names a goal"]),
        "announces": announces,
        "opens an announcement": (table.means(announces) > 0) / np.sqrt(1 + table.places),
        "has figures": cues["has figures"],
        "names a main term": cues["names a main term"],
        "names a party": cues["names a party"],
        "an early term": table.fading(terms),  # what the contract is for
    }


def _summed_by(keys: Ints, values: Floats) -> Floats:
    """For each value, the sum of those with its key."""
    groups = np.unique(keys, return_inverse=True)[1]
    return sums_by(groups, values, 0)[groups]
