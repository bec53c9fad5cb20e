"""Random operations, against a dictionary and against a fresh build."""

import random
from itertools import pairwise

import pytest
from stored import AS_GIVEN, table, texts

from wenmai import Document, Library
from wenmai.library import segments

WORDS = ["oak", "elm", "fir", "yew", "ash", "box", "bay"]


@pytest.mark.parametrize("seed", range(3))
def test_random_operations(seed, shell, small_batches, monkeypatch):
    monkeypatch.setattr(segments, "LARGEST_BYTES", 2500)
    monkeypatch.setattr(segments, "WHILE_INDEXING", 2)
    monkeypatch.setattr(segments, "WIDEST", 3)
    chance, model = random.Random(seed), {}
    library = Library("library", analyzer=AS_GIVEN)
    library.create()

    def text():
        return " ".join(chance.choices(WORDS, k=chance.randint(1, 3)))

    def without(prefix):
        return {id: text for id, text in model.items() if not id.startswith(prefix)}

    for step in range(25):
        operation = chance.choice(["add", "named", "numbered", "remove", "remove", "compact", "rebuild"])
        if operation == "add":
            added = [(f"d{n}", text()) for n in chance.sample(range(9), chance.randint(1, 7))]
            library.add(Document(text, id) for id, text in added)
            model |= added
        elif operation == "named":
            ids = [f"r{n}" for n in chance.sample(range(9), chance.randint(1, 8))]
            rows = {id: model[id] if id in model and chance.random() < 0.7 else text() for id in ids}
            library.index(table("named.jsonl", rows.items()))
            model = without("r") | rows
        elif operation == "numbered":
            rows = [text() for _ in range(chance.randint(1, 7))]
            library.index(table("t.jsonl", rows))
            model = without("t.jsonl") | {f"t.jsonl:{n}": row for n, row in enumerate(rows, 1)}
        elif operation == "remove":
            ids = chance.sample(sorted(model), min(len(model), chance.randint(0, 4)))
            library.remove(*ids)
            model = {id: text for id, text in model.items() if id not in ids}
        else:
            getattr(library, operation)()
        assert texts(library) == model
        assert library.verify().problems == ()
        if step % 4 == 0:
            fresh = Library(f"fresh{step}", analyzer=AS_GIVEN)
            fresh.add(Document(text, id) for id, text in sorted(model.items(), reverse=True))
            for scorer in ("default", "bm25"):
                queries = [*WORDS, "oak elm yew"]
                assert library.rank(queries, 4, scorer=scorer) == fresh.rank(queries, 4, scorer=scorer)


def test_a_thousand_additions_keep_segments_few_and_rewriting_small():
    sizes, written, most = [], 0, 0
    for _ in range(1000):
        sizes.append(1000)
        groups = segments.plan_merges(sizes, segments.AT_REST)
        assert all(a.stop == b.start for a, b in pairwise(groups))
        sizes = [sum(sizes[group.start : group.stop]) for group in groups]
        written += sum(size for size, group in zip(sizes, groups, strict=True) if len(group) > 1)
        most = max(most, len(sizes))
    assert sum(sizes) == 1000 * 1000
    assert most <= 8
    assert written <= 12 * sum(sizes)


def test_no_merge_passes_the_largest_size():
    half = segments.LARGEST_BYTES // 2
    assert segments.plan_merges([3 * half, half, half, 1], segments.ALWAYS) == [
        range(1),
        range(1, 3),
        range(3, 4),
    ]


@pytest.mark.parametrize(("size", "most_rewriting"), [(2**21, 1.1), (2**18, 2), (2**10, 3)])
def test_a_long_write_keeps_segments_few_and_merges_each_posting_seldom(size, most_rewriting):
    sizes, written, most = [], 0, 0
    for left in reversed(range(1000)):
        sizes.append(size)
        factor = segments.WHILE_INDEXING if left else segments.AT_REST
        groups = segments.plan_merges(sizes, factor, more_to_come=bool(left))
        sizes = [sum(sizes[group.start : group.stop]) for group in groups]
        written += sum(size for size, group in zip(sizes, groups, strict=True) if len(group) > 1)
        most = max(most, len(sizes))
    assert most <= 2 * segments.WIDEST
    assert written <= most_rewriting * sum(sizes)


def test_a_few_large_segments_stay_apart_at_rest():
    sizes = [segments.LARGE_BYTES] * segments.FEW
    assert segments.plan_merges([*sizes, 9, 9], segments.AT_REST)[-2:] == [
        range(segments.FEW - 1, segments.FEW),
        range(segments.FEW, segments.FEW + 2),
    ]
    assert len(segments.plan_merges(sizes, segments.ALWAYS)) == 1
    assert len(segments.plan_merges([*sizes, sizes[0]], segments.AT_REST)) == 1
