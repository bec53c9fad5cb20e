import random

import numpy as np
import pytest

from wenmai.copying import subject
from wenmai.copying.grams import short_grams
from wenmai.copying.matching import Kind, Matcher
from wenmai.copying.prepared import prepare
from wenmai.copying.seeds import SeedIndex
from wenmai.core.document import Document

# Honest answers to one question: the same terms, in the order in which they were taught.
ENGLISH = [
    "Photosynthesis is the process by which green plants turn light energy into chemical energy. Chlorophyll "
    "in the leaves absorbs sunlight, and carbon dioxide and water become glucose and oxygen. My tomatoes "
    "grow badly in the shade for this reason.",
    "In photosynthesis, green plants store light energy as chemical energy. A pigment called chlorophyll "
    "absorbs sunlight so that the cell can combine carbon dioxide with water, making glucose and releasing "
    "oxygen. Pondweed bubbles when a lamp is near.",
    "Animals must eat, but green plants feed on light energy. Their chlorophyll absorbs sunlight. Roots "
    "bring water, pores admit carbon dioxide, and photosynthesis yields glucose and oxygen, which is "
    "chemical energy for the winter.",
    "Glucose and oxygen are what photosynthesis produces from carbon dioxide and water. It works only in "
    "green plants and algae, whose chlorophyll absorbs sunlight and changes light energy to chemical energy.",
]
CHINESE = [
    "光合作用是绿色植物把光能转化为化学能的过程。叶绿体里的叶绿素吸收阳光，使二氧化碳和水变成葡萄糖，同时放出氧气。"
    "我家阳台背阴，番茄总也长不好。",
    "所谓光合作用，指绿色植物将光能储存为化学能。叶绿体含有叶绿素，能够吸收太阳光，再用二氧化碳与水制造葡萄糖并释放氧气。"
    "台灯一照，水草就冒泡。",
    "动物要觅食，绿色植物却靠光能为生。根送来水，气孔放进二氧化碳，叶绿体和叶绿素便进行光合作用，得到氧气以及富含化学能的葡萄糖。",
    "葡萄糖和氧气都是光合作用的产物，原料则为二氧化碳和水。只有绿色植物才有叶绿体，其中的叶绿素负责把光能转化为化学能。",
]
ESSAY = (
    "Our allotment committee measured the height of forty bean seedlings every morning for three weeks. "
    "Those beside the whitewashed wall gained nearly twice as much as those under the walnut tree, although "
    "both rows were watered from the same barrel. When we hung kitchen foil behind the shaded row, the gap "
    "closed within nine days, which persuaded even our treasurer that reflected light matters."
)
REWORDED = (
    "For three weeks, every morning, the allotment committee measured forty seedlings of beans. Both rows "
    "got water from one barrel, yet plants by the whitewashed wall gained twice the height of the ones "
    "under a walnut tree. Kitchen foil was hung behind the shaded row and in nine days the gap had closed, "
    "so even the treasurer was persuaded about reflected light."
)


def among(texts):
    return list(Matcher([prepare(text) for text in texts]).among())


@pytest.mark.parametrize("size", [2, 3, 4])
@pytest.mark.parametrize("answers", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_honest_answers_to_one_question_share_nothing(answers, size, monkeypatch):
    assert among(answers[-size:]) == []
    monkeypatch.setattr(subject.Doubts, "overcome_by", lambda *_: True)
    assert Kind.REWORDED in {passage.kind for passage in among(answers)}


def test_the_class_shows_what_is_common_in_an_archive_too():
    matcher = Matcher([prepare(text) for text in (ENGLISH[0], *ENGLISH[2:])])
    assert matcher.passages_from(Document(ENGLISH[1])) == []


@pytest.mark.parametrize("others", [[], ENGLISH[2:]], ids=["two", "four"])
def test_rewording_a_classmate_is_found(others):
    texts = [ESSAY, REWORDED, *others]
    found = [(p.document, p.source_document, p.kind) for p in among(texts)]
    assert found == [(1, 0, Kind.REWORDED), (0, 1, Kind.REWORDED)]


def test_a_copied_sentence_survives_the_honest_text_around_it():
    sentence = "Few pupils ever notice how quietly a hawthorn hedge does all this."
    texts = [text.replace(". ", f". {sentence} ", 1) for text in (ENGLISH[0], ENGLISH[3])]
    found = among([*texts, *ENGLISH[1:3]])
    assert [(p.source_text, p.kind) for p in found] == [(sentence, Kind.VERBATIM)] * 2


def test_many_who_reword_one_source_do_not_excuse_each_other():
    chance = random.Random(0)
    words = ESSAY.split()[:45]
    copies = [" ".join(w if chance.random() < 0.65 else "thing" for w in words) for _ in range(12)]
    matcher = Matcher([prepare(f"{copy}. {ENGLISH[n % 4]}") for n, copy in enumerate(copies)])
    assert {p.document for p in matcher.passages_from(Document(ESSAY))} == set(range(12))
    assert {p.document for p in matcher.among() if p.start == 0} == set(range(12))


def test_a_close_echo_of_the_question_is_excused_only_by_the_class():
    echoes = [
        "I believe that school uniforms have a positive effect on discipline in crowded classrooms. "
        "Ties itch.",
        "I believe school uniforms have a positive effect on discipline in crowded classrooms. "
        "Blazers cost a lot.",
    ]
    others = [
        f"{start} school uniforms? {middle} a positive effect on discipline. {end} crowded classrooms."
        for start, middle, end in [
            ("Who believes in", "Nobody measured", "Discipline suffers in"),
            ("Why buy", "Sport has", "We sit in"),
            ("Must we believe in", "Sleep brings", "Heads dislike"),
            ("Are there cheap", "Parents expect", "Noise fills"),
        ]
    ]
    assert [p.kind for p in among(echoes)] == [Kind.EDITED] * 2
    assert [p for p in among(echoes + others) if p.kind == Kind.EDITED and p.document < 2] == []


def test_users_of_a_phrase_follow_their_definition():
    chance = random.Random(1)
    words = " ".join(ENGLISH).split() + CHINESE[0].split("，")
    texts = [prepare(" ".join(chance.choices(words, k=chance.randrange(60)))) for _ in range(20)]
    held = [set(short_grams([text.units]).keys.tolist()) for text in texts]
    keys, some = np.array(sorted(set().union(*held)), np.uint32), chance.sample(range(20), 9)
    wanted = [sum(key in held[number] for number in some) for key in keys.tolist()]
    assert SeedIndex(texts).users(keys, np.array(some)).tolist() == wanted


@pytest.mark.parametrize("text", ["", "的", "the of", "1 2 3"])
def test_a_text_without_terms_has_no_subject(text):
    assert not subject.vocabulary(prepare(text)).any()


@pytest.mark.parametrize("dense", [0, 1])
def test_neighbours_are_those_of_the_whole_vectors(monkeypatch, dense):
    monkeypatch.setattr(subject, "_DENSE", dense)
    texts = [prepare(text) for text in ("", *ENGLISH, "潮汐电站的泥沙淤积", "泥沙淤积加快", ENGLISH[0])]
    vectors, subjects = (
        np.stack(list(map(subject.vocabulary, texts))),
        subject.Subjects(texts, SeedIndex(texts)),
    )
    for number, cosines in enumerate(vectors @ vectors.T):
        assert subjects.cosines.with_all(number) == pytest.approx(cosines, abs=1e-6)
