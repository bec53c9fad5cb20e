import pytest

import wenmai
from wenmai.output.report import ReportParts

ENGLISH = [
    "The doctor had to buy a big car, as he told us at the time.",
    "Then a storm struck the old city, which had stood since long before.",
    "A small ship was seen on the sea, far from where it ought to be.",
    "One student had a fast plane set down in the forest behind the hill.",
]
CHINESE = [
    "据他当时所说，那位医生不得不购买一辆大型汽车。",
    "随后一场风暴袭击了那座屹立已久的古老城市。",
    "有人在海洋上远远地望见了一艘偏离航线的小型船。",
    "一名学生让一架快速飞机停在了坡后的森林里。",
]
PARAPHRASE = [
    "By his own account, our physician would purchase one large automobile.",
    "Next, their ancient town, there for ages, was hit by some typhoon.",
    "People spotted, well off course, one little boat out upon an ocean.",
    "Among woods beyond that slope, some pupil landed her quick aircraft.",
]
SOURCE = {"source": "Owls hunt mice in the forest every morning. " + " ".join(ENGLISH)}
OWN = "医生在医院里给孩子开了一些药，然后就回家了。"


def found(text, model, **options):
    return wenmai.check({"essay": text}, SOURCE, model=model, **options)[0]


def test_a_translation_is_found_with_both_its_sides(tiny_model):
    essay = found(OWN + "".join(CHINESE) + OWN, tiny_model)
    (passage,) = essay.passages
    assert (passage.kind, passage.source_text) == ("translated", " ".join(ENGLISH))
    assert essay.text[passage.start : passage.end] == "".join(CHINESE)
    assert essay.figures.by_kind["translated"] == essay.figures.copied
    assert not essay.same_as
    assert found(essay.text, None).ratio == 0


def test_a_paraphrase_is_marked_as_one(tiny_model):
    assert [passage.kind for passage in found(" ".join(PARAPHRASE), tiny_model).passages] == ["paraphrased"]


@pytest.mark.parametrize("sentences", [CHINESE[:1], CHINESE[::-1], PARAPHRASE[::-1]])
def test_like_sentences_alone_or_in_another_order_are_not_copying(tiny_model, sentences):
    assert found(" ".join([OWN, *sentences]), tiny_model).ratio == 0


def test_shared_wording_keeps_its_kind_beside_a_paraphrase(tiny_model):
    essay = found(" ".join(ENGLISH[:2] + PARAPHRASE[2:]), tiny_model)
    assert [passage.kind for passage in essay.passages] == ["verbatim", "paraphrased"]
    assert essay.passages[0].end <= essay.passages[1].start


def test_a_template_is_no_translation(tiny_model):
    assert found(OWN + "".join(CHINESE), tiny_model, template="".join(CHINESE)).ratio == 0


def test_classmates_translate_each_other_for_any_jobs(tiny_model):
    texts = {"zh": "".join(CHINESE), "en": " ".join(ENGLISH), "other": OWN, "bare": "…"}
    one, two = (wenmai.check(texts, model=tiny_model, jobs=n, on_notice=[].append) for n in (1, 2))
    assert [document.ratio for document in one] == [1, 1, 0, None]
    assert one == two


def test_the_report_shows_the_kinds_that_were_sought(tiny_model):
    reports = (wenmai.check({"a": "".join(CHINESE)}, SOURCE, model=model) for model in (tiny_model, None))
    with_meaning, without = (ReportParts(report, "en").page() for report in reports)
    assert ("Translated" in with_meaning, "Translated" in without) == (True, False)
    assert " ".join(ENGLISH) in with_meaning


def test_a_stored_check_runs_again_by_meaning(tiny_model, tmp_path):
    stored = wenmai.Library(tmp_path / "school").checks.add(
        wenmai.check({"a": OWN}, SOURCE, model=tiny_model), "One"
    )
    stored.run_again({"late": "".join(CHINESE)})
    assert [passage.kind for passage in stored.report[1].passages] == ["translated"]


def test_names_that_a_translation_keeps_do_not_part_it(tiny_model):
    names = ["Ysolde Quarrendon", "Tobiah Vexley", "Marisol Okwuosa", "Ingvar Thackeray", "Zubeida Pellworth"]
    english = [*ENGLISH[:2], f"Our doctor met {' and then also '.join(names)}.", *ENGLISH[2:]]
    chinese = [*CHINESE[:2], f"医生见了 {'，还有 '.join(names)}。", *CHINESE[2:]]
    sides = {"essay": " ".join(english)}, {"source": "".join(chinese)}
    assert [p.kind for p in wenmai.check(*sides)[0].passages] == ["reworded"]
    assert [p.kind for p in wenmai.check(*sides, model=tiny_model)[0].passages] == ["translated"]
