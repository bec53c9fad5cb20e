"""Segments against a plain model: lists of words."""

import random
import zlib

import numpy as np
import pytest

from wenmai.index import (
    DamagedSegmentError,
    Field,
    Index,
    NewerFormatError,
    Segment,
    Tokens,
    build_segment,
    container,
    merge_segments,
    merging,
)
from wenmai.index.lexicon import Lexicon

VOCABULARY = ["a", "b", "的", "中国", "a\0", "\0", "ab", "\ud800", "𠀀", "x" * 300, *map(str, range(200))]
FIELDS = (Field.WORDS, Field.TITLE, Field.CHARACTERS)


def random_documents(chance, count):
    def tokens(terms):
        steps = [chance.choice([1, 1, 2, 300, 70_000]) for _ in terms]
        return Tokens(terms, np.cumsum(steps, dtype=np.uint32) - 1)

    weights = [1 / rank for rank in range(1, len(VOCABULARY) + 1)]
    return [
        {
            Field.WORDS: tokens(chance.choices(VOCABULARY, weights, k=chance.choice([0, 1, 9, 200]))),
            Field.TITLE: tokens(chance.choices(VOCABULARY, k=chance.random() < 0.05)),
            Field.CHARACTERS: tokens("".join(chance.choices("的𠀀中", k=chance.randrange(4)))),
        }
        for _ in range(count)
    ]


def random_parts(seed, codec):
    chance = random.Random(seed)
    batches = [random_documents(chance, chance.choice([0, 1, 5, 150])) for _ in range(chance.randrange(5))]
    shares = [chance.choice([0, 0.6, 1]) for _ in batches]
    masks = [np.array([chance.random() < s for _ in b], bool) for b, s in zip(batches, shares, strict=True)]
    documents = [document for batch in batches for document in batch]
    return documents, [Segment(build_segment(batch, codec)) for batch in batches], masks


@pytest.mark.parametrize(("codec", "compiled"), [("pfor", False), ("pfor", True), ("vbyte", True)])
@pytest.mark.parametrize("seed", range(12))
def test_postings_are_those_of_the_live_documents(seed, codec, compiled):
    documents, segments, masks = random_parts(seed, codec)
    for segment in segments if compiled else ():
        segment.compile()
    index = Index(segments, masks)
    terms = ["absent", "", "a", "中", *random.Random(seed).sample(VOCABULARY, 30), *VOCABULARY[:10]]
    for field in FIELDS:
        model = {term: {} for term in terms}
        for number in np.flatnonzero(index.live).tolist():
            for term, position in zip(*documents[number][field], strict=True):
                model.get(term, {}).setdefault(number, []).append(position)
        bounds, lists = index.many_postings(field, terms, positions=True)
        assert np.diff(bounds).tolist() == [len(model[term]) for term in terms]
        assert index.frequencies(field, terms).tolist() == np.diff(bounds).tolist()
        assert lists.documents.tolist() == [number for term in terms for number in model[term]]
        assert lists.counts.tolist() == [len(found) for term in terms for found in model[term].values()]
        assert lists.positions.tolist() == [p for term in terms for ps in model[term].values() for p in ps]
        assert index.postings(field, "的").documents.tolist() == list(model["的"])
        lengths = [len(d[field].terms) * live for d, live in zip(documents, index.live, strict=True)]
        assert index.lengths(field).tolist() == lengths


@pytest.mark.parametrize("piece", [300, 2**18])
@pytest.mark.parametrize("seed", range(12))
def test_a_merge_gives_the_bytes_of_a_fresh_build(seed, piece, monkeypatch):
    monkeypatch.setattr(merging, "PIECE", piece)
    documents, segments, masks = random_parts(seed, "vbyte")
    live = [documents[number] for number in np.flatnonzero(Index(segments, masks).live)]
    merged = b"".join(merge_segments(segments, masks))
    assert merged == build_segment(live)
    Segment(merged).verify()


def test_segments_of_different_codecs_merge():
    batches = [random_documents(random.Random(seed), 20) for seed in range(4)]
    segments = list(map(Segment, map(build_segment, batches, ["pfor", "pfor", "vbyte", "pfor"])))
    assert b"".join(merge_segments(segments)) == build_segment([d for batch in batches for d in batch])


@pytest.mark.parametrize("seed", range(5))
def test_a_lexicon_orders_terms_by_their_bytes(seed):
    chance = random.Random(seed)
    terms = [
        "x" * chance.randrange(18) + "".join(chance.choices("\0aé中𠀀\ud800\udc00", k=2)) for _ in range(900)
    ]
    encoded = {term: term.encode("utf-8", "surrogatepass") for term in terms}
    lexicon, numbers = Lexicon.of(terms)
    ordered = sorted(encoded, key=lambda term: (len(encoded[term]), encoded[term]))
    assert lexicon.terms() == ordered
    assert [ordered[number] for number in numbers] == terms


def test_the_count_matrix_comes_back_out():
    documents = random_documents(random.Random(0), 40)
    terms, bounds, lists = Segment(build_segment(documents)).term_counts(Field.WORDS)
    found = [[] for _ in documents]
    for term, number, count in zip(np.repeat(range(len(terms)), np.diff(bounds)), *lists[:2], strict=True):
        found[number] += [terms[term]] * count
    assert list(map(sorted, found)) == [sorted(document[Field.WORDS].terms) for document in documents]


def everything(data):
    index = Index([Segment(data, "7.seg")])
    lists = [index.many_postings(field, VOCABULARY, positions=True)[1] for field in FIELDS]
    return [part.tolist() for parts in (*lists, map(index.lengths, FIELDS)) for part in parts]


def test_any_damage_is_named_and_never_gives_a_wrong_answer(monkeypatch):
    monkeypatch.setattr(container, "PAGE", 1024)
    data = build_segment(random_documents(random.Random(1), 40))
    for place in [*range(20), *range(20, len(data), 97), *range(len(data) - 20, len(data))]:
        flipped = data[:place] + bytes([data[place] ^ 1 << place % 8]) + data[place + 1 :]
        for damaged in (flipped, data[:place]):
            with pytest.raises(DamagedSegmentError, match=r"7\.seg"):
                Segment(damaged, "7.seg").verify()
            with pytest.raises(DamagedSegmentError):
                everything(damaged)


def test_a_file_is_mapped_and_an_empty_one_is_damaged(tmp_path):
    path = tmp_path / "1.seg"
    path.touch()
    with pytest.raises(DamagedSegmentError, match=r"1\.seg"):
        Segment.open(path)
    path.write_bytes(build_segment([{Field.WORDS: Tokens(["a", "b", "a"], np.arange(3))}]))
    assert Index([Segment.open(path)]).postings(Field.WORDS, "a", positions=True).positions.tolist() == [0, 2]


def test_a_later_format_is_refused():
    head = b"wenmaiSG" + (2).to_bytes(4, "little")
    with pytest.raises(NewerFormatError, match="format 2"):
        Segment(head + zlib.crc32(head).to_bytes(4, "little") + build_segment([])[16:])
