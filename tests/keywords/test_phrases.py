import numpy as np
import pytest

from wenmai.keywords.phrases import Phrases


@pytest.mark.parametrize("seed", range(6))
def test_sums_over_occurrences_and_words_are_the_plain_ones(seed):
    chance = np.random.default_rng(seed)
    starts, labels = np.arange(20 * seed), chance.integers(0, 40, 20 * seed)
    phrases = Phrases.of(labels, starts, starts + 1 + labels % 4)
    by_occurrence, by_word = chance.random(len(starts)), chance.random(len(starts) + 4)
    occurrences = [by_occurrence[phrases.ids == phrase].tolist() for phrase in range(len(phrases))]
    words = [
        by_word[first:][:n].tolist() for first, n in zip(phrases.first_words, phrases.lengths, strict=True)
    ]
    assert phrases.mean(by_occurrence) == pytest.approx([sum(own) / len(own) for own in occurrences])
    assert phrases.ever(by_occurrence > 0.7).tolist() == [max(own) > 0.7 for own in occurrences]
    assert phrases.total(by_word) == pytest.approx(list(map(sum, words)))
    assert phrases.count(by_word > 0.5).tolist() == [sum(value > 0.5 for value in own) for own in words]
