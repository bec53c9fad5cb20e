import random
from concurrent.futures import ThreadPoolExecutor
from string import ascii_lowercase

import numpy as np
import pytest

from wenmai.text import wordbook
from wenmai.text.wordbook import PerWord, Wordbook, shared_book

ALPHABETS = ["ab\0\n电池\uffff\ufffe𠀀\ud800", "ab\0~\x7f\x80š", "a\u6261\ud8ff\ud961"]


def random_words(chance, count):
    return ["".join(chance.choices(chance.choice(ALPHABETS), k=chance.randrange(10))) for _ in range(count)]


@pytest.mark.parametrize("seed", range(5))
def test_words_are_numbered_as_a_dict_would(seed):
    chance, book, numbers = random.Random(seed), Wordbook(), {}
    for count in (0, 1, 50, 6000, 50, 6000):
        words = random_words(chance, count)
        ids = book.ids_of(words)
        assert ids.tolist() == [numbers.setdefault(word, len(numbers)) for word in words]
        assert book.spell(ids) == words
    assert book.spell(np.arange(book.size)) == list(numbers)


@pytest.mark.parametrize("seed", range(3))
def test_words_of_small_letters_that_differ_in_one_place_are_told_apart(seed):
    chance, numbers = random.Random(seed), {}
    stems = ["".join(chance.choices("abpqz", k=size)) for size in range(6, 16)]
    words = [
        stem[:place] + other + stem[place + 1 :]
        for stem in stems
        for place in range(len(stem) + 1)
        for other in [*ascii_lowercase, *"_`{A1\0š", ""]
    ]
    chance.shuffle(words)
    book = Wordbook()
    assert book.ids_of(words).tolist() == [numbers.setdefault(word, len(numbers)) for word in words]
    assert [book.ids_of([word])[0] for word in words[:50]] == [numbers[word] for word in words[:50]]


def test_four_wide_characters_do_not_pass_for_small_letters():
    key = sum(1 << 5 * place for place in range(12)) | 0xE << 60
    alike = "".join(chr((key >> 16 * place & 0xFFFF) - 1) for place in range(4))
    assert Wordbook().ids_of(["a" * 12, alike]).tolist() == [0, 1]


def test_words_whose_bytes_agree_are_told_apart():
    words = ["aaaaaaa", "\u6261\u6261\u6261\ud961", "aaaaaaaa", "aaaaaaš", "aaaaaa", "aaaaaa\0", "𐁡", "a"]
    assert Wordbook().ids_of(words).tolist() == list(range(len(words)))


def test_lines_go_in_and_come_out():
    book = Wordbook()
    assert book.ids_of_lines("").tolist() == []
    ids = book.ids_of_lines("pump\n电池\nirrigation\npump")
    assert ids.tolist() == [0, 1, 2, 0]
    assert book.lines(ids, np.array([0, 0, 3, 3, 4])) == ["", "pump\n电池\nirrigation", "", "pump"]


def test_each_word_is_judged_once():
    judged = []

    def lengths(book, ids):
        judged.extend(book.spell(ids))
        return list(map(len, book.spell(ids)))

    book, fact = Wordbook(), PerWord(lengths, np.intp)
    book.ids_of(["never asked for"])
    assert fact.at(book, book.ids_of(["ab", "c", "ab"])).tolist() == [2, 1, 2]
    assert fact.at(book, book.ids_of(["def", "c"])).tolist() == [3, 1]
    assert judged == ["ab", "c", "def"]


def test_a_full_book_is_replaced(monkeypatch):
    book = shared_book()
    monkeypatch.setattr(wordbook, "_MOST_WORDS", book.size + 1)
    assert shared_book() is book
    book.ids_of(["one new\0word", "another new\0word"])
    assert shared_book().size == 0


def test_a_book_that_an_interrupt_left_half_written_is_replaced(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    book = shared_book()
    with monkeypatch.context() as patch:
        patch.setattr(wordbook, "_with_room", interrupt)
        with pytest.raises(KeyboardInterrupt):
            book.ids_of(["a third new\0word"])
    assert shared_book() is not book


def test_each_thread_has_its_own_book():
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(shared_book).result() is not shared_book()
