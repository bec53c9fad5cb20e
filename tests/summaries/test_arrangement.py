import math
import random

import numpy as np
import pytest

from wenmai.summaries.arrangement import after_antecedents, main_sections, spread_over_sections
from wenmai.summaries.candidates import SentenceTable
from wenmai.summaries.salience import summary_scores
from wenmai.text.analyzer import default_analyzer
from wenmai.text.batch import Batch
from wenmai.text.documents import as_document

OPENINGS = [
    "The tenant shall pay $5",
    "However, the board agreed",
    "This means",
    "因此产值5亿元",
    "A pump is a",
]


def sectioned(sizes, chance):
    sentences = (
        " ".join(f"{chance.choice(OPENINGS)} item{chance.randrange(9)} works well." for _ in range(size))
        for size in sizes
    )
    return "# Meeting\n\n" + "\n\n".join(f"## Part {n}\n\n{own}" for n, own in enumerate(sentences))


def table_of(*texts):
    return SentenceTable(Batch(default_analyzer(), list(map(as_document, texts))))


def test_small_sections_count_as_one():
    assert main_sections(table_of(sectioned([1, 1, 10, 12], random.Random(0)))).tolist() == [0, 12, 24]


def test_the_best_sentences_cover_the_sections():
    table = table_of(sectioned([8, 8, 8], random.Random(0)))
    totals = spread_over_sections(table, -0.1 * np.arange(24))
    assert np.argsort(-totals)[:3].tolist() == [0, 8, 16]
    assert totals[2] == pytest.approx(-0.2 - 4 * math.log(3))


def test_a_short_text_is_not_spread():
    totals = -0.1 * np.arange(9)
    assert (spread_over_sections(table_of(sectioned([3, 3, 3], random.Random(0))), totals) == totals).all()


def test_a_sentence_ranks_below_the_one_that_it_needs():
    leans_back = np.array([True, False, True, True, True, True])
    totals = after_antecedents(np.array([9.0, 2, 8, 7, 1, 9]), leans_back, np.array([0, 1, 2, 3, 4, 6]))
    assert totals.tolist() == pytest.approx([9, 2, 1.99, 1.98, 1, -6])


@pytest.mark.parametrize("seed", range(5))
def test_scores_do_not_depend_on_the_batch(seed):
    chance = random.Random(seed)
    texts = [sectioned(chance.choices(range(1, 12), k=chance.randrange(1, 7)), chance) for _ in range(6)]
    texts.insert(3, " ")
    alone = np.concatenate([summary_scores(table_of(text)) for text in texts])
    assert summary_scores(table_of(*texts)).tolist() == alone.tolist()


def test_a_long_text_without_headings_is_cut_into_equal_parts():
    long, short = (table_of(sectioned([size], random.Random(0))) for size in (80, 79))
    assert main_sections(long).tolist() == list(range(0, 81, 10))
    assert main_sections(short).tolist() == [0, 79]
