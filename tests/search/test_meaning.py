"""Search by words and meaning. The tiny model gives a Chinese word and its English one the same vector."""

import json
import shutil
import subprocess
import sys
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from wenmai import Document, Library
from wenmai.cli import main
from wenmai.core.errors import UsageError, WenmaiError
from wenmai.search import meaning
from wenmai.search.collection import PassageVectors
from wenmai.vectors.embeddings.sentence_model import SentenceModel

FILLER = " ".join(f"Item {number} of the agenda was noted without comment." for number in range(30))
OWLS = "Barn owls hunt mice at night."
DOCUMENTS = [
    Document(f"{FILLER}\n\n{OWLS}\n\n{FILLER}", "owls", metadata={"year": 2020}),
    Document("猫头鹰在夜间捕食老鼠。", "猫头鹰", metadata={"year": 2023}),
    Document("工人修理了河流上的大桥。", "桥", metadata={"year": 2023}),
    Document("The physician works at the hospital.", "doctor", metadata={"year": 2021}),
    Document("Farmers grow rice and wheat.", "rice", metadata={"year": 2021}),
    Document("Tea and coffee cost more than bread.", "tea", metadata={"year": 2022}),
]
BOTH = pytest.mark.parametrize("passages", [False, True])


def made(folder, documents, model):
    library = Library(folder)
    library.add(documents)
    library.set_meaning(model=model)
    return library


@pytest.fixture(scope="module")
def library(tmp_path_factory, tiny_model):
    return made(tmp_path_factory.mktemp("meaning") / "library", DOCUMENTS, tiny_model)


def ids(results):
    return list(dict.fromkeys(hit.id for hit in results))


def codes(results):
    return [note.code for note in results.notes]


@BOTH
@pytest.mark.parametrize(("query", "id"), [("who repaired the bridge", "桥"), ("医生在哪家医院", "doctor")])
def test_one_language_finds_the_other(library, query, id, passages):
    (hit,) = results = library.search(query, passages=passages)
    assert (hit.id, hit.meaning_only, results.total) == (id, True, 1)
    assert hit.snippet == library.get(id).text
    assert not library.search(query, passages=passages, meaning=False, operators=False)


@BOTH
def test_a_hit_by_meaning_alone_shows_the_passage_that_matched(library, passages):
    own, other = library.search("猫头鹰捕食老鼠", 2, passages=passages)
    assert (own.id, own.meaning_only, other.id, other.meaning_only) == ("猫头鹰", None, "owls", True)
    (shown,) = other.passages
    assert OWLS in shown.text
    assert shown.text == DOCUMENTS[0].text[shown.start : shown.end]
    assert len(shown.text) <= 512


@BOTH
def test_a_chinese_heading_does_not_run_into_its_paragraph(tmp_path, tiny_model, passages):
    library = made(tmp_path / "library", [Document("大桥\n\n工人修理了\n大桥。", "桥")], tiny_model)
    assert library.search("bridge", passages=passages)[0].snippet == "大桥 工人修理了大桥。"


@pytest.mark.parametrize("seed", range(10))
def test_a_passage_is_as_close_as_the_stored_ones_that_it_overlaps(seed):
    chance, stored = np.random.default_rng(seed), []
    for number in (0, 1, 3):
        edges = np.sort(chance.choice(60, 8, replace=False)).tolist()
        stored += [(number, start, end) for start, end in pairwise(edges) if chance.random() < 0.8]
    of_rows = chance.random(len(stored))
    rows = meaning._Rows(PassageVectors(None, None, *np.array(stored).T))
    closeness = SimpleNamespace(
        rows=rows, of_rows=of_rows, floor=0.5, allowed=np.arange(4) != 1, foreignness=lambda of: of == 3
    )
    _, left, right = stored[-1]
    sentences = {len(stored) - 1: [(left, (left + right) // 2, 0.9), ((left + right) // 2, right, 0.1)]}
    numbers, starts = chance.integers(0, 4, 50), chance.integers(0, 60, 50)
    ends = starts + chance.integers(1, 30, 50)
    found = meaning.PassageCloseness(closeness, 2.0, sentences).scores(numbers, starts, ends)
    for number, start, end, gain, is_close in zip(numbers, starts, ends, *found, strict=True):
        odds, holds_a_close_one = 0, False
        for row, ((owner, left, right), own) in enumerate(zip(stored, of_rows, strict=True)):
            if owner != number:
                continue
            for first, last, closer in sentences.get(row, [(left, right, own)]):
                share = max(min(end, last) - max(start, first), 0) / (right - left)
                odds += share * np.exp((own + meaning._SENTENCE * (closer - own)) / meaning._TEMPERATURE)
            shared = min(end, right) - max(start, left)
            holds_a_close_one |= own >= 0.5 and 2 * shared >= min(end - start, right - left)
        assert gain == pytest.approx((4 if number == 3 else 2) * meaning._TEMPERATURE * np.log(max(odds, 1)))
        assert is_close == (holds_a_close_one and number != 1)


def test_in_the_other_language_the_passage_is_placed_at_the_closest_sentence(tmp_path, tiny_model):
    library = made(tmp_path / "library", [Document(f"{FILLER[:244]} {OWLS} {FILLER[:97]}", "a")], tiny_model)
    assert OWLS in library.search("猫头鹰捕食老鼠", passage_length=50)[0].text


@BOTH
def test_some_of_the_words_do_not_beat_the_answer_in_the_other_language(tmp_path, tiny_model, passages):
    library = made(tmp_path / "library", [Document("Owls hunt.", "part"), *DOCUMENTS[1:]], tiny_model)
    assert ids(library.search("owls hunt mice at night", passages=passages)) == ["猫头鹰", "part"]


@BOTH
def test_scattered_characters_add_nothing_to_a_hit_by_meaning_alone(tmp_path, tiny_model, passages):
    documents = [Document(f"The physician works at the hospital. 生\n\n{FILLER}", "doctor"), DOCUMENTS[2]]
    (hit,) = made(tmp_path / "library", documents, tiny_model).search(
        "医生 医院", explain=True, passages=passages
    )
    assert [(part.kind, part.score) for part in hit.explanation] == [("meaning", pytest.approx(hit.score))]


def test_a_filter_on_a_missing_field_is_not_sought_by_meaning(library):
    results = library.search("医生:>=2020")
    assert (results.total, codes(results)) == (0, ["search.field_as_words"])
    assert ids(library.search("医生:>=2020 bridge")) == ["桥"]


def test_a_stray_word_neither_buries_the_answer_nor_chooses_its_snippet(tmp_path, tiny_model):
    stray = Document("自行车停在田野边上。", "stray")
    answer = Document(f"Minutes of 2019.\n\n{FILLER}\n\n{OWLS}", "answer")
    library = made(tmp_path / "library", [stray, answer, *DOCUMENTS[2:]], tiny_model)
    assert ids(library.search("猫头鹰夜间在田野捕食老鼠")) == ["answer", "stray"]
    first = library.search("2019 猫头鹰夜间捕食老鼠")[0]
    assert OWLS in first.snippet
    assert not first.meaning_only
    assert "2019" in library.search('"2019" 猫头鹰夜间捕食老鼠')[0].snippet


@BOTH
@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("owls hunt mice", ["owls", "猫头鹰"]),
        ('"owls hunt" mice', ["owls"]),
        ('"hunt owls" mice', []),
        ("+owls hunt mice", ["owls"]),
        ("owls hunt mice -老鼠", ["owls"]),
        ("owls hunt mice year:2023", ["猫头鹰"]),
        ("owls hunt mice year:2021", []),
        ("owls AND mice", ["owls"]),
        ("owls OR 医生", ["owls"]),
        ("owls mice NOT 老鼠", ["owls"]),
        ("-医生 year:2021", ["doctor", "rice"]),
    ],
)
def test_conditions_bind_exactly(library, query, found, passages):
    assert sorted(ids(library.search(query, passages=passages))) == found


@BOTH
def test_explain_shows_the_share_of_meaning(library, passages):
    own, other = library.search("猫头鹰捕食老鼠", 2, explain=True, passages=passages)
    assert {"word", "meaning"} <= {part.kind for part in own.explanation}
    assert [part.kind for part in other.explanation] == ["meaning"]
    for hit in (own, other):
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score)


@BOTH
@pytest.mark.parametrize("query", ["xqzt vbnrk", "魑髹饕蠡", "football music", "?!", "", "9834759", "\ud800"])
def test_nonsense_and_other_subjects_get_no_filler(library, query, passages):
    results = library.search(query, passages=passages)
    assert (results.hits, results.total) == ((), 0)


def test_gibberish_gets_no_filler_from_a_model_that_puts_it_near_a_passage(library, monkeypatch):
    encode = SentenceModel.encode

    def lumping(self, texts, *, query=False):
        vectors = encode(self, texts, query=query)
        vectors[~vectors.any(axis=1) & query] = encode(self, ["farmers grow rice"])
        return vectors

    monkeypatch.setattr(SentenceModel, "encode", lumping)
    assert not Library(library.path).search("zxcvb qwpoe")
    assert ids(Library(library.path).search("dinner")) == ["rice"]


def test_a_model_that_finds_all_texts_alike_gives_no_filler(tmp_path, tiny_model, monkeypatch):
    encode = SentenceModel.encode

    def crowded(self, texts, *, query=False):
        vectors = encode(self, texts, query=query)
        own = [
            np.random.default_rng(list(text.encode())).normal(size=vectors.shape[1]) / 11 for text in texts
        ]
        vectors = np.where(vectors.any(axis=1, keepdims=True), vectors, own) + 0.15
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    monkeypatch.setattr(SentenceModel, "encode", crowded)
    library = made(tmp_path / "library", DOCUMENTS[1:], tiny_model)
    assert not library.search("football music")
    assert ids(library.search("医生 医院")) == ["doctor"]


@BOTH
def test_a_slip_is_mended_and_then_matched_by_meaning(library, passages):
    results = library.search("maotouying", passages=passages)
    assert (results.corrected, ids(results)) == ("猫头鹰", ["猫头鹰", "owls"])
    # Meaning finds something for it as it is typed, but the mended query is closer.
    results = library.search("hosptial doctor", passages=passages)
    assert (results.corrected, ids(results)) == ("hospital doctor", ["doctor"])


def test_a_word_of_the_other_language_is_no_slip(tmp_path, tiny_model):
    documents = [Document("嫦娥是传说中的人物。", "moon"), Document("如何修改密码", "password")]
    library = made(tmp_path / "library", documents, tiny_model)
    assert library.search("change", meaning=False).corrected == "嫦娥"
    results = library.search("change")
    assert (results.corrected, ids(results)) == (None, ["password"])


def test_every_method_agrees(library):
    queries = ["医生", "owls at night", "bridge"]
    for choice in (None, False):
        each = [library.search(query, meaning=choice, operators=False) for query in queries]
        wanted = [[(hit.id, hit.score) for hit in results] for results in each]
        assert library.rank(queries, meaning=choice) == wanted
        found = library.search_each(queries, meaning=choice)
        assert [[(hit.id, hit.score) for hit in results] for results in found] == wanted
        assert all(wanted) == (choice is None)


@BOTH
def test_like_finds_the_same_story_in_the_other_language(library, passages):
    assert ids(library.like("猫头鹰", passages=passages)) == ["owls"]
    assert ids(library.like(text="Workers repair a river bridge.", passages=passages)) == ["桥"]
    assert not library.like("猫头鹰", passages=passages, filters={"year": 2021})
    assert not library.like("猫头鹰", passages=passages, meaning=False)


def test_a_query_longer_than_the_model_reads_is_read_to_its_end(library):
    assert "桥" in ids(library.search("please " * 300 + "bridge river"))


@BOTH
def test_scores_are_those_of_a_fresh_build(library, tmp_path, tiny_model, passages):
    other = made(tmp_path / "library", [Document("Owls sleep.", "gone"), *DOCUMENTS[:2:-1]], tiny_model)
    other.add(DOCUMENTS[2::-1])
    other.remove("gone")
    assert other.search("owls 河流", passages=passages) == library.search("owls 河流", passages=passages)


def test_other_scorers_are_formulas_of_words(library):
    assert not library.search("医生", scorer="bm25")
    with pytest.raises(UsageError, match="only the default scorer"):
        library.rank(["医生"], scorer="bm25", meaning=True)


def test_asking_a_library_without_vectors_is_an_error(tmp_path):
    (library := Library(tmp_path / "library")).add(DOCUMENTS)
    with pytest.raises(UsageError, match="keeps no vectors"):
        library.search("医生", meaning=True)


def test_without_its_model_a_library_searches_by_words_and_says_so(tmp_path, tiny_model):
    model, notices = shutil.copytree(tiny_model, tmp_path / "model"), []
    made(tmp_path / "library", DOCUMENTS, model)
    model.rename(tmp_path / "moved")
    library = Library(tmp_path / "library", on_notice=notices.append)
    results = library.search("owls")
    assert (ids(results), codes(results)) == (["owls"], ["search.words_alone"])
    library.rank(["owls", "rice"])
    list(library.search_each(["owls", "rice"]))
    assert [notice.code for notice in notices] == ["search.words_alone"] * 2
    with pytest.raises(WenmaiError, match="is gone"):
        library.search("owls", meaning=True)

    library.add([Document("The owl flew.", "late")])
    (tmp_path / "moved").rename(model)
    for passages in (False, True):
        results = library.search("owls", passages=passages)
        assert (set(ids(results)), codes(results)) == (
            {"owls", "猫头鹰", "late"},
            ["search.not_all_embedded"],
        )
    assert ids(library.like("late")) == ["owls"]


def test_a_library_of_no_passages(tmp_path, tiny_model):
    library = made(tmp_path / "library", DOCUMENTS[:1], tiny_model)
    library.remove("owls")
    assert not library.search("owls")
    assert not library.search("owls", passages=True)


def test_the_command(library):
    def run(*args):
        return CliRunner().invoke(main, ["search", str(library.path), "医生", *args]).stdout

    assert "by meaning only" in run()
    assert json.loads(run("--format", "jsonl"))["meaning_only"] is True
    assert run("--no-meaning", "--format", "jsonl") == ""


def test_a_small_library_loads_neither_numba_nor_a_model_that_it_need_not(library):
    script = f"""
import sys, wenmai
library = wenmai.Library({str(library.path)!r})
assert library.search("owls", meaning=False) and "onnxruntime" not in sys.modules
assert library.search("医生") and library.search("医生", passages=True) and "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
