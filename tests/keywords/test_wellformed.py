import pytest
from samples import BATTERIES, MARSH

import wenmai
from wenmai.keywords.extractor import METHODS
from wenmai.keywords.terms import find_terms
from wenmai.keywords.tokens import WordFeatures
from wenmai.text.documents import as_document
from wenmai.text.wordlists import BUILT_IN


def candidates(text, **options):
    analyzer = wenmai.Analyzer(**options)
    tokens = WordFeatures(analyzer, [as_document(text)])
    [phrases], words = find_terms(tokens), tokens
    places = zip(phrases.first_words, phrases.first_words + phrases.lengths - 1, strict=True)
    return {text[words.starts[first] : words.at(last).ends] for first, last in places}


def keywords(text, **options):
    return [keyword.text for keyword in wenmai.extract_keywords(text, None, **options).keywords]


@pytest.mark.parametrize(
    ("text", "piece", "term"),
    [
        ("The mine gave 1,204,000 ounces of gold.", "1,204,000 ounces", "gold"),
        ("It was drained for farming sixty years ago.", "farming sixty", "farming"),
        ("It sold 3 mln shares.", "mln shares", "shares"),
        ("Its net profit rose 7 pct.", "profit rose 7", "net profit"),
        ("The harbour board said Dover is full.", "board said Dover", "harbour board"),
        ("The pump sensor hides damage.", "sensor hides damage", "pump sensor"),
        ("We built an A/D converter.", "D converter", "converter"),
        ("在此基础上，我们建立了模型。", "此基础", "模型"),
        ("退塘还湿三年，候鸟回来了。", "湿三年", "候鸟"),
        ("模型优化后，误差很小。", "优化后", "误差"),
        ("他有500元存款。", "元存款", "存款"),
        ("房价降幅达到一成。", "降幅达到", "降幅"),
        ("今天上午，大桥通车。", "今天上午", "大桥"),
    ],
)
def test_quantities_and_pieces_of_clauses_are_no_candidates(text, piece, term):
    found = candidates(text)
    assert piece not in found
    assert term in found


@pytest.mark.parametrize(
    "term",
    [
        "32-bit chip",
        "Windows 95",
        "1988 Olympics",
        "blue LED",
        "sports car",
        "quality of service",
        "电池回收",
    ],
)
def test_terms_that_look_like_those_stay(term):
    assert term in candidates(f"About: {term}.")


def test_a_dictionary_entry_is_always_a_candidate():
    assert "percent" not in candidates("The percent is low.")
    assert "percent" in candidates("The percent is low.", dictionary=["percent"])


@pytest.mark.parametrize("text", [MARSH, BATTERIES])
def test_a_short_stop_list_lets_no_function_word_into_a_phrase(text):
    analyzer = wenmai.Analyzer(stopwords=["village"])
    for keyword in keywords(text, analyzer=analyzer)[:15]:
        forms = analyzer.words(keyword).forms
        assert len(forms) == 1 or BUILT_IN.isdisjoint(set(forms) - {"of"})


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("one", "many"), [("GPU", "GPUs"), ("corpus", "corpora"), ("matrix", "matrices"), ("child", "children")]
)
def test_an_irregular_plural_shares_its_singular_s_keyword(method, one, many):
    text = f"It is the {one}. They are the {many}."
    (keyword,) = wenmai.extract_keywords(text, method=method).keywords
    assert [text[start:end] for start, end in keyword.spans] == [one, many]


def test_the_spelling_of_running_prose_beats_a_headline_s():
    text = "GRAIN EXPORTS UP\n\nGrain exports are up. Grain exports are taxed. Ports live on grain exports."
    assert "grain exports" in keywords(text)


@pytest.mark.parametrize(
    ("text", "piece", "term"),
    [
        ("稻谷丰收，比上年增长5%。", "上年增长", "稻谷"),
        ("稻谷产量下跌5%。", "产量下跌", "稻谷产量"),
        ("水位数据来自水文站。", "数据来自", "水位数据"),
        ("水位数据来自水文站。", "数据来自水文站", "水文站"),
        ("全县人口12万人。", "万人", "人口"),
        ("堤防长12公里。", "公里", "堤防"),
        ("商定下一步行动。", "一步行动", "行动"),
        ("他谋取不正当利益。", "正当利益", "不正当利益"),
        ("居民的可支配收入。", "支配收入", "可支配收入"),
        ("房东不承担其损失。", "不承担", "房东"),
        ("The FAA proposes to ground it. ", "FAA proposes", "FAA"),
        ("他读了《河对岸的灯》。", "对岸", "河对岸的灯"),
        ("他读了《再见，老渡口》。", "渡口", "再见，老渡口"),
        ("印发《关于加强渡口和渡船安全管理的通知》。", "渡船", "关于加强渡口和渡船安全管理的通知"),
        ("We use difference-in-differences. ", "differences", "difference-in-differences"),
        ("It has an opt-out clause. ", "out clause", "opt-out clause"),
        ("They grounded the 737 MAX. ", "737", "737 MAX"),
        ("市民拨打12345热线。", "12345", "12345热线"),
        ("The ferry sails on 12 June. ", "12 June", "ferry"),
        ("The disk has 16 GB, 32 GB or 64 GB. ", "16 GB", "disk"),
        ("Write to ash@tarn.example about the ferry. ", "ash", "ferry"),
        ("The ferry is in docs/boats/list.txt now. ", "boats", "ferry"),
        ("The commit is 3f2a9bc1d4. ", "3f2a9bc1d4", "commit"),
        ("The form is at harbours.gov now. ", "harbours.gov", "form"),
    ],
)
def test_a_piece_is_no_candidate_however_often_it_recurs(text, piece, term):
    found = candidates(text * 3)
    assert piece not in found
    assert term in found


def test_a_phrase_that_is_often_without_its_prefix_stays():
    assert "正当利益" in candidates("保护正当利益。不得谋取不正当利益。")


def test_a_title_is_one_keyword_with_and_without_its_marks():
    text = "《红楼梦》很长。他爱读红楼梦。《再见，老渡口》很短。他也读《再见，老渡口》。"
    found = [(keyword.text, len(keyword.spans)) for keyword in wenmai.extract_keywords(text, None).keywords]
    assert found.count(("红楼梦", 2)) == found.count(("再见，老渡口", 2)) == 1


def test_a_title_does_not_run_into_the_next_document():
    texts = ["候鸟来了，《湿地的芦苇", "》渡口"]
    together = [found.keywords for found in wenmai.extract_keywords_each(texts)]
    assert together == [wenmai.extract_keywords(text).keywords for text in texts]
