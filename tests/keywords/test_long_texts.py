"""What a long or everyday document repeats is not always its subject."""

import random
from itertools import pairwise

import numpy as np
import pytest

import wenmai
from wenmai.keywords.model import Model
from wenmai.keywords.routine import Routine
from wenmai.keywords.subjects import prefer_full_forms
from wenmai.keywords.terms import find_terms
from wenmai.keywords.tokens import WordFeatures
from wenmai.text.analyzer import default_analyzer
from wenmai.text.documents import as_document

MINUTES = "Garden committee\n\n" + "\n\n".join(
    f"Standing business\n\nOyelaran: {first}.\n\nKowalczyk: {second}."
    for first, second in [
        ("The compost bins are full", "We could order more compost bins"),
        ("The water butt leaks", "A plumber can mend the water butt"),
        ("Rats got into the compost bins", "Then they need lids"),
        ("Who has the key to the tool shed", "I left it in the tool shed"),
    ]
)
CONTRACT = (
    "This Agreement covers the hire of a marquee. The fee that Customer must pay is due in May. "
    "Under this Agreement, Customer shall keep the marquee dry. In a storm, Customer shall check it. "
    "On request, Customer may extend this Agreement. A security deposit is held until this Agreement ends. "
    "Damage to the marquee is taken from the security deposit."
)
LEASE = (
    "甲方将仓库出租给乙方，本合同自签字之日起生效。乙方应按月支付租金，甲方应开具发票。"
    "乙方不得转租仓库，否则甲方有权解除本合同。租金逾期的，乙方应支付违约金。本合同期满，甲方收回仓库。"
)
ACTIONS = ["加快", "推进", "深化", "加强", "完善"]
FIELDS = [
    "交通",
    "教育",
    "医疗",
    "养老",
    "水利",
    "金融",
    "旅游",
    "体育",
    "物流",
    "住房",
    "环保",
    "税收",
    "电网",
    "港口",
]
REPORT = "\n\n".join(
    f"各位代表，{'，'.join(action + field for field in FIELDS)}。今年的重点是冰雪经济和{FIELDS[i]}。"
    for i, action in enumerate(ACTIONS)
)
WORDS = [
    "river",
    "stone",
    "meadow",
    "harvest",
    "lantern",
    "bridge",
    "orchard",
    "cellar",
    "ladder",
    "kettle",
    "saddle",
    "barrel",
    "window",
]


def filler(sentences: int) -> str:
    rng = random.Random(0)
    return " ".join("The {} is by the {} and the {}.".format(*rng.sample(WORDS, 3)) for _ in range(sentences))


def found(text: str, n: int | None) -> list[str]:
    return [keyword.text for keyword in wenmai.extract_keywords(text, n).keywords]


@pytest.mark.parametrize(
    ("text", "subject", "routine"),
    [
        (MINUTES, "compost bins", ["Oyelaran", "Kowalczyk", "Standing business"]),
        (CONTRACT, "marquee", ["Customer", "Agreement"]),
        (LEASE, "违约金", ["甲方", "乙方", "本合同"]),
        (REPORT, "冰雪经济", [*ACTIONS, "各位代表"]),
    ],
    ids=["minutes", "contract", "lease", "report"],
)
def test_routine_phrases_give_way_to_the_subject(text, subject, routine):
    keywords = found(text, 5)
    assert subject in keywords
    assert not set(routine) & set(keywords)


def test_the_authors_own_keywords_lead():
    text = (
        "Pruning old orchards\n\nKeywords: canker; rootstock\n\n"
        "Apple trees bear more after winter pruning. Winter pruning opens apple trees to the light."
    )
    assert set(found(text, 2)) == {"canker", "rootstock"}


def test_a_translated_abstract_gives_no_keywords():
    text = (
        "果园的冬季修剪\n\n摘要：冬季修剪能提高苹果产量。\n\n"
        "Abstract: Winter pruning raises the apple yield of old orchards. Winter pruning lets light into the "
        "tree crown, and a lighter tree crown gives a higher apple yield in old orchards.\n\n"
        "Keywords: winter pruning; apple yield\n\n1 引言\n\n"
        "老果园的树冠过密，光照不足。冬季修剪去掉交叉的枝条，树冠的光照随之改善，苹果产量逐年回升。"
    )
    assert not any(keyword.isascii() for keyword in found(text, 5))


def test_a_name_that_keeps_coming_back_is_a_subject():
    uses = " ".join(f"On day {i} they checked the QRX {word}." for i, word in enumerate(WORDS * 3))
    assert "QRX" in found(f"{filler(120)} {uses}", 3)


def test_a_long_text_gives_one_wording_of_a_term():
    terms = "They sent a takedown notice. It was a takedown warning notice. "
    keywords = found(terms + "We read each takedown notice. " + filler(150), None)
    assert len({"takedown notice", "takedown warning notice"} & set(keywords)) == 1


def test_a_document_scores_the_same_in_any_batch():
    texts = [MINUTES, REPORT, "Abstract\n\n" + filler(200), LEASE, CONTRACT, MINUTES, LEASE * 30]
    together = [result.keywords for result in wenmai.extract_keywords_each(texts, 20, jobs=1)]
    assert together == [wenmai.extract_keywords(text, 20).keywords for text in texts]


def test_a_name_with_a_number_is_a_subject_even_before_one_noun():
    uses = " ".join(f"The {word} held the 950 QRX tractors." for word in WORDS)
    assert "950 QRX" in found(f"{filler(120)} {uses} We sold the 950 QRX.", 2)


def test_a_noun_that_heads_a_section_and_recurs_is_a_subject():
    terms = " ".join(f"We sold the {one} {two}." for one, two in pairwise(WORDS)) * 2
    uses = " ".join(f"The {word} is not ours after termination." for word in WORDS[:6])
    uses += " " + " ".join(f"On termination, the {word} is yours." for word in WORDS[6:])

    def score(heading: str) -> float:
        keywords = wenmai.extract_keywords(f"{terms} {filler(120)}\n\n{heading}{uses}", None).keywords
        return next(keyword.score for keyword in keywords if keyword.text.lower() == "termination")

    assert score("Termination. ") > 0.6 > score("")


def test_a_hyphenated_term_in_the_title_is_favoured():
    body = "\n\nWe turn to difference-in-differences. It is clear that difference-in-differences is simple."

    def score(title: str) -> float:
        keywords = wenmai.extract_keywords(title + body, None).keywords
        return next(one.score for one in keywords if one.text.lower() == "difference-in-differences")

    assert score("On Difference-in-Differences") > 3 * score("On Wages")


@pytest.mark.parametrize(
    ("in_full", "behind", "leads"),
    [(8, 0.5, True), (5, 0.5, False), (8, 3.0, False)],
    ids=["most", "half", "weak"],
)
def test_a_close_longer_form_leads_if_it_has_most_of_the_uses(in_full, behind, leads):
    text = "We saw a stone bridge. " * in_full + "We saw a bridge. " * (10 - in_full)
    tokens = WordFeatures(default_analyzer(), [as_document(text)])
    [phrases] = find_terms(tokens)
    log_odds = -behind * (phrases.lengths - 1)
    prefer_full_forms(phrases, log_odds, np.ones(len(phrases), np.bool_))
    [full] = log_odds[phrases.lengths == 2]
    assert (full == 0) == leads


@pytest.mark.parametrize(
    ("sentence", "phrase"),
    [
        ("{}有下列情形的，停业。", "下列情形"),
        ("{}违反本规定的，停业。", "违反本规定"),
        ("{}由县级以上的部门管。", "县级"),
        ("{}在保修期内不收费。", "保修期内"),
        ("{}涨了，扣除价格因素，也涨了。", "扣除价格因素"),
        ("Oil the {} before further travel.", "further travel"),
        ("The {} is in Oyelaran (2019), as we know.", "Oyelaran"),
        ("The {} is old (Green and Oyelaran 2019).", "Oyelaran 2019"),
        ("The {} is covered by the 23 QFR {}, as we know.", "23 QFR"),
    ],
)
def test_set_wordings_and_pointers_come_last(sentence, phrase):
    words = WORDS if sentence.isascii() else FIELDS
    keywords = found(" ".join(sentence.format(word, 11 + i) for i, word in enumerate(words[:6])), 6)
    assert set(words) & set(keywords)
    assert phrase not in keywords


def test_a_party_that_the_text_defines_comes_last():
    uses = " ".join(f"The {word} is lent to Bailee for a year." for word in WORDS[:6])
    assert "Bailee" in found(uses, 3)
    assert "Bailee" not in found(f'Here "Bailee" means the borrower. {uses}', 6)


def test_in_a_long_speech_a_recurring_noun_beats_a_phrase_in_passing():
    opening = "I thank you for the splendid municipal reception. "
    uses = "".join(f" The {word} is here for democracy." for word in WORDS)
    keywords = found(opening + filler(280) + uses, None)
    assert keywords.index("democracy") < keywords.index("splendid municipal reception")


def test_spellings_of_one_name_give_one_keyword():
    keywords = found("We like Tarn.js. We run tarnjs on a web site. The website is new.", None)
    assert len({"Tarn.js", "tarnjs"} & set(keywords)) == len({"web site", "website"} & set(keywords)) == 1


def test_a_date_is_in_no_keyword():
    assert not any("2024" in keyword for keyword in found("Garden Meeting 2024-01-10 was short.", None))


def test_sizeable_chinese_keeps_the_long_runs_that_recur_or_are_marked():
    prose = "".join(f"{one}和{two}都很好。" for one in FIELDS for two in FIELDS[:6])
    ending = "这是苹果仓库租金。“冬季果园修剪”很好。" + "这是山区道路养护。" * 2
    for text, keeps_all in ((ending, True), (prose + ending, False)):
        tokens = WordFeatures(default_analyzer(), [as_document(text)])
        [phrases] = find_terms(tokens)
        spans = zip(phrases.first_words, phrases.first_words + phrases.lengths - 1, strict=True)
        texts = {text[tokens.starts[first] : tokens.at(last).ends] for first, last in spans}
        assert {"冬季果园修剪", "山区道路养护"} <= texts
        assert ("苹果仓库租金" in texts) == keeps_all


def test_a_short_list_of_tasks_does_not_exhort():
    tasks = "".join(
        f"{action}{field}，天气很好，路也很远，人也很多。" for action in ACTIONS for field in FIELDS
    )
    tokens = WordFeatures(default_analyzer(), [as_document(tasks), as_document(REPORT)])
    assert Routine(tokens).exhorting.tolist() == [False, True]


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("We thank you. " * 20 + filler(60), 1),
        ("The mayor said so. " * 20 + filler(60), 0),
        ("We thank you. " + filler(10), 0),
    ],
    ids=["speech", "news", "short"],
)
def test_the_everyday_weights_leave_news_and_short_texts_alone(text, share):
    tokens = WordFeatures(default_analyzer(), [as_document(text)])
    assert Model(tokens).how_everyday.tolist() == [share]
