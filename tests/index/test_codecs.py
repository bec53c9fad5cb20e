"""Every codec gives back what it was given, and a user's own works as the built-in ones do."""

import zlib

import numpy as np
import pytest

from wenmai.core.errors import UsageError
from wenmai.index import (
    BLOCK,
    DamagedSegmentError,
    Field,
    Index,
    Segment,
    Tokens,
    build_segment,
    codecs,
    find_codec,
    merge_segments,
    register_codec,
)
from wenmai.index.pfor_kernel import read_runs

DOCUMENTS = [{Field.WORDS: Tokens(["a", "b", "a"], np.arange(3))}] * 200


class Deflate:
    name = "deflate"

    def encode(self, blocks):
        return [zlib.compress(row.astype("<u4").tobytes()) for row in blocks]

    def decode(self, encoded):
        return np.frombuffer(b"".join(map(zlib.decompress, encoded)), "<u4").reshape(-1, BLOCK)


@pytest.fixture(autouse=True)
def _own_registry(monkeypatch):
    monkeypatch.setattr(codecs, "_codecs", dict(codecs._codecs))


def blocks_of_every_width(chance):
    plain = np.array([chance.integers(0, 2**width, BLOCK) for width in range(33)] * 6, np.uint32)
    outliers = np.where(chance.random(plain.shape) < 0.05, chance.permutation(plain), plain)
    return np.concatenate((plain, outliers, np.full((1, BLOCK), 2**32 - 1, np.uint32)))


def test_the_kernel_reads_any_run_and_refuses_a_block_that_is_cut_short():
    chance = np.random.default_rng(1)
    blocks = blocks_of_every_width(chance)
    encoded = find_codec("pfor").encode(blocks)
    data, edges = np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)])
    starts, sizes = np.append(chance.integers(0, blocks.size - 300, 50), 0), chance.integers(0, 300, 51)
    sizes[-1] = blocks.size
    values, block = np.empty(sizes.sum(), np.uint32), np.empty(BLOCK, np.uint32)
    assert read_runs(data, edges, starts, sizes, block, values) == len(values)
    runs = [blocks.ravel()[start:][:size] for start, size in zip(starts, sizes, strict=True)]
    assert np.array_equal(values, np.concatenate(runs))
    assert read_runs(data[:-1], edges, starts, sizes, block, values) == -1
    assert read_runs(data, edges[:-1], starts, sizes, block, values) == -1


@pytest.mark.parametrize("name", ["pfor", "vbyte"])
def test_every_width_comes_back_with_and_without_outliers(name):
    chance, codec = np.random.default_rng(0), find_codec(name)
    blocks = blocks_of_every_width(chance)
    encoded = codec.encode(blocks)
    order = chance.permutation(len(blocks))
    assert np.array_equal(codec.decode([encoded[row] for row in order]), blocks[order])
    assert [codec.encode(blocks[row][None])[0] for row in order[:40]] == [encoded[row] for row in order[:40]]


def plain_pfor(block):
    def at(width):
        highs = [(place, value >> width) for place, value in enumerate(block) if value >> width]
        size = max([1, *((high.bit_length() + 7) // 8 for _, high in highs)])
        lows = sum(value % 2**width << place * width for place, value in enumerate(block))
        patches = b"".join(bytes([place]) + high.to_bytes(size, "little") for place, high in highs)
        return bytes([width | size - 1 << 6, len(highs)]) + lows.to_bytes(16 * width, "little") + patches

    return min(map(at, range(33)), key=len)


@pytest.mark.parametrize("widest", [0, 1, 8, 9, 16, 17, 32])
def test_pfor_gives_the_bytes_of_its_plain_definition(widest):
    chance = np.random.default_rng(widest)
    plain = np.array([chance.integers(0, 2**width, BLOCK) for width in range(widest + 1)], np.uint32)
    outliers = np.where(chance.random(plain.shape) < 0.05, chance.permutation(plain), plain)
    blocks = np.concatenate((plain, outliers))
    assert find_codec("pfor").encode(blocks) == list(map(plain_pfor, blocks.tolist()))


def test_the_bytes_are_those_that_the_manual_describes():
    block = np.zeros((1, BLOCK), np.uint32)
    block[0, 5] = 300
    assert find_codec("pfor").encode(block) == [bytes([0x40, 1, 5, 44, 1])]
    assert find_codec("vbyte").encode(block) == [bytes(5) + bytes([0xAC, 2]) + bytes(122)]
    assert find_codec("pfor").encode(np.tile(np.uint32([1, 2]), (1, 64))) == [bytes([2, 0] + [0x99] * 32)]


def test_a_codec_must_be_registered_to_be_read():
    index = Index([Segment(build_segment(DOCUMENTS, Deflate()))])
    with pytest.raises(UsageError, match="cannot be 'deflate'"):
        index.postings(Field.WORDS, "a")
    register_codec(Deflate())
    assert index.postings(Field.WORDS, "a", positions=True).positions.tolist() == [0, 2] * 200


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(UsageError, match="taken"):
        register_codec(find_codec("pfor"))


def test_a_faulty_codec_cannot_lead_outside_the_segment():
    class Faulty(Deflate):
        def decode(self, encoded):
            return super().decode(encoded) + 7

    register_codec(Faulty())
    with pytest.raises(DamagedSegmentError, match="does not hold"):
        Index([Segment(build_segment(DOCUMENTS, "deflate"))]).postings(Field.WORDS, "a")
    with pytest.raises(DamagedSegmentError, match="does not hold"):
        b"".join(merge_segments([Segment(build_segment(DOCUMENTS, "deflate"))] * 2))
