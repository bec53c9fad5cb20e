"""`write`: any job's result as a file, as the command's `-o` would write it."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import wenmai
from wenmai.api.library import Changes, Correction, Export, Info, Synonyms, Verification
from wenmai.api.reviews import ListedCheck
from wenmai.core.errors import UsageError, check_choice
from wenmai.output import (
    checks,
    documents,
    evaluation,
    groups,
    hits,
    libraries,
    papers,
    reviews,
    similarity,
    stages,
)
from wenmai.output.check_wording import LANGUAGES
from wenmai.output.destination import check_not_an_input, replacing
from wenmai.output.keywords import GRAPH_VIEW, GROUP_KEYWORDS_VIEW, KEYWORDS_VIEW
from wenmai.output.references import REFERENCE_FORMATS
from wenmai.output.summaries import summary_view
from wenmai.output.view import View
from wenmai.output.writers import FORMATS, format_of, write_to

_NOTHING: View[Any] = View(
    readable=lambda _: iter(()), columns=(), rows=lambda _: (), own_formats=REFERENCE_FORMATS
)


class Viewed(NamedTuple):
    """Results, and the view that writes them."""

    results: Iterable[Any]
    view: View[Any]


def write(
    results: object,
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    language: str | None = None,
    student: str | None = None,
) -> None:
    """Write a job's result, or a list of results, to a file.

    The `format` is by default that of the extension: .txt, .jsonl, .json, .csv, .tsv or .xlsx, or one that
    only this job has, such as .html for a copy check. A file is replaced only once the new one is complete,
    and one that a job on many documents read is never replaced.

    Papers and missing works can also be BibTeX (.bib), RIS (.ris), CSL-JSON (.csl.json) or a reference list
    by GB/T 7714 (.gbt.txt). As a `format`, these are "bibtex", "ris", "csl-json" and "gbt7714".

    For a copy check, .zip holds a report for each student that names no classmate, and `student` makes .html
    that one student's: give an id, a file's name or an author. `language` is "zh" or "en".

    >>> wenmai.write(wenmai.summarize_each(wenmai.read("examples/en"), 1), "summaries.xlsx")
    >>> len(list(wenmai.read("summaries.xlsx")))
    3
    """
    path = Path(path)
    check_not_used_up(results)
    is_check = isinstance(results, wenmai.CheckReport)
    if not is_check and (language is not None or student is not None):
        raise UsageError("output.only_for_a_check")
    if isinstance(results, wenmai.Deduplicated) and format is None:
        groups.write_corpus(results, path)
        return
    read_from = [results] if isinstance(results, wenmai.Library) else getattr(results, "paths", ())
    check_not_an_input(path, read_from)
    matrices = stages.MATRIX_VIEW.binary_formats.keys() | stages.MATRIX_VIEW.own_formats.keys()
    is_matrix = isinstance(results, wenmai.Vectors) and (format or path.suffix.lower()[1:]) in matrices
    items, view = Viewed([results], stages.MATRIX_VIEW) if is_matrix else viewed(results)
    if is_check:
        check_choice("language", language or "en", LANGUAGES)
        view = checks.check_view(language, student=student)
    formats = list(dict.fromkeys([*FORMATS, *view.own_formats, *view.binary_formats]))
    check_choice("format", chosen := format or format_of(path, formats), formats)
    checks.check_student_format(student, chosen)
    with replacing(path) as stream:
        write_to(items, view, chosen, stream)


def check_not_used_up(results: object) -> None:
    if getattr(results, "is_used_up", False):
        raise UsageError("output.used_up")


def viewed(results: Any) -> Viewed:
    """The view is the command's default one for the job, or else what the first result calls for."""
    match results:
        case wenmai.Pairs():
            return Viewed(results.blocks(), similarity.pairs_view())
        case wenmai.Groups():
            return Viewed(results, groups.groups_view(results.previews, results.duplicates, every=True))
        case wenmai.Classifications():
            return Viewed(results, groups.classes_view(results.previews))
        case wenmai.Deduplicated():
            return Viewed(results.rows, groups.corpus_view(results))
        case wenmai.CheckReport():
            return Viewed([results], checks.check_view())
        case wenmai.Vectors():
            return Viewed(results.by_document(), stages.VECTORS_VIEW)
        case wenmai.Library():
            return viewed(results.export())
        case Export():
            return Viewed(results, libraries.export_view(results))
        case wenmai.Results() if not results:
            return Viewed((), hits.hits_view())
    is_one = not isinstance(results, Iterable) or isinstance(results, str)
    first, items = peeked([results] if is_one else results)
    if first is None:
        return Viewed((), _NOTHING)
    if isinstance(first, wenmai.Results):
        return viewed(chain.from_iterable(items))
    if isinstance(first, wenmai.Pair | wenmai.Group | wenmai.Classification | wenmai.CheckedDocument):
        return _viewed_part(first, items)
    if (view_for := _VIEWS.get(type(first))) is None:
        raise UsageError("output.not_a_result", kind=type(first).__name__)
    return Viewed(items, view_for(first))


def peeked(results: Iterable[Any]) -> tuple[Any, Iterator[Any]]:
    """The first result or None, and all of them."""
    rest = iter(results)
    first = list(islice(rest, 1))
    return first[0] if first else None, chain(first, rest)


def _viewed_part(first: Any, items: Iterator[Any]) -> Viewed:
    """Some of the items of a result that has a class of its own, as after sorting or filtering it."""
    if isinstance(first, wenmai.CheckedDocument):
        return Viewed([wenmai.CheckReport(tuple(items))], checks.check_view())
    if isinstance(first, wenmai.Pair):
        return Viewed(items, similarity.PAIR_VIEW)
    no_previews: defaultdict[str, str] = defaultdict(str)
    if isinstance(first, wenmai.Group):
        return Viewed(items, groups.groups_view(no_previews, first.scores is not None, every=True))
    return Viewed(items, groups.classes_view(no_previews))


_VIEWS: dict[type, Callable[[Any], View[Any]]] = {
    wenmai.Document: lambda _: documents.text_view(structure=False),
    wenmai.Sentences: lambda first: documents.sentences_view(any(s.words for s in first.sentences)),
    wenmai.Summary: lambda first: summary_view(scored=False, together=any(s.source for s in first.sentences)),
    wenmai.Keywords: lambda _: KEYWORDS_VIEW,
    wenmai.GroupKeywords: lambda _: GROUP_KEYWORDS_VIEW,
    wenmai.KeywordGraph: lambda _: GRAPH_VIEW,
    wenmai.Comparison: lambda _: similarity.comparisons_view(several=True),
    wenmai.Term: lambda _: stages.TERMS_VIEW,
    wenmai.WordList: lambda _: stages.CORPUS_VIEW,
    wenmai.Vector: lambda _: stages.VECTORS_VIEW,
    wenmai.Posting: lambda _: stages.POSTINGS_VIEW,
    wenmai.Hit: lambda first: hits.hits_view(
        explained=first.explanation is not None,
        collapsed=first.duplicates is not None,
        grouped=first.topic is not None,
        passages=first.text is not None,
    ),
    wenmai.Citations: lambda _: papers.citations_view(None, shown=None, neighbours=False),
    wenmai.MissingWork: lambda _: papers.missing_view(None, shown=None, neighbours=False),
    wenmai.Impact: lambda _: papers.impact_view(scored=False),
    ListedCheck: lambda _: reviews.LISTED,
    Correction: lambda _: libraries.CORRECTION,
    Synonyms: lambda _: libraries.SYNONYMS,
    Changes: lambda _: libraries.CHANGES,
    Info: lambda _: libraries.INFO,
    Verification: lambda _: libraries.VERIFICATION,
    wenmai.Score: lambda _: evaluation.SCORES_VIEW,
    wenmai.SearchScore: lambda _: evaluation.SEARCH_SCORES_VIEW,
    wenmai.CopyScore: lambda _: evaluation.COPY_SCORES_VIEW,
}
