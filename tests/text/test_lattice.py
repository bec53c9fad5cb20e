import random

import numpy as np
import pytest
import rjieba

from wenmai.text import cutting, lattice
from wenmai.text.folding import fold
from wenmai.text.lazy import packaged_file


@pytest.fixture(scope="module")
def entries():
    lines = packaged_file("wordfreq", "data", "jieba_zh_orig.txt").read_text(encoding="utf-8").splitlines()
    return [(word, int(count)) for word, count, _ in map(str.split, lines)]


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.setattr(cutting, "_SHORTEST_FOR_LATTICE", 0)
    monkeypatch.setattr(cutting, "_CHARACTERS_BEFORE_LATTICE", 0)


def assert_cut_as_by_rjieba(text):
    assert cutting._checked_lattice()
    folded = fold(text)
    assert np.array_equal(cutting.cut(folded), cutting.cut(folded, rjieba.cut))


def test_the_whole_dictionary_is_rjieba_s(entries):
    words = [word for word, _ in entries]
    random.Random(0).shuffle(words)
    assert_cut_as_by_rjieba("".join(word + "，" * (number % 3 == 0) for number, word in enumerate(words)))


@pytest.mark.parametrize("seed", range(6))
def test_overlapping_words_are_chosen_as_by_rjieba(entries, seed, monkeypatch):
    """Few characters make many words that overlap and tie."""
    monkeypatch.setattr(lattice, "_CHARACTERS_AT_ONCE", 5000)
    chance = random.Random(seed)
    common = [word for word, count in entries if count > 3000]
    pieces = [
        *chance.sample(common, 40),
        *"哈哈一二三十年大学生中国人上下不了的" * 3,
        *["，", " ", "a股", "。"] * seed,
        *"〇㐀𠀀鿿",
    ]
    assert_cut_as_by_rjieba("".join(chance.choices(pieces, k=20_000)))


def test_remembered_stretches_are_cut_as_by_rjieba(monkeypatch):
    """So small a cache has stretches that take over each other's slots."""
    monkeypatch.setattr(cutting, "_STRETCH_BITS", 8)
    monkeypatch.setattr(cutting, "_STRETCHES", np.zeros(1 << 8, np.int64))
    chance = random.Random(0)
    stretches = ["".join(chance.choices("他在也是的张李伟强𠀀", k=chance.randint(1, 4))) for _ in range(400)]
    for _ in range(3):
        assert_cut_as_by_rjieba("，".join(chance.choices(stretches, k=1000)))


@pytest.mark.parametrize(
    "text", ["的", "我们", "a的", "〇", "哈" * 301, "上下" * 100 + "，我们", "我们" * 9, "鿿鿿"]
)
def test_odd_texts(text):
    assert_cut_as_by_rjieba(text)


def test_another_dictionary_turns_the_lattice_off(monkeypatch):
    monkeypatch.setattr(rjieba, "cut", rjieba.Jieba.empty().cut)
    assert cutting._checked_lattice.__wrapped__() is None
