import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from text.strings import ANY_TEXT

from wenmai.text.folding import fold, fold_character, fold_text, kind_of, simplify
from wenmai.text.lazy import packaged_file
from wenmai.text.markup import find_entities
from wenmai.text.scripts import is_han


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("ＣＯＶＩＤ－１９", "covid-19"),
        ("Café cafe\u0301", "cafe cafe"),
        ("ﬁne Straße", "fine strasse"),
        ("soft\u00adware", "software"),
        ("⻓江", "长江"),
        ("妳看著這裡，隨著時間", "你看着这里，随着时间"),
        ("顯著 著名 著作 显著 土著 著称", "显著 著名 著作 显著 土著 著称"),
        ("a\0b\ud800c\r\nd", "a b c d"),
    ],
)
def test_forms_fold(text, folded):
    assert fold_text(text) == folded


@given(ANY_TEXT, st.integers(0, 20), st.integers(0, 20))
def test_fold_is_fold_character_of_each_character(text, drop, blank):
    each = list(map(fold_character, text))
    for start, end, character in find_entities(text):
        each[start:end] = [fold_character(character), *[""] * (end - start - 1)]
    pieces = ["" if i == drop else " " if i == blank else piece for i, piece in enumerate(each)]
    plain = "".join(pieces)
    folded = fold(text, dropped=[(drop, drop + 1)], blanked=[(blank, blank + 1)])
    assert folded.text == simplify(plain)
    assert folded.kinds.tolist() == [kind_of(character) for character in plain]
    sources = folded.sources[0].tolist() if folded.sources else list(range(len(text)))
    assert sources == [place for place, piece in enumerate(pieces) for _ in piece]
    assert folded.codes.tolist() == list(map(ord, folded.text))


@given(st.lists(st.sampled_from(["e", "\u0301", "\ufe00", "ﬁ", "\u200b", "電"])).map("".join))
def test_a_character_takes_in_the_accents_after_it(text):
    folded = fold(text)
    for place in range(len(folded.text)):
        start, end = folded.original_spans(place, place + 1)
        assert text[end:] == text[start + 1 :].lstrip("\u0301\ufe00")


@given(ANY_TEXT)
def test_fold_text_is_the_folded_text_with_single_spaces(text):
    assert fold_text(text) == " ".join(fold(text).text.split())


def test_simplifying_keeps_length():
    han = "".join(filter(is_han, map(chr, range(0x3000, 0x32400))))
    assert len(simplify(han)) == len(han)


def test_files_in_the_current_folder_do_not_change_folding(tmp_path):
    for name in ("t2s", "t2s.json", "TSCharacters.ocd2", "TSPhrases.ocd2"):
        (tmp_path / name).write_text("{}")
    code = "from wenmai.text.folding import fold_text; print(ord(fold_text('\\u9577')))"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, check=True)
    assert int(done.stdout) == ord("长")


def test_only_the_clauses_that_may_change_need_simplifying(tmp_path):
    """Every phrase in OpenCC's own table, and odd neighbours, among text that is simplified already."""
    folder, table = packaged_file("opencc", "clib"), tmp_path / "phrases.txt"
    stored = folder / "share" / "opencc" / "TSPhrases.ocd2"
    subprocess.run(
        [folder / "bin" / "opencc_dict", "-i", stored, "-o", table, "-f", "ocd2", "-t", "text"], check=True
    )
    phrases = [line.split()[0] for line in table.read_text(encoding="utf-8").splitlines()]
    for words in (phrases, ["看著", "显著", "著名", "显，著"], ["⿰魚，頁", "⿲魚。頁", "頁"]):
        text = "".join(f"{'今天天气很好' * 30}{'，。 '[n % 3]}{word}，" for n, word in enumerate(words))[:-1]
        assert fold(text).text == simplify("".join(map(fold_character, text)))


def test_every_common_han_character_folds_as_it_would_alone():
    characters = list(map(chr, range(0x4E00, 0xA000)))
    text = "".join(f"{character}，{'a' * 30}，" for character in characters)
    assert fold(text).text[::33] == simplify("，".join(map(fold_character, characters)))[::2]
