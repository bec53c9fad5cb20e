import random

import numpy as np
import pytest

import wenmai
from wenmai.summaries.candidates import _numbered_terms
from wenmai.text.analyzer import STOP
from wenmai.text.documents import as_document
from wenmai.text.outline import Outline, numbered_within

WORDS = "run runs running study studies studi the owl owls grass 候鸟 研究 2024"


@pytest.mark.parametrize("seed", range(10))
def test_a_documents_forms_of_one_term_share_a_column(seed):
    chance = random.Random(seed)
    texts = [" ".join(chance.choices(WORDS.split(), k=chance.randrange(15))) for _ in range(seed + 1)]
    outline = Outline(wenmai.Analyzer(), list(map(as_document, texts)))
    counted = np.flatnonzero(outline.terms != STOP)
    wanted = numbered_within(outline.terms[counted], outline.entry_documents[counted])
    assert all(map(np.array_equal, _numbered_terms(outline, counted), wanted))
