import pickle

import pytest
from hypothesis import given, settings
from text.strings import ANY_TEXT

from wenmai.core.document import Block, Document, Span, TagSide
from wenmai.core.errors import UsageError
from wenmai.text.analyzer import Analyzer
from wenmai.text.cutting import find_tag_side
from wenmai.text.documents import as_document
from wenmai.text.folding import fold_text
from wenmai.text.lexicon import UNLISTED, Tag, rarity, tag_of
from wenmai.text.wordlists import BUILT_IN

ANALYZERS = [
    Analyzer(),
    Analyzer(dictionary=["器学", "a data", ".a", "data-data"], stopwords=["the data", "长机器"]),
    Analyzer(segmented=True),
]


def written(text, **options):
    words = Analyzer(**options).words(text)
    return [text[start:end] for start, end in zip(words.starts, words.ends, strict=True)]


def terms(source, **options):
    return Analyzer(**options).words(source).term_list()


@pytest.mark.parametrize("analyzer", ANALYZERS)
@settings(max_examples=300)
@given(text=ANY_TEXT)
def test_words_lead_back_to_their_characters(analyzer, text):
    analysis = analyzer.analyze(as_document(text))
    words, done = analysis.words, 0
    for start, end, form, index in zip(
        words.starts, words.ends, words.form_ids, analysis.word_sentences, strict=True
    ):
        assert done <= start < end <= len(text)
        assert index >= 0
        assert analysis.sentences[index].start <= start < analysis.sentences[index].end
        if analyzer.segmented:
            assert words.forms[form] == text[start:end]
        elif "\n" not in text[start:end] and "著" not in text:  # those two fold by their context
            assert fold_text(words.forms[form]) == fold_text(text[start:end])
        done = end


@given(ANY_TEXT)
def test_segmented_text_loses_no_word(text):
    document = Document(text, blocks=as_document(text).blocks, tag_side=TagSide.NONE)
    analyzer = Analyzer(segmented=True, stopwords=[])
    assert analyzer.words(document).term_list() == text.split()
    assert [word for a, b, _ in analyzer.sentences(document) for word in text[a:b].split()] == text.split()


def test_terms_are_folded_stems_without_stop_words():
    assert terms("The Rivers need irri-\ngation. 這裡的圖書館") == ["river", "need", "irrig", "图书馆"]


def test_a_superscript_is_no_part_of_a_word():
    assert terms(Document("river12 bank", superscripts=(Span(5, 7),))) == ["river", "bank"]


def test_no_word_runs_into_the_next_block():
    assert terms(Document("电影", blocks=(Block(0, 1), Block(1, 2)))) == ["电", "影"]
    assert written("Neural\n\nNetwork.", dictionary=["neural network"]) == ["Neural", "Network"]


@pytest.mark.parametrize(
    ("entry", "text", "word"),
    [
        ("石墨烯电池", "這種石墨烯電池很輕", "石墨烯電池"),
        ("石墨烯電池 5 n", "这种石墨烯电池很轻", "石墨烯电池"),
        ("A股市", "今天A股市场上涨", "A股市"),
        ("维生素C", "富含维生素Ｃ的水果", "维生素Ｃ"),
        ("neural network", "Two Neural\nnetworks ran.", "Neural\nnetworks"),
        ("neural network", "A neu-\nral network ran.", "neu-\nral network"),
        ("state-of-the-art", "It is state-\nof-the-art work.", "state-\nof-the-art"),
        (".NET", "We use .NET daily.", ".NET"),
        ("Windows 10", "On Windows 10 only.", "Windows 10"),
    ],
)
def test_an_entry_stays_whole(entry, text, word):
    assert word in written(text, dictionary=[entry])


def test_an_entry_breaks_no_longer_word():
    assert written("大学生", dictionary=["大学"]) == ["大学生"]
    assert written("a big database", dictionary=["big data"]) == ["a", "big", "database"]


def test_an_entry_shares_its_term_with_its_plural():
    assert terms("Case studies, a case study", dictionary=["case study"]) == ["case study"] * 2


def test_an_entry_is_no_built_in_stop_word():
    assert terms("the WHO", dictionary=["WHO"]) == ["who"]


def test_a_stop_list_may_hold_phrases_in_any_form():
    stopwords = ["Of Course", "圖書館", "据报道称", "ＲＩＶＥＲ"]
    assert terms("Of  course the river course. 据报道称图书馆开放", stopwords=stopwords) == [
        "the",
        "cours",
        "开放",
    ]


def test_the_built_in_stop_list_is_folded():
    assert {word for word in BUILT_IN if fold_text(word) != word} == set()


@pytest.mark.parametrize(
    ("text", "side", "words"),
    [
        ("苹果/n 熟/a 。/w", TagSide.AFTER, "苹果 熟 。"),
        ("n/苹果 a/熟 q/km/h", TagSide.BEFORE, "苹果 熟 km/h"),
        ("[中央/n 电台/n]nt 播出/v", TagSide.AFTER, "中央 电台 播出"),
        ("Trains reach 300 km/h", TagSide.NONE, "Trains reach 300 km/h"),
    ],
)
def test_tags_go_from_either_side(text, side, words):
    assert find_tag_side(text) is side
    assert terms(text, segmented=True, stopwords=[]) == words.split()


def test_punctuation_is_no_word_under_ones_own_stop_list():
    assert terms("苹果/n 的/u ，/w 3/m ——/w 。/w", segmented=True, stopwords=["的"]) == ["苹果", "3"]


def test_segmented_text_keeps_its_words_under_a_dictionary():
    analyzer = Analyzer(segmented=True, dictionary=["机器学习", "WHO"])
    assert analyzer.words("這個 机器 学习 WHO ，").term_list() == ["机器", "学习", "WHO"]
    assert analyzer.is_entry("WHO")


def test_an_analyzer_survives_pickling():
    analyzer = pickle.loads(pickle.dumps(Analyzer(stopwords=["big"], dictionary=["red fox"])))
    assert analyzer.words("the big red fox").term_list() == ["the", "red fox"]


def test_a_file_name_is_no_word_list():
    with pytest.raises(UsageError, match="read_word_list"):
        Analyzer(stopwords="stop.txt")


def test_tags():
    expected = {"river": Tag.NOUN, "rivers": Tag.PLURAL, "3.5": Tag.NUMBER, "c++": Tag.TERM}
    expected |= {"研究": Tag.VERBAL_NOUN, "的": Tag.DETERMINER, ".": Tag.OTHER}
    assert {form: tag_of(form) for form in expected} == expected


def test_rarity():
    assert rarity("the") < rarity("river") < rarity("zzyzxq") == UNLISTED
    assert rarity("的") < rarity("河流") < UNLISTED


def test_a_subclass_is_batched_unless_it_overrides_a_method():
    class Preset(Analyzer):
        def __init__(self):
            super().__init__(dictionary=["barn owl"])

    class Unstemmed(Preset):
        def terms_of(self, forms):
            return forms

    assert [kind().can_batch for kind in (Analyzer, Preset, Unstemmed)] == [True, True, False]
    assert (Analyzer.custom_name, Unstemmed.custom_name) == (None, Unstemmed.__qualname__)
