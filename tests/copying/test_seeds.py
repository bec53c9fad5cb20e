import random

import numpy as np
import pytest

from wenmai.copying import seeds
from wenmai.copying.grams import Grams, GramTable, looked_up, packed_with
from wenmai.copying.prepared import MIXER, prepare
from wenmai.copying.seeds import SeedIndex
from wenmai.core import limits

WORDS = "silt valve dredge town water owl hedge vole loom weave the of and 12 1999"


def alike_texts(chance, count):
    """Of few words and characters, so that they have many seeds."""
    scraps = [
        *(f" {word} " for word in WORDS.split()),
        *"潮汐电站建成海湾泥沙",
        "渔民只能把养殖网箱迁到更远的水域",
    ]
    sizes = chance.choices([0, 1, 3, 12, 40, 150], k=count)
    return [prepare("".join(chance.choices(scraps, k=size))) for size in sizes]


def test_the_table_gives_every_pair_of_equal_keys():
    chance = np.random.default_rng(3)
    keys = chance.integers(2**32, size=300, dtype=np.uint32)
    stored, asked = chance.choice(keys[:200], 500), keys[100:]
    table = GramTable([packed_with(stored, np.arange(500))], np.array([0, 500]))
    here, there = table.hits(packed_with(asked, np.arange(200)))
    assert sorted(np.column_stack([here, there]).tolist()) == np.argwhere(stored[:, None] == asked).tolist()


def test_each_source_looks_up_its_first_three_uses_of_a_key():
    asked = looked_up(Grams(np.full(9, 7, np.uint32), np.arange(9)), np.array([0, 5, 9]))
    assert (asked & 0xFF).tolist() == [0, 1, 2, 5, 6, 7]


def test_a_budget_drops_its_own_sources_commonest_keys():
    keys = np.array([1, 2, 3], np.uint32) << 30
    table = GramTable([packed_with(keys.repeat([1, 2, 4]), np.arange(7))], np.array([0, 7]))
    asked = packed_with(np.tile(keys, 3), np.arange(9))
    _, there = table.hits(asked, np.array([0, 3, 6, 9]), np.array([2, 6, 7]))
    assert np.unique(there).tolist() == [0, 3, 4, 6, 7, 8]


@pytest.mark.parametrize("seed", range(10))
def test_a_widely_shared_key_leads_to_the_next_documents_in_a_ring(monkeypatch, seed):
    monkeypatch.setattr(limits, "SOURCES_OF_SHARED_TEXT", 5)
    monkeypatch.setattr(limits, "SOURCES_OF_WIDELY_SHARED_TEXT", 3)
    chance, count, size = np.random.default_rng(seed), 12, 8
    # Without the mixer, all keys share one bucket.
    keys = chance.geometric(0.3, (count, size)).astype(np.uint32) * (MIXER if seed % 2 else np.uint32(1))
    table = GramTable([packed_with(keys.ravel(), np.arange(keys.size))], np.arange(count + 1) * size)
    wide = []
    for own in range(count):
        for place, key in enumerate(keys[own], own * size):
            ring = [number % count for number in range(own + 1, own + count) if key in keys[number % count]]
            wide += [place] * (len(ring) > 5)
            listed = ring[:3] if len(ring) > 5 else ring
            wanted = [number * size + at for number in listed for at in np.flatnonzero(keys[number] == key)]
            here, _ = table.hits_in_ring(packed_with(np.array([key]), np.array([0])), np.array([own]))
            assert sorted(here[here // size != own]) == sorted(wanted)
    assert table.widely_shared().tolist() == wide


@pytest.mark.parametrize("seed", range(4))
def test_sources_sought_together_have_the_seeds_that_each_has_alone(monkeypatch, seed):
    monkeypatch.setattr(limits, "SOURCES_OF_SHARED_TEXT", 5)
    monkeypatch.setattr(seeds, "_HITS", 150 * seed)
    texts = alike_texts(random.Random(seed), 25)
    together = SeedIndex(texts)
    found = list(together.seeds(texts)), list(together.seeds(texts, range(25)))
    monkeypatch.setattr(seeds, "_HASHED_AT_ONCE", 0)
    monkeypatch.setattr(seeds, "_SOUGHT_AT_ONCE", 0)
    alone = SeedIndex(texts)
    assert any(found[1])
    assert (list(alone.seeds(texts)), list(alone.seeds(texts, range(25)))) == found
