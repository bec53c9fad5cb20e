"""Duplicates by meaning: one text in other words, or in the other language."""

from collections.abc import Sequence

import numpy as np

from wenmai.core.arrays import Floats
from wenmai.similarity.groups.duplicates import Original
from wenmai.similarity.groups.fingerprints import Fingerprint
from wenmai.similarity.meaning import chinese_shares
from wenmai.similarity.scores import Cosines

THRESHOLD = 0.9
_LOST_IN_TRANSLATION = 0.05  # how much lower a translation's cosine is than a rewording's
_OTHER_LANGUAGE = 0.5  # the least difference between two texts' shares of Chinese
_SENTENCE = 100  # characters; in so few, one "not" turns the sense


def with_reworded(
    originals: Sequence[Original],
    prints: Sequence[Fingerprint],
    meanings: Floats,
    threshold: float,
    *,
    ignore_facts: bool,
) -> list[Original]:
    """`originals` by wording, with each kept text joined to the earlier kept one that is closest in meaning.

    A text that is joined to another takes its copies along, and gathers no more, so there are no chains.
    """
    kept = np.array([place for place, original in enumerate(originals) if original.place == place])
    chinese, cosines = chinese_shares([text.units for text in prints]), Cosines(meanings)
    leaders, least = np.arange(len(originals)), max(threshold - _LOST_IN_TRANSLATION, threshold / 2)
    for first, block in cosines.blocks(kept, kept, 1):
        for row, scores in enumerate(block, first):
            place, near = kept[row], np.flatnonzero(scores[:row] >= least)
            near = near[leaders[kept[near]] == kept[near]]
            near = near[np.argsort(-scores[near], kind="stable")]
            for other, score in zip(kept[near], scores[near], strict=True):
                translated = abs(chinese[place] - chinese[other]) >= _OTHER_LANGUAGE
                if score < threshold and not translated:
                    continue
                if ignore_facts or _facts_agree(prints[place], prints[other], translated):
                    leaders[place] = other
                    break
    leaders = leaders[[original.place for original in originals]]
    scores = cosines.between(np.arange(len(originals)), leaders).tolist()
    return [
        original if leader == original.place else Original(leader, score)
        for original, leader, score in zip(originals, leaders.tolist(), scores, strict=True)
    ]


def _facts_agree(a: Fingerprint, b: Fingerprint, translated: bool) -> bool:
    """A model barely tells one figure from another, or a sentence from its denial."""
    is_short = max(len(a.units), len(b.units)) <= _SENTENCE
    if is_short and not translated and bool(a.negations) != bool(b.negations):
        return False
    ours, theirs = _numbers(a, translated), _numbers(b, translated)
    if is_short:
        return ours <= theirs or theirs <= ours
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _numbers(text: Fingerprint, translated: bool) -> set[str]:
    """Those in digits. Across languages only their significant digits count: 1.5 billion is 15亿."""
    found = (figure for figure in text.figures.split() if figure[-1].isascii() and figure[-1].isdigit())
    return {figure.replace(".", "").strip("0") if translated else figure for figure in found}
