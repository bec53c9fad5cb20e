import numpy as np
import pytest

from wenmai.keywords.model import Weights
from wenmai.keywords.phrases import Phrases


@pytest.mark.parametrize("seed", range(6))
def test_sums_over_occurrences_and_words_are_the_plain_ones(seed):
    chance = np.random.default_rng(seed)
    starts, labels = np.arange(20 * seed), chance.integers(0, 40, 20 * seed)
    phrases = Phrases.of(None, labels, starts, 1 + labels % 4)
    by_place = chance.random(len(starts) + 4)
    occurrences = [by_place[starts[labels == label]].tolist() for label in dict.fromkeys(labels.tolist())]
    words = [
        by_place[first:][:n].tolist() for first, n in zip(phrases.first_words, phrases.lengths, strict=True)
    ]
    by_occurrence = by_place[phrases.starts]
    by_word = np.array([own[0] for own in words] + [value for own in words for value in own[1:]])
    assert phrases.mean(by_occurrence) == pytest.approx([sum(own) / len(own) for own in occurrences])
    assert phrases.ever(by_occurrence > 0.7).tolist() == [max(own) > 0.7 for own in occurrences]
    assert phrases.total(by_word) == pytest.approx(list(map(sum, words)))
    assert phrases.count(by_word > 0.5).tolist() == [sum(value > 0.5 for value in own) for own in words]
    assert phrases.inside(by_word > 0.5).tolist() == [max(own[1:-1], default=0) > 0.5 for own in words]


@pytest.mark.parametrize("seed", range(3))
def test_weighing_flags_through_tables_gives_the_plain_sum(seed):
    chance = np.random.default_rng(seed)
    named = {f"m{i}": chance.random(50) > 0.5 if i % 4 else chance.random(50) for i in range(30)}
    sets = [{name: chance.normal() for name in named if chance.random() < 0.6} for _ in range(3)]
    share = chance.random(50)
    sums = [sum(weight * named[name] for name, weight in own.items()) for own in sets]
    assert Weights(sets).total(iter(named.items()), [1.0, None, share]) == pytest.approx(
        sums[0] + share * sums[2]
    )
