import gzip
import pickle
import struct
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wenmai import Analyzer, LimitError, ReadError, UsageError, WenmaiError
from wenmai.vectors.embeddings import load_model
from wenmai.vectors.embeddings.sentence_model import plain_sentences, split_to_fit

WORDS = {
    "Owl": (1, 0, 0),
    "颱風": (0, 2, 0),
    "hunt": (0, 0, 2),
    "the": (9, 9, 9),
    "湿": (3, 0, 0),
    "地": (0, 4, 0),
}
HEADER = b"6 3\n"
GLOVE = "".join(f"{word} {x} {y} {z}\n" for word, (x, y, z) in WORDS.items())
BINARY = HEADER + b"".join(word.encode() + b" " + struct.pack("<3f", *v) + b"\n" for word, v in WORDS.items())
FILES = {
    "text.vec": HEADER + GLOVE.encode(),
    "glove.txt": GLOVE.encode(),
    "windows.txt": b"\xef\xbb\xbf" + (HEADER + GLOVE.encode()).replace(b"\n", b"\r\n") + b"\r\n",
    "gbk.txt": HEADER + GLOVE.encode("gbk"),
    "spaces.txt": (GLOVE + ". . . 1 2 3\n\n").encode(),
    "binary.dat": BINARY,
    "binary.bin.gz": gzip.compress(BINARY),
    "glove.txt.gz": gzip.compress(GLOVE.encode()),
}


def model_in(folder, name, content):
    (folder / name).write_bytes(content)
    return load_model(folder / name)


@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_mean_of_the_folded_words(tmp_path, name):
    texts = ["The OWLS", "台风", "owl owl hunting", "湿地", "zeppelin", ""]
    wanted = [(1, 0, 0), (0, 1, 0), (0.5**0.5, 0, 0.5**0.5), (0.6, 0.8, 0), (0, 0, 0), (0, 0, 0)]
    assert model_in(tmp_path, name, FILES[name]).embed(texts, Analyzer()) == pytest.approx(np.array(wanted))


def test_an_exact_spelling_beats_a_folded_one(tmp_path):
    model = model_in(tmp_path, "v.txt", b"Apple 1 0\napple 0 1\n")
    assert model.embed(["Apple/n", "APPLE/n"], Analyzer(segmented=True)).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("v.model", pickle.dumps({"a": 1}), "pickle"),
        ("v.txt", b"", "not a file of word vectors"),
        ("v.txt", b"Just some prose.\n", "not a file of word vectors"),
        ("v.txt", b"3 2\na 1 2\n", "could not be read"),
        ("v.txt", b"a 1 2\nb 1\n", "could not be read"),
        ("v.txt", b"a 1 nan\n", "not finite"),
        ("v.bin", BINARY[:-9], "could not be read"),
        ("v.gz", gzip.compress(BINARY)[:30], "could not be read"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, name, content, cause):
    with pytest.raises(ReadError, match=cause):
        model_in(tmp_path, name, content)


def test_a_huge_header_is_refused(tmp_path):
    with pytest.raises(LimitError):
        model_in(tmp_path, "v.txt", b"9000000000 300\n")


@pytest.mark.parametrize(
    "name",
    [
        "",
        "vectors",
        "v.bin",
        "data/v.txt",
        "data/glove.6B.50d",
        "./a/b",
        "/a/b",
        "a/b/c",
        "here/typo",
        "词/向量",
    ],
)
def test_a_mistyped_path_reaches_no_hub(monkeypatch, tmp_path, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "here").mkdir()
    with pytest.raises(UsageError, match="not a file or folder"):
        load_model(name)


def test_a_missing_extra_gives_the_install_command(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "safetensors", None)
    for module in ("encoder_graph", "preparing", "weights"):
        monkeypatch.delitem(sys.modules, f"wenmai.vectors.embeddings.{module}", raising=False)
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(WenmaiError, match=r"pip install -e .*/.*\[semantic\]"):
        load_model(tmp_path)
    with pytest.raises(WenmaiError, match=r"pip install -e .*/.*\[word2vec\]"):
        model_in(tmp_path, "v.txt", b"a 1 2\n")


@given(st.lists(st.text("ab 湿地。", min_size=1).map(str.strip).filter(bool), min_size=1), st.integers(1, 9))
def test_pieces_fit_and_lose_nothing(sentences, room):
    pieces = list(split_to_fit(sentences, len, room))
    assert all(len(piece.text) == piece.tokens <= room for piece in pieces)
    assert "".join(piece.text for piece in pieces).replace(" ", "") == "".join(sentences).replace(" ", "")


def test_a_model_reads_segmented_text_without_its_tags():
    assert plain_sentences("候鸟/n 飞来/v 。/w", Analyzer(segmented=True)) == ["候鸟飞来。"]
