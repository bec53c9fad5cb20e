import random

import numpy as np
import pytest

import wenmai
from wenmai.keywords import extractor
from wenmai.keywords.extractor import Extractor
from wenmai.keywords.model import Model
from wenmai.keywords.phrases import find_phrases
from wenmai.keywords.tokens import WordFeatures
from wenmai.text.documents import as_document
from wenmai.text.lexicon import rarities

WORDS = [word for word in rarities("zh") if not word.isascii()]
OTHERS = [*"的的了，，，。。。、、“”《》（）不-", "研究", "问题", "。\n\n", "GDP", "737", "The owls hunt. "]
OTHERS += [" owl ", " owls ", " Barn Owl ", "5G", "3.5%"]
ANALYZER = wenmai.Analyzer(dictionary=WORDS[3000:3200])


def documents(seed):
    """Short, everyday and long ones, with titles and headings."""
    chance = random.Random(seed)

    def text(size):
        own = chance.sample(WORDS[:4000], size // 3 + 1)
        return "".join(chance.choice(chance.choice([own, own, WORDS, OTHERS])) for _ in range(size))

    texts = [
        f"# {text(5)}\n\n{text(size)}\n\n## {text(3)}\n\n关键词：{text(3)}\n\n{text(30)}"
        for size in (10, 200, 350, 900, 2000, 4000)
    ]
    return list(map(as_document, [*texts, "", text(40), "Barn owls hunt over rough grass."]))


@pytest.mark.parametrize("seed", range(6))
def test_no_phrase_has_better_odds_than_its_hope(seed):
    tokens = WordFeatures(ANALYZER if seed % 2 else wenmai.Analyzer(), documents(seed))
    [phrases], model = find_phrases(tokens), Model(tokens)
    verdicts = model.verdicts(phrases)
    rows = [np.flatnonzero((phrases.counts == 1) & (phrases.lengths == length)) for length in range(1, 6)]
    once = [phrases.first_words[own] for own in rows]
    rows.append(np.flatnonzero((phrases.counts > 1) & (phrases.lengths == 1)))
    words = phrases.take(rows[-1])
    places = words.starts[np.argsort(np.append(np.arange(len(words)), words.owners), kind="stable")]
    hopes = model.screen(1).hopes(once, places, np.append(0, words.counts.cumsum()))
    slack = np.concatenate(hopes) - (verdicts.log_odds + verdicts.given)[np.concatenate(rows)]
    assert slack.min() > -1e-4
    exempt = phrases.by_phrase(model.routine.exhorting)[np.concatenate(rows)]
    assert np.median(slack[~exempt]) < 0.5


@pytest.mark.parametrize(("seed", "besides"), [(0, 1), (1, 5), (2, 25)])
def test_the_screen_changes_no_keyword(seed, besides, monkeypatch):
    extract = Extractor(10).extract_batch
    monkeypatch.setattr(extractor, "_FEWEST_SCREENED", 10**9)
    wanted = extract(documents(seed))
    monkeypatch.setattr(extractor, "_FEWEST_SCREENED", 0)
    monkeypatch.setattr(extractor, "_SCORED_A_KEYWORD", 0)
    monkeypatch.setattr(extractor, "_SCORED_BESIDES", besides)
    assert extract(documents(seed)) == wanted
