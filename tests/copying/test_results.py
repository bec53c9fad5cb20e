import random
from dataclasses import replace

import pytest
from copying.texts import BRIDGE, ENTRY, FERRY, PHARMACY, STRAW, TIDES, size, thesis
from samples import BATTERIES, MARSH

from wenmai import Document, Span, check
from wenmai.copying.groups import sharing_groups
from wenmai.copying.matching import Kind
from wenmai.copying.results import (
    Chapter,
    CheckedDocument,
    Exclusion,
    Reason,
    SharedPassage,
    Status,
)


@pytest.mark.parametrize("text", [STRAW, TIDES, BATTERIES, MARSH, thesis(STRAW, BRIDGE)], ids=range(5))
def test_identical_documents_share_everything(text):
    assert [result.ratio for result in check([text, text])] == [1, 1]


def test_text_in_two_sources_counts_once():
    (result,) = check([STRAW + PHARMACY + BRIDGE], [STRAW, STRAW + PHARMACY])
    assert (result.figures.copied, result.figures.checked) == (
        size(STRAW, PHARMACY),
        size(STRAW, PHARMACY, BRIDGE),
    )
    assert [source.copied for source in result.figures.sources] == [size(STRAW, PHARMACY), size(STRAW)]


def random_result(chance):
    text = "".join(chance.choices("甲乙丙ab1，。 \n", k=300))

    def span():
        return Span(*sorted(chance.sample(range(len(text) + 1), 2)))

    def passage(number):
        source = chance.choice("xyz")
        kind, cited = chance.choice(list(Kind)), (span(),)
        return SharedPassage(number, *span(), None, source, 0, 1, None, "", kind, 1, cited, source == "x")

    start, cut = chance.randrange(250), chance.randrange(300)
    return CheckedDocument(
        "a",
        Status.CHECKED,
        authors=("某甲",),
        text=text,
        passages=tuple(map(passage, range(chance.randrange(6)))),
        excluded=(Exclusion(start, start + 50, Reason.COVER, 0),),
        chapters=(Chapter("一", 0, cut), Chapter("二", cut, 300)),
    )


@pytest.mark.parametrize("seed", range(40))
def test_figures_follow_their_definitions_and_none_exceeds_the_total(seed):
    result = random_result(random.Random(seed))
    figures, passages, (cover,) = result.figures, result.passages, result.excluded
    checked = {i for i, c in enumerate(result.text) if c.isalnum()} - set(range(cover.start, cover.end))

    def count(parts):
        return len(checked & {offset for part in parts for offset in part})

    assert figures.checked == len(checked)
    assert figures.copied == count(range(p.start, p.end) for p in passages)
    assert figures.copied_without_own == count(range(p.start, p.end) for p in passages if p.source != "x")
    assert figures.copied_without_cited == count(
        set(range(p.start, p.end)) - set(range(*p.cited[0])) for p in passages
    )
    assert figures.copied_from_largest_source == max(
        count(range(p.start, p.end) for p in passages if p.source == source) for source in "xyz"
    )
    others = (figures.ratio_without_cited, figures.ratio_without_own, figures.largest_source_ratio)
    assert max(others) <= figures.ratio <= 1
    assert sum(c.copied for c in figures.chapters) == sum(figures.by_kind.values()) == figures.copied
    assert sum(c.checked for c in figures.chapters) == figures.checked


def test_dismissing_changes_the_figures_and_leaves_the_original():
    sources = [Document(STRAW, id="x"), Document(BRIDGE, id="y")]
    report = check([Document(STRAW + PHARMACY + BRIDGE, id="a")], sources)
    assert report[0].figures.copied == size(STRAW, BRIDGE)
    assert report.without(passages={("a", 1)})[0].figures.copied == size(BRIDGE)
    assert [p.number for p in report.without(passages={("a", 1)})[0].passages] == [2]
    assert report.without(sources={("a", "y")})[0].figures.copied == size(STRAW)
    assert report.without(sources={("a", "y")}, passages={("a", 1)})[0].ratio == 0
    assert report.without(sources={("b", "y")}) == report


@pytest.mark.parametrize(
    "written",
    [
        f"有人指出：“{STRAW}”",
        f"有人指出：「{STRAW}」",
        f"{STRAW[:-1]}[1]。",
        f"{STRAW}[1]",
        f"{STRAW[:-1]}（某甲，2020）。",
        f"{STRAW[:-1]}¹。",
    ],
)
def test_quoted_and_cited_text_leaves_only_the_second_figure(written):
    (result,) = check([f"{written}\n{PHARMACY}\n{BRIDGE}\n参考文献\n{ENTRY}"], [STRAW, BRIDGE])
    assert result.figures.copied == size(STRAW, BRIDGE)
    assert result.figures.copied_without_cited == size(BRIDGE)


def test_english_quotations_and_citations():
    for written in (f'One survey says: "{TIDES}"', f"{TIDES[:-1]} (Ash et al., 2019)."):
        (result,) = check([written], [TIDES])
        assert (result.figures.copied, result.figures.copied_without_cited) == (size(TIDES), 0)


def test_a_mark_covers_its_sentence_or_the_paragraph_that_it_closes():
    closing, inner = f"{STRAW}{BRIDGE[:-1]}[1]。", f"{STRAW[:-1]}[1]。{BRIDGE}"
    report = check([closing, inner], [STRAW + BRIDGE], only_against=True)
    assert [result.figures.copied_without_cited for result in report] == [0, size(BRIDGE)]


def test_marks_copied_from_the_source_cite_nothing():
    review = f"{STRAW[:-1]}[{{}}]。{BRIDGE[:-1]}[{{}}]。{FERRY}"
    (result,) = check([review.format(1, 2)], [review.format(7, 8)])
    assert result.figures.ratio_without_cited == 1


def test_own_work_needs_an_author_in_common():
    def by(author, text):
        return Document(text, metadata={"作者": author})

    archive = [by("某乙、某 甲", STRAW), by("佚名", BRIDGE)]
    text = STRAW + PHARMACY + BRIDGE
    known, unknown = check([by("某甲", text), by("佚名", text)], archive, only_against=True)
    assert known.figures.copied_without_own == size(BRIDGE)
    assert unknown.figures.ratio_without_own is None


@pytest.mark.parametrize(
    "headings",
    [
        ("第一章 绪论", "1.1 背景", "第二章 调查"),
        ("1 绪论", "1.1 背景", "2 调查"),
        ("一、问题的提出", "（一）背景", "二、调查"),
        ("Chapter 1 Fields", "1.1 Background", "Chapter 2 Bridges"),
    ],
)
def test_chapters_are_the_top_level(headings):
    first, section, second = headings
    text = "\n".join([FERRY, first, PHARMACY, section, STRAW, second, BRIDGE])
    (result,) = check([text], [STRAW])
    found = [(chapter.title, chapter.copied) for chapter in result.figures.chapters]
    assert found == [("", 0), (first, size(STRAW)), (second, 0)]


def test_groups_join_through_shared_text_but_not_through_one_author():
    texts = {"a": STRAW, "b": STRAW + BRIDGE, "c": PHARMACY, "d": BRIDGE, "e": TIDES, "f": FERRY, "g": FERRY}
    documents = [Document(text, id=name) for name, text in texts.items()]
    archive = [Document(PHARMACY + "\n" + TIDES, id="old")]
    report = check(documents, archive, authors={"f": "某甲", "g": "某甲"})
    found = {(group.documents, group.sources) for group in sharing_groups(report)}
    assert found == {(("a", "b", "d"), ()), (("c", "e"), ("old",))}
    assert sharing_groups(replace(report, documents=report.documents[:1])) == []


def test_a_heading_with_nothing_under_it_is_no_chapter():
    (result,) = check([f"第一章 绪论\n{STRAW}\n附录\n附录A 访谈记录\n{BRIDGE}"], [STRAW])
    assert [chapter.title for chapter in result.figures.chapters] == ["第一章 绪论", "附录A 访谈记录"]


def test_an_unheaded_introduction_is_not_the_abstract_or_a_footnote():
    opening = ["摘要", FERRY, "关键词：渡口", STRAW, "作者简介：某甲，研究方向为农田水利。", PHARMACY]
    (result,) = check(["\n".join([*opening, "1 桥梁", BRIDGE, "2 港口", TIDES])], [STRAW, PHARMACY])
    found = [(chapter.title, chapter.copied) for chapter in result.figures.chapters]
    assert found == [("摘要", 0), ("", size(STRAW, PHARMACY)), ("1 桥梁", 0), ("2 港口", 0)]
