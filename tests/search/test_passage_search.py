"""Search for passages."""

import random
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from search.memory import ids, searcher_of

from wenmai import UsageError
from wenmai.core.document import Block, Role
from wenmai.search import passages
from wenmai.search.stretches import crowded

FILLER = "The clerk copied figures into ledger number {}. "
WORDS = ["heron", "otter", "reed", "tide", "salt", "marsh", "the", "of", "湿地", "候鸟", "芦苇", "渡船"]


def filler(count, first=0):
    return "".join(FILLER.format(n) + "\n\n" * (n % 5 == 4) for n in range(first, first + count))


def texts(results):
    return [hit.text for hit in results]


def random_texts(chance, count, longest):
    def sentence():
        return " ".join(chance.choices(WORDS, k=chance.randint(1, 9))).capitalize() + chance.choice("!?")

    return {f"d{n}": " ".join(sentence() for _ in range(chance.randint(1, longest))) for n in range(count)}


def test_a_hit_has_its_place_page_and_heading():
    text = "Birds\nSwifts fly south.\nMammals\nOtters eat eels. They swim at dusk."
    blocks = Block(0, 5, Role.HEADING), Block(6, 23), Block(24, 31, Role.HEADING), Block(32, len(text))
    searcher = searcher_of({"a": {"text": text, "blocks": blocks, "pages": (0, 24)}, "b": "Eels migrate."})
    (hit,) = searcher.search("dusk", passage_length=20)
    assert (hit.id, hit.text, hit.page, hit.heading) == ("a", "They swim at dusk.", 2, "Mammals")
    assert text[hit.start : hit.end] == hit.text
    assert [text[start:end] for start, end in hit.passages[0].highlights] == ["dusk"]
    assert texts(searcher.search("swift", passages=True)) == ["Birds\nSwifts fly south."]
    (hit,) = searcher.search("migrate", passages=True)
    assert (hit.page, hit.heading) == (None, "")


def test_conditions_bind_each_passage():
    rows = {
        "a": {
            "text": "The sea wall held. The wall by the sea fell. A sea wall needs clay.",
            "metadata": {"n": 1},
        },
        "b": {"text": "Our sea wall is new.", "metadata": {"n": 2}},
    }
    searcher = searcher_of(rows)

    def found(query, length=26):
        return sorted(texts(searcher.search(query, passage_length=length)))

    assert found('"sea wall" n:1') == ["A sea wall needs clay.", "The sea wall held."]
    assert found('"sea wall" -clay') == ["Our sea wall is new.", "The sea wall held."]
    assert found("held -fell", 500) == ["The sea wall held."]
    assert found("+held +clay") == []


def test_a_title_stands_in_for_what_the_text_lacks():
    searcher = searcher_of({"a": {"title": "Otters", "text": "They eat eels. They swim."}, "b": "Eels swim."})
    assert texts(searcher.search("otter", passage_length=15)) == ["They eat eels."]
    assert texts(searcher.search("+otter swim", 1, passage_length=15)) == ["They swim."]
    assert texts(searcher.search("swim title:otter", passage_length=15)) == ["They swim."]
    assert ids(searcher.search("swim -otter", passages=True)) == ["b"]


@pytest.mark.parametrize("gap", [8, 600])
def test_naming_the_document_chooses_the_document_and_not_the_place(gap):
    def report(town):
        named = "".join(f"{town} opened museum {n} for {town} people. {filler(3)}" for n in range(gap // 4))
        return f"{named}{filler(gap)}The growth target is five percent. {filler(gap)}"

    searcher = searcher_of({town: report(town) for town in ("Ashby", "Brill", "Corby", "Deal")})
    assert "growth target" in searcher.search("Corby growth target")[0].snippet
    hit = searcher.search("Corby growth target", passage_length=80)[0]
    assert (hit.id, "growth target" in hit.text) == ("Corby", True)


@pytest.mark.parametrize(
    ("written", "query"),
    [("The flies were studied.", "fly study"), ("颱風來了。", "台风"), ("Le café ferme.", '"cafe ferme"')],
)
def test_one_place_is_found_in_a_book_however_it_is_spelt(written, query):
    book = f"{filler(1500)}{written} {filler(1500)}"
    searcher = searcher_of({"book": book, "note": "Nothing here."})
    (hit,) = searcher.search(query, passages=True)
    assert written in hit.text == book[hit.start : hit.end]
    assert written in searcher.search(query)[0].snippet


def test_a_long_document_with_the_best_passage_is_found_behind_many_that_rank_higher():
    apart = {f"d{n}": f"Heron. {filler(12)}Otter." for n in range(80)}
    apart |= {f"e{n}": filler(2) for n in range(300)}
    searcher = searcher_of(apart | {"z": f"{filler(300)}A heron met an otter. {filler(1500)}"})
    assert "z" not in ids(searcher.search("heron otter", 40, snippets=False))
    assert searcher.search("heron otter", passage_length=100)[0].id == "z"


def test_passages_fit_keep_apart_and_meet_the_query():
    chance = random.Random(19)
    for _ in range(12):
        held = random_texts(chance, 6, 30)
        searcher, length = searcher_of(held), chance.choice([8, 30, 90, 400])
        for query in ("heron 候鸟", '"salt marsh" tide', "reed -otter", '+湿地 -"of the"'):
            hits = searcher.search(query, 200, passage_length=length, explain=True)
            assert all(0 < len(h.text) <= length and held[h.id][h.start : h.end] == h.text for h in hits)
            spans = sorted((hit.id, hit.start, hit.end) for hit in hits)
            assert all(a[0] != b[0] or a[2] <= b[1] for a, b in pairwise(spans))
            assert all(a.score >= b.score for a, b in pairwise(hits))
            assert all(sum(p.score for p in hit.explanation) == pytest.approx(hit.score) for hit in hits)
            alone = searcher_of({str(hit.rank): hit.text for hit in hits} | {"": ""})
            assert alone.search(query).total == len(hits)


def test_every_occurrence_of_a_lone_word_is_in_some_passage():
    held = random_texts(random.Random(3), 4, 40)
    hits = searcher_of(held).search("otter", 500, passage_length=70)
    assert len(re.findall("(?i)otter", " ".join(texts(hits)))) == len(re.findall("(?i)otter", str(held)))


def test_hits_do_not_depend_on_the_order_of_storing_or_on_the_page():
    held = random_texts(random.Random(5), 90, 25)
    forward, backward = searcher_of(held), searcher_of(dict(reversed(held.items())), per_segment=7)
    for query in ("heron", "salt marsh 芦苇"):
        whole = forward.search(query, 12, passage_length=60)
        assert whole == backward.search(query, 12, passage_length=60)
        assert forward.search(query, 6, offset=6, passage_length=60).hits == whole.hits[6:]


def test_few_candidates_give_what_scoring_everything_gives(monkeypatch):
    chance = random.Random(7)
    rare = [f"{a}{b}um" for a in ("bal", "cor", "dun", "fen") for b in ("ad", "ok", "ir", "ul", "em")]

    def book():
        return "".join(
            f"{filler(chance.randint(1, 40))}See {' '.join(chance.sample(rare, 2))}. " for _ in range(30)
        )

    searcher = searcher_of({f"b{n}": book() for n in range(6)})
    queries = [" ".join(chance.sample(rare, 3)) for _ in range(8)]
    quick = [searcher.search(query, 1, passage_length=200).hits for query in queries]
    monkeypatch.setattr(passages, "_DEPTH", 4096)
    assert quick == [searcher.search(query, 1, passage_length=200).hits for query in queries]


def test_crowded_windows_weigh_each_word_once():
    chance = random.Random(2)
    for _ in range(50):
        places = [np.array(sorted(chance.sample(range(60), chance.randrange(6))), np.int64) for _ in range(3)]
        plain = [
            sum(
                weight
                for weight, own in zip((1, 2, 4), places, strict=True)
                if any(at <= p < at + 8 for p in own)
            )
            for at in range(-4, 60, 4)
        ]
        assert crowded(places, (1, 2, 4), 8)[1].tolist() == list(filter(None, plain))


def test_repeated_passages_fold_and_lists_of_references_come_after_prose():
    text = "Otter diets.\nWe watched an otter for a long winter."
    listed = {"text": text, "blocks": (Block(0, 12, Role.REFERENCE), Block(13, len(text)))}
    searcher = searcher_of({"a": listed, "b": listed})
    assert texts(searcher.search("otter", passage_length=40, collapse=True)) == text.split("\n")[::-1]


def test_nothing_to_show_is_no_hit():
    searcher = searcher_of({"a": {"title": "Otters", "text": ""}, "b": "Eels swim."})
    for query in ("otter", "zeppelin", "", "!"):
        results = searcher.search(query, passages=True)
        assert replace(results, notes=()) == type(results)((), 0, query=query)


@pytest.mark.parametrize(
    "options",
    [{"passage_length": 0}, {"passages": True, "group": True}, {"passages": True, "scorer": "bm25"}],
)
def test_options_that_cannot_apply_are_refused(options):
    with pytest.raises(UsageError):
        searcher_of({"a": "Eels swim."}).search("eel", **options)


def test_a_word_that_only_asks_counts_for_less_than_the_subject():
    searcher = searcher_of(
        {"asks": "快递多久能到？", "subject": "工资应当按月支付给本人。", "other": "今天下雨。"}
    )
    assert [hit.id for hit in searcher.search("工资 多久", passages=True)] == ["subject", "asks"]
