"""The default method: a weighted sum of features of each sentence, in time linear in the text.

Short texts lead with their point and long ones return to it, so each weight slides between two values
with the number of sentences, and has a third term for long Chinese texts.
Everyday documents have one set of weights of their own, and further features.
`benchmarks/fit_summaries.py` and `fit_everyday.py` fit them.
"""

from collections.abc import Iterable

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, divide
from wenmai.core.document import Role
from wenmai.summaries.arrangement import after_antecedents, spread_over_sections
from wenmai.summaries.candidates import SentenceTable
from wenmai.summaries.coefficients import EVERYDAY_WEIGHTS, WEIGHTS
from wenmai.summaries.everyday import everyday_features, is_everyday
from wenmai.summaries.repetition import repeated_pairs, shared_terms
from wenmai.summaries.wording import Wording

SHORT_TEXT, LONG_TEXT = 6, 150  # in sentences
_FITTED_CUES = ("states its aim", "quotes", "has brackets", "attributes")
_SPREAD = 6.0  # roughly how far the sums of a text's sentences lie from their mean

Rules = dict[str, tuple[float, Floats | Flags]]


def summary_scores(table: SentenceTable) -> Floats:
    """Each sentence's worth, arranged so that the best cover the sections and have what they refer to."""
    wording = Wording(table)
    return scaled(table, arranged(table, wording, _totals(table, wording)))


def arranged(table: SentenceTable, wording: Wording, totals: Floats) -> Floats:
    return after_antecedents(spread_over_sections(table, totals), wording.leans_back, table.indices)


def scaled(table: SentenceTable, totals: Floats) -> Floats:
    """From 0 to 1, with 0.5 for an average sentence of its text."""
    return np.asarray(0.5 + np.arctan((totals - table.means(totals)) / _SPREAD) / np.pi)


def _totals(table: SentenceTable, wording: Wording) -> Floats:
    everyday = is_everyday(table, wording)
    rows, totals, for_everyday = (
        np.flatnonzero(everyday),
        np.zeros(len(table)),
        np.zeros(np.count_nonzero(everyday)),
    )

    def weigh(named: Iterable[tuple[str, Floats | Flags]]) -> None:
        for name, values in named if len(rows) else ():
            for_everyday[:] += EVERYDAY_WEIGHTS[name] * values.take(rows)

    # One group at a time, as each is large in a long text.
    known = features(table, wording)
    totals += fitted(table, wording, known)
    weigh(known.items())
    del known
    ruled = rules(table, wording)
    totals += unfitted(ruled)
    weigh((name, values) for name, (_, values) in ruled.items())
    del ruled
    if len(rows):
        weigh(everyday_features(table, wording, everyday).items())
        totals[rows] = for_everyday
    return totals


def fitted(table: SentenceTable, wording: Wording, known: dict[str, Floats | Flags]) -> Floats:
    """The sum of `features` by the weights of news and papers."""
    share, chinese = long_share(table.sizes), long_chinese_share(table, wording)
    total = np.zeros(len(table))
    for name, values in known.items():
        short, long, in_chinese = WEIGHTS[name]
        total += (short + share * (long - short) + chinese * in_chinese) * values
    return total


def rules(table: SentenceTable, wording: Wording) -> Rules:
    """Features with weights set by judgement, which the fit for everyday documents starts from.

    News and papers keep these weights: their sets are bare text, and ROUGE does not see what stands alone.
    """
    outline, cues, in_contract = table.outline, wording.cues, wording.in_contract
    in_title = outline.in_title.take(table.column_entries)
    like_title = divide(table.times(1.0 * in_title), np.sqrt(outline.title_sizes())[table.documents])
    share = long_share(table.sizes)
    is_paper = table.means(cues["states its aim"]) > 0
    decided = cues["decides"] & ~cues["hedges"]
    aims = cues["says what it is for"] & ~wording.leans_back
    figures = cues["has figures"] & (wording.typical("has figures") | in_contract)
    return {
        "in the abstract": (4, outline.sentences_with(Role.ABSTRACT)[table.sentences]),
        "like the title": (6, like_title),
        "defines the subject": (8, like_title * cues["defines"]),
        "a decision": (16, wording.in_minutes(decided)),
        "a purpose": (20, wording.purposes()),
        "an early aim": (14, table.fading(aims)),
        "concludes": (5, cues["concludes"]),
        "figures": (7, share * figures),
        "early figures": (10, share * table.fading(figures)),  # the headline figures
        "a target": (7, share * (cues["sets a goal"] & cues["has figures"])),
        "points elsewhere": (-3, share * cues["points elsewhere"]),
        "is personal": (-7, cues["is personal"]),
        "asks": (-5, cues["asks"]),
        "asks later": (-10, cues["asks"] & (table.places > 0)),  # an opening question names the subject
        "a report's bare claim": (-8, wording.in_report & ~cues["has figures"] & ~is_paper),
        "refers back": (-8, cues["refers back"]),
        "half quoted": (-8, wording.half_quoted()),
        "keeps house": (-10, wording.in_minutes(cues["keeps house"] & ~decided)),
        "directs the reader": (-8, cues["directs the reader"]),
        "a slogan": (-15, (1 + share) * wording.slogans()),
        "a fragment": (-15, wording.doubtful()),
        "empty": (-28, wording.empty()),
        "an aside": (-25, cues["aside"]),
        "back matter": (-30, wording.back_matter()),
        "foreign": (-40, wording.foreign()),
    }


def unfitted(ruled: Rules) -> Floats:
    return np.asarray(sum(weight * values for weight, values in ruled.values()), np.float64)


def long_chinese_share(table: SentenceTable, wording: Wording) -> Floats:
    """1 for a long Chinese text. Short texts have one set of weights, as the fit has few in English."""
    return table.means(wording.chinese) * long_share(table.sizes)


def long_share(sentences: Ints) -> Floats:
    """0 for a short text, 1 for a long one, and in between by the logarithm."""
    return np.asarray(np.clip(np.log(sentences / SHORT_TEXT) / np.log(LONG_TEXT / SHORT_TEXT), 0, 1))


def features(table: SentenceTable, wording: Wording) -> dict[str, Floats | Flags]:
    size, place, lengths = table.sizes, table.places, np.maximum(table.lengths, 1)
    (phrases, wordings), shared = repeated_pairs(table), shared_terms(table)
    firsts, running = table.bounds[table.documents], lengths.cumsum() - lengths
    words_before, opening = running - running[firsts], lengths[firsts]
    near_the_end = np.exp((place + 1 - size) / (size / 20 + 1))
    return {
        "place": np.log(place + 1),
        "first": place == 0,
        "second": place == 1,
        "third": place == 2,
        "share of the way": place / size,
        "near the end of a paper": near_the_end * (table.means(wording.cues["states its aim"]) > 0),
        "length": np.log(lengths),
        "odd length": np.log(lengths / 25) ** 2,
        "like later": _against_mean(table, shared.later),
        "like earlier": _against_mean(table, shared.earlier),
        "like all": _against_mean(table, shared.later + shared.earlier),
        "like the opening": _against_mean(table, shared.opening),
        "repeated words": shared.spread / (lengths + 5),
        "repeated phrases": np.sqrt(phrases / (lengths + 5)),
        "repeated wording": np.sqrt(wordings / (lengths + 5)),
        "new words": shared.new / (lengths + 5),
        "words before": np.log(words_before / 25 + 1),
        "length after a long opening": (place > 0) * np.log(lengths / 25) * np.log(opening / 25),
        "leans back": wording.leans_back,
        "opens a paragraph": wording.opens_a_paragraph,
        **{name: wording.cues[name] for name in _FITTED_CUES},
    }


def _against_mean(table: SentenceTable, likeness: Floats) -> Floats:
    likeness = likeness.round(9)  # a text of unrelated sentences leaves only rounding error here
    return np.asarray(np.log(divide(likeness, table.means(likeness)) + 0.3))
