"""Which paper an entry names, and the order of its citing sentences."""

import json
import random
from dataclasses import replace

import pytest

import wenmai
from wenmai import Document, Paper, Reference, link_papers, read_paper
from wenmai.core.document import Context
from wenmai.papers.matching import CitableWork, ComparedEntry, WorkIndex, match_entry

TITLE = "Straw mulch and the cooling of heavy clay soils"
HELD = f"{TITLE}\n\nAnn Ash and Bo Birch\n\ndoi: 10.1234/soil.56\n\nAbstract\nWe laid straw on clay."
HELD_IN_CHINESE = """沙地滴灌调度模型研究

某甲，某乙

摘要：本文提出一种调度模型。

关键词：滴灌；调度

A model for scheduling drip irrigation on sand

MOU Jia, MOU Yi

Abstract: We give a model."""


def citing(name, body, *entries, title=None):
    listed = "\n".join(f"[{number}] {entry}" for number, entry in enumerate(entries, 1))
    return Document(f"{title or f'Notes from the field, {name}'}\n\n{body}\n\nReferences\n{listed}", name)


def is_linked(entry, held=HELD):
    first, _ = wenmai.citations([citing("a", "This is so [1].", entry), Document(held, "held")])
    return first.cites == ("held",)


@pytest.mark.parametrize(
    "entry",
    [
        f"Ash, A., & Birch, B. (2019). {TITLE}. Soil Letters, 1, 2-3.",
        f"ASH A, BIRCH B. {TITLE.upper()}[J]. Soil Letters, 2019.",
        f"AshA,BirchB.{TITLE.replace(' ', '')}[J].SoilLetters,2019,1(2):3-4",
        "A. Ash and B. Bireh. Straw muleh and tile cooling of heavy c1ay soils. 2019.",
        f"Ash A. {TITLE}: a field trial. Soil Letters. 2019.",
        f"~sh, A ~ Birch B,, 2019,, {TITLE}, Soil Letters 1, 2-3.",
        f"ASHA,BIRCHB.{TITLE.replace(' ', '')}[J].SoilLetters,2019",
        "Ash A. Soil Lett. 1, 23 (2019). https://doi.org/10.1234/SOIL.56",
    ],
)
def test_an_entry_finds_its_paper(entry):
    assert is_linked(entry)


@pytest.mark.parametrize(
    "entry",
    [
        f"Larch, L., & Maple, M. (2019). {TITLE}. Soil Letters, 1, 2-3.",
        "Larch, L. (2019). Straw mulch and the cooling of heavy loam soils. Soil Letters, 1, 2-3.",
        "Ash, A. (2019). Straw mulch and the warming of light sandy soils. Soil Letters, 1, 2-3.",
        f"Ash, A. (2021). {TITLE} in very dry years. Soil Letters, 1, 2-3.",
        f"Larch, L. (2020). A comment on {TITLE.lower()} by Ash. Soil Letters, 1, 2-3.",
    ],
)
def test_a_like_title_is_another_work(entry):
    assert not is_linked(entry)


@pytest.mark.parametrize(
    ("entry", "wanted"),
    [
        ("某甲，某乙．沙地滴灌调度模型研究［J］．示例学报，2019，8（2）：10-18．", True),
        ("某甲, 等. 沙地滴灌調度模型研究[J]. 示例學報, 2019.", True),
        (
            "MOU J, MOU Y. A model for scheduling drip irrigation on sand[J]. Examples, 2019, 8(2): 10-18.",
            True,
        ),
        ("某丙，某丁．沙地滴灌调度模型研究［J］．示例学报，2019，8（2）：10-18．", False),
        ("某甲，某乙．北方干旱沙地滴灌调度模型研究［J］．示例学报，2019，8（2）：10-18．", False),
    ],
)
def test_chinese_entries(entry, wanted):
    assert is_linked(entry, HELD_IN_CHINESE) == wanted


def test_a_subtitle_may_be_left_out_but_a_part_number_may_not_differ():
    assert is_linked(
        f"Ash, A. (2019). {TITLE}. Soil Letters.", HELD.replace(TITLE, f"{TITLE}: ten years of trials")
    )
    assert not is_linked(
        f"Ash, A. (2019). {TITLE}, part II. Soil Letters.", HELD.replace(TITLE, f"{TITLE}, part I")
    )


def test_a_later_author_makes_up_for_a_misread_first_one():
    entry = f"Xsli, A., & Hawthorn, B. (2019). {TITLE}. Soil Letters."
    assert is_linked(entry, HELD.replace("Birch", "Hawthorn"))
    assert not is_linked(entry)


def test_a_journal_is_not_the_paper_of_its_name():
    assert not is_linked(
        "Ash, A. (2019). Bark mulch. Soil Letters, 1, 2-3.", HELD.replace(TITLE, "Soil Letters")
    )


def test_a_paper_does_not_cite_itself_or_its_copy():
    paper = citing("b", "This is so [1].", f"Ash, A. (2019). {TITLE}. Soil Letters.", title=TITLE)
    assert [found.cites for found in wenmai.citations([replace(paper, id="a"), paper])] == [(), ()]


def test_the_index_finds_what_trying_every_work_finds():
    rng = random.Random(6)
    words = ["".join(rng.choices("abcdefgh", k=rng.randint(3, 8))) for _ in range(60)]
    titles = [" ".join(rng.choices(words, k=rng.randint(7, 12))) for _ in range(120)]
    works = [CitableWork.of_paper(Paper("", title, authors=("Ann Ash",))) for title in titles]
    index = WorkIndex(works)
    for title in titles[:60]:
        misread = list(title)
        for place in rng.sample(range(len(title)), 2):
            misread[place] = rng.choice(["x", "", "xy"])
        entry = ComparedEntry(
            Reference(f"Ash, A. {''.join(misread)}. Soil Letters.", 0, 0, authors=("Ash, A.",))
        )
        plain = {place: found for place, work in enumerate(works) if (found := match_entry(entry, work))}
        assert plain
        assert next(index.matches([entry.reference])) == plain


CITES_HELD = f"Ash, A., & Birch, B. (2019). {TITLE}. Soil Letters, 1, 2-3."
OTHERS = [
    f"Larch, L. ({2000 + n}). {kind} as a cover for seed beds. Soil Letters."
    for n, kind in enumerate(["Pine bark", "Washed gravel", "Black film"])
]


def contexts(*documents):
    return wenmai.citations([Document(HELD, "held"), *documents])[0]


def test_a_sentence_about_the_paper_comes_before_a_list():
    listing = "Many kinds of cover have been tried on many kinds of soil over the years [1-4]."
    about = "Ash [1] found that straw keeps clay three degrees cooler in the summer."
    found = contexts(citing("a", f"{listing} {about}", CITES_HELD, *OTHERS))
    assert [(c.text, c.works) for c in found.contexts] == [(about, 1), (listing, 4)]
    assert str(found.coverage) == "2 sentences in 1 of 2 papers; 3 references unresolved"


def test_a_much_cited_paper_comes_first_and_papers_take_turns():
    said = [
        "Straw keeps clay three degrees cooler in the heat of a long summer [1].",
        "A cover of dry stalks also saves a fifth of the water that crops need [1].",
        "Worms were twice as many under the mulch as in the bare plots beside it [1].",
    ]
    famous = citing("z", f"{said[0]} {said[1]}", CITES_HELD, title="A history of covering the ground")
    fan = citing(
        "f", "It is told there [1].", "Zed, Z. (2020). A history of covering the ground. Soil Letters."
    )
    found = contexts(citing("a", said[2], CITES_HELD), famous, fan)
    assert [comment.citing for comment in found.contexts] == ["z", "a", "z"]


def test_a_near_repeat_is_set_apart():
    said = "Straw keeps clay three degrees cooler in the heat of a long summer [{}]."
    again = said.format(2).replace("keeps", "kept")
    found = contexts(citing("a", said.format(1), CITES_HELD), citing("b", again, OTHERS[0], CITES_HELD))
    assert ([c.citing for c in found.contexts], [c.citing for c in found.repeats]) == (["a"], ["b"])
    assert found.cited_by == ("a", "b")


def test_a_paper_listed_without_a_mark_is_counted():
    found = contexts(citing("a", "We say nothing of it here.", CITES_HELD))
    assert (found.cited_by, found.contexts, found.coverage.unmarked) == (("a",), (), 1)


def test_given_contexts_are_ranked_too():
    given = (
        Context("x", "Some tried covers (Ash, 2019; Elm, 2020; Fir, 2021)."),
        Context("y", "Ash (2019) cooled clay with a cover of straw."),
    )
    (found,) = wenmai.citations([Document(HELD, "held", contexts=given)])
    assert [comment.citing for comment in found.contexts] == ["y", "x"]


def collection():
    return [
        Document(HELD, "held", contexts=(Context("x", "It is cool.", 3),)),
        citing("a", "Straw is cool [1], and so is bark [2]. Gravel is not [3].", CITES_HELD, *OTHERS[:2]),
        citing(
            "b",
            "Bark rots slowly [1]. Straw does not [2].",
            "LARCH L. Pine hark as a cover for seed beds[J]. 2000.",
            CITES_HELD,
        ),
    ]


def test_the_order_of_papers_changes_nothing():
    papers = list(map(read_paper, collection()))
    assert link_papers(papers[::-1]) == link_papers(papers)[::-1]
    assert wenmai.missing_works(collection()[::-1]) == wenmai.missing_works(collection())


def test_a_paper_survives_json():
    for paper in map(read_paper, collection()):
        assert Paper.from_record(json.loads(json.dumps(paper.to_record()))) == paper


def test_missing_works_are_merged_and_most_cited_come_first():
    bark, gravel = wenmai.missing_works(collection())
    assert (bark.title, bark.cited_by) == ("Pine bark as a cover for seed beds", ("a", "b"))
    assert [comment.text for comment in gravel.contexts] == ["Gravel is not [3]."]


def test_ids_must_differ():
    with pytest.raises(wenmai.UsageError, match="'a'"):
        link_papers([Paper("a"), Paper("a")])
