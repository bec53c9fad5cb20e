"""The defaults beat the plain baselines on small model-labelled texts, in English and Chinese.

These catch a broken default. The texts are too few to measure quality: docs/quality.md does that.
"""

import tomllib
from pathlib import Path
from statistics import fmean

import pytest

import wenmai
from wenmai.evaluation.metrics import rouge_n, units

PAPER_SENTENCES = 4
KEYWORD_MARGIN = 0.05
SEARCH_MARGINS = {"en": 0.15, "zh": 0.1}
# The default's scores on papers, articles and news. Refitting the weights may move them.
SUMMARY_SCORES = {"en": (0.343, 0.778, 0.583), "zh": (0.596, 0.806, 0.5)}


class Sample:
    def __init__(self, language):
        given = tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))
        self.language, self.given = language, given
        self.texts = given["articles"] | given["news"]
        self.documents = [
            wenmai.Document(self.plain(one), id, one["title"]) for id, one in self.texts.items()
        ]

    def plain(self, one):
        paragraphs = one["text"].replace("* ", "").strip().split("\n\n")
        return "\n\n".join(p.replace("\n", " " if self.language == "en" else "") for p in paragraphs)


@pytest.fixture(scope="module", params=["en", "zh"])
def sample(request):
    return Sample(request.param)


def library_of(sample, folder):
    library = wenmai.Library(folder)
    notes = [wenmai.Document(text, id, title) for id, (title, text) in sample.given["notes"].items()]
    library.add(sample.documents + notes)
    return library


def paper_score(sample, method):
    """ROUGE-2 against the abstracts."""
    return fmean(
        rouge_n(
            units(wenmai.summarize(paper["text"], PAPER_SENTENCES, method=method).summary),
            units(paper["abstract"]),
            2,
        ).f
        for paper in sample.given["papers"].values()
    )


def starred_score(sample, kind, method):
    """The share of the starred sentences in a summary of that many, without the help of a title."""
    shares = []
    for one in sample.given[kind].values():
        wanted = {line[2:] for line in one["text"].splitlines() if line.startswith("* ")}
        found = wenmai.summarize(sample.plain(one), len(wanted), method=method).sentences
        shares.append(len(wanted & {sentence.text for sentence in found}) / len(wanted))
    return fmean(shares)


def keyword_score(sample, method):
    """The share of the five reference keywords among the first five found."""

    def stems(keywords):
        return {"".join(wenmai.Analyzer().words(keyword).term_list()) for keyword in keywords}

    found = wenmai.extract_keywords_each(sample.documents, 5, method=method)
    return fmean(
        len(stems(one["keywords"]) & stems(keyword.text for keyword in own.keywords)) / 5
        for one, own in zip(sample.texts.values(), found, strict=True)
    )


def search_score(sample, library, scorer):
    """The mean reciprocal rank of each query's answer."""
    queries = sample.given["queries"]
    return fmean(
        sum(1 / rank for rank, (id, _) in enumerate(hits, 1) if id == wanted)
        for hits, wanted in zip(library.rank(list(queries), scorer=scorer), queries.values(), strict=True)
    )


# Each baseline is the best on one kind of text here and useless on another, so the default is held to
# beating each where it fails. It does not beat TextRank on these papers and articles, or Lead on this news.
def test_the_default_summary_beats_lead_where_a_text_opens_with_background(sample):
    assert paper_score(sample, "default") >= paper_score(sample, "lead") + 0.25
    assert starred_score(sample, "articles", "default") >= starred_score(sample, "articles", "lead") + 0.25


def test_the_default_summary_beats_textrank_on_news(sample):
    assert starred_score(sample, "news", "default") >= starred_score(sample, "news", "textrank") + 0.3


def test_the_default_summary_keeps_its_scores(sample):
    """Some wrong weights pass the two tests above, as the texts are so few."""
    starred = [starred_score(sample, kind, "default") for kind in ("articles", "news")]
    scores = (paper_score(sample, "default"), *starred)
    assert scores == pytest.approx(SUMMARY_SCORES[sample.language], abs=0.05)


@pytest.mark.parametrize("baseline", ["tfidf", "textrank"])
def test_the_default_keywords_beat_the_baselines(sample, baseline):
    assert keyword_score(sample, "default") >= keyword_score(sample, baseline) + KEYWORD_MARGIN


def test_the_default_scorer_beats_bm25(sample, tmp_path):
    library = library_of(sample, tmp_path / "library")
    gain = search_score(sample, library, "default") - search_score(sample, library, "bm25")
    assert gain >= SEARCH_MARGINS[sample.language]
