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
    outline, sizes, cues = table.outline, table.sizes, wording.cues

    def count(role: Role) -> Ints:
        return outline.totals(outline.sentences_with(role))[table.documents]

    def total(flags: Flags) -> Floats:
        return sums_by(table.documents, flags, 0)[table.documents]

    titled = np.array([bool(document.title) for document in outline.documents])[table.documents]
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
    outline, cues, in_contract = table.outline, wording.cues, wording.in_contract
    is_heading = outline.sentences_with(Role.HEADING)
    numbers = is_heading.cumsum()[table.sentences]  # of the last heading, from 1
    opens_a_section = changes(numbers) | (table.places == 0)
    headed = np.append(-1, outline.sentence_documents[is_heading])[numbers] == table.documents
    headings = outline.sentence_texts(np.flatnonzero(is_heading))
    sums_up = np.array([False, *(bool(_SUMMING_UP.search(text)) for text in headings)])[numbers]

    columns = table.entry_columns.take(outline.entries_in(np.flatnonzero(is_heading)))
    in_headings = np.zeros(table.width)
    in_headings[columns[columns < table.width]] = 1
    like_headings, like_section, key_terms, brought, own = _by_terms(
        table, among, opens_a_section.cumsum(), in_headings
    )

    words = {name: counts > 0 for name, counts in word_counts(table, _WORDS)}
    announces = words.pop("announces") & (table.places < _OPENING)
    terms = (cues["names a main term"] | cues["decides"]) & in_contract
    return {
        "opens a section": opens_a_section,
        "under a heading that sums up": sums_up & headed,
        "before the first heading": ~headed & (table.means(headed) > 0),
        "like the headings": like_headings,
        "like its section": np.log1p(like_section),
        "key terms": np.sqrt(key_terms),
        "brings key terms": np.sqrt(brought),
        "words of its own": own / (table.lengths + 3),
        **words,
        "names a goal": table.fading(words["names a goal"]),
        "announces": announces,
        "opens an announcement": (table.means(announces) > 0) / np.sqrt(1 + table.places),
        "has figures": cues["has figures"],
        "names a main term": cues["names a main term"],
        "names a party": cues["names a party"],
        "an early term": table.fading(terms),  # what the contract is for
    }


def _by_terms(table: SentenceTable, among: Flags, sections: Ints, in_headings: Floats) -> Floats:
    """Sums over each row's terms: its products with the headings and with the rest of its section, how widely
    its terms recur, the same for those that it brings in, and how many are its own."""
    sums, is_seen = np.zeros((5, len(table))), np.zeros(table.width, np.bool_)
    known, totals = _in_split_sections(table, sections)
    for rows, vectors in table.parts():
        vectors = vectors.only_entries(among[rows].take(vectors.rows))
        columns, values, frequencies = vectors.columns, vectors.values, table.frequencies[vectors.columns]
        cells, groups = np.unique(sections[rows][vectors.rows] * table.width + columns, return_inverse=True)
        in_section = sums_by(groups, values, 0)
        if len(known):
            places = known.searchsorted(cells).clip(max=len(known) - 1)
            in_section = np.where(known[places] == cells, totals[places], in_section)
        is_first = np.zeros(len(columns), np.bool_)
        is_first[np.unique(columns, return_index=True)[1]] = True
        spread, is_first = np.log(frequencies), is_first & ~is_seen[columns]
        is_seen[columns] = True
        likeness = values * in_headings[columns], values * (in_section[groups] - values)
        sums[:, rows] = list(
            map(vectors.row_sums, (*likeness, spread, spread * is_first, 1.0 * (frequencies == 1)))
        )
    return sums


def _in_split_sections(table: SentenceTable, sections: Ints) -> tuple[Ints, Floats]:
    """Of the sections that run from one part into the next: each section with a column, and their sum."""
    edges = np.array([rows.start for rows in table.stretches if 0 < rows.start < len(table)], np.intp)
    is_split = np.isin(sections, sections[edges][sections[edges] == sections[edges - 1]], kind="table")
    cells: list[Ints] = [edges[:0]]
    sums: list[Floats] = [np.zeros(0)]
    for rows, vectors in table.parts() if is_split.any() else ():
        vectors = vectors.only_entries(is_split[rows].take(vectors.rows))
        own, groups = np.unique(
            sections[rows][vectors.rows] * table.width + vectors.columns, return_inverse=True
        )
        cells.append(own)
        sums.append(sums_by(groups, vectors.values, 0))
    known, groups = np.unique(np.concatenate(cells), return_inverse=True)
    return known, sums_by(groups, np.concatenate(sums), 0)
