"""The copy check: the passages that documents share with each other and with an archive."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Sized
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast

from wenmai.api.inputs import Table, Texts, Upload, as_reader, paths_of
from wenmai.api.sieve import Sieve
from wenmai.api.work import Work
from wenmai.copying.checker import Checker
from wenmai.copying.given import ArchivePath, Given, Keeping
from wenmai.copying.identity import read_authors
from wenmai.copying.matching import Template
from wenmai.copying.meaning import MeaningIndex, embed_sentences
from wenmai.copying.results import CheckedDocument as CheckedDocument
from wenmai.copying.results import CheckReport as CheckReport
from wenmai.copying.results import Failure, Status
from wenmai.copying.results import Reason as Reason
from wenmai.copying.results import SharedPassage as SharedPassage
from wenmai.copying.submissions import Submission, prepare_submissions
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.core.document import Document
from wenmai.core.errors import ReadError, UsageError, check_choice
from wenmai.reading.sources import STANDARD_INPUT, Input, file_holding, flattened
from wenmai.reading.stream import unchanged
from wenmai.reading.tables.frames import is_table
from wenmai.runtime.parallel import Batched, Jobs, map_in_order
from wenmai.vectors.embeddings import load_sentence_model

if TYPE_CHECKING:
    from wenmai.vectors.embeddings import SentenceModel

Authors: TypeAlias = Mapping[str, str | Sequence[str]] | Input | Sequence[Input] | Table


def check(
    documents: Texts,
    against: Texts | None = None,
    *,
    only_against: bool = False,
    template: Texts | str | Document | None = None,
    include: Collection[str] = (),
    authors: Authors | None = None,
    meaning: bool = False,
    model: str | Path | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
) -> CheckReport:
    """The passages that `documents` share with each other and with the archive `against`, which is streamed.

    `only_against` does not compare them with each other. `template` is text that everyone was given, and
    `include` names the exclusions to switch off, such as "references". `authors` tells an author's own work:
    a mapping from ids or file names to authors, or a table of them, as a file or a frame.
    `meaning` finds translated and wholly paraphrased passages too. It downloads the default model once,
    unless `model` names another.

    A file that cannot be read raises `ReadError`. With `on_error` it is passed there instead, and the report
    lists it: among the documents with the status "unreadable", or in `archive_failures`.

    >>> text = "Barn owls hunt voles over rough grass, and find them by sound on the darkest nights."
    >>> report = wenmai.check({"ann": text, "bo": "Rye bread needs a hot oven."}, {"notes": text})
    >>> [(document.id, document.ratio) for document in report]
    [('ann', 1.0), ('bo', 0.0)]
    >>> report[0].passages[0].source
    'notes'
    """
    if against is documents:  # a generator would be spent, and texts would match themselves
        against, only_against = None, False
    if only_against and against is None:
        raise UsageError("copying.needs_archive")
    reasons = _exclusions(include)
    input_paths, archive_paths, other_paths = paths_of(documents), paths_of(against), paths_of(template)
    if authors is not None and not is_table(authors):
        other_paths += flattened([cast(Input, authors)])
    templates = _read_template(template, on_notice) if Reason.TEMPLATE in reasons else []
    named = {} if authors is None else read_authors(authors)

    work = Work(on_error, on_notice, on_progress, jobs)
    by_meaning = meaning or model is not None
    encoder = load_sentence_model(model, download=True, on_progress=on_progress) if by_meaning else None
    inputs: list[Submission | ReadError] = []
    prepare = Batched(
        partial(Keeping(everything=True).beside, partial(prepare_submissions, reasons, Template(templates)))
    )
    # Files that are parsed elsewhere would report their errors ahead of a batch, and so out of their places.
    is_parsed_apart = jobs == 1 and (reader := as_reader(documents)) is not None and reader.jobs != 1
    submitted: dict[int, Document | None] = {}
    for submission, document in _listing_errors(replace(work, pictures=True), inputs.append).each(
        prepare.__call__ if is_parsed_apart else prepare, documents
    ):
        submitted[len(inputs)] = document
        inputs.append(submission)  # one by one, as errors join the list meanwhile
    given = Given(tuple(map(submitted.get, range(len(inputs)))), tuple(templates), named)
    given, keeping = with_archive(given, against)
    submissions = [found for found in inputs if isinstance(found, Submission)]

    meanings = _meanings(encoder, submissions, work) if encoder and submissions else None
    checker = Checker(submissions, reasons, not only_against, meanings)
    failures: list[ReadError] = []
    if not only_against:
        checker.compare_submissions(jobs, work.progress("copying.comparing"))
    held: list[Document | None] = []
    if submissions and against is not None:
        search = Batched(partial(keeping.beside, checker.search))
        sieve = Sieve(checker.matcher, reasons, work)
        sources = against if by_meaning else sieve.sifted(against)
        for source, document in _listing_errors(work, failures.append).each(
            search, sources, "copying.searching"
        ):
            checker.add_unmatched(sieve.passed_before(source.identity))
            checker.add_source(source)
            held.append(document)
        checker.add_unmatched(sieve.passed_last())
    elif keeping and against is not None:  # for late submissions
        held += [
            d for d in Work(lambda _: None, lambda _: None).each(unchanged, against) if keeping.includes(d)
        ]
    results, archive = checker.finish(named, jobs, work.notify)

    remaining = iter(results)
    return CheckReport(
        tuple(unreadable(found) if isinstance(found, ReadError) else next(remaining) for found in inputs),
        among_inputs=not only_against,
        archive=archive,
        archive_failures=tuple(Failure(error.source, error.cause) for error in failures),
        templates=tuple(document.id for document in templates),
        exclusions=reasons,
        input_names=names_of(input_paths),
        archive_names=names_of(archive_paths),
        paths=tuple(os.fspath(path) for path in input_paths + archive_paths + other_paths),
        given=replace(given, archive=tuple(filter(None, held))),
        model=encoder.identity.name if encoder else "",
    )


def _meanings(model: "SentenceModel", submissions: Sequence[Submission], work: Work) -> MeaningIndex:
    texts, report = [submission.prepared for submission in submissions], work.progress("similarity.embedding")
    sentences = []
    for own in map_in_order(
        partial(embed_sentences, model), texts, jobs=work.jobs, weight=lambda text: len(text.text)
    ):
        sentences.append(own)
        report(len(sentences) / len(texts))
    return MeaningIndex(model, sentences)


def with_archive(given: Given, against: Texts | None) -> tuple[Given, Keeping]:
    """Where the archive can be read again, and which of its documents cannot be."""
    reader = None if against is None else as_reader(against)
    if reader is None or reader.frame is not None:
        streamed = reader is None and not (against is None or isinstance(against, Sized))
        keeping = Keeping(everything=against is not None and not streamed)
        return replace(given, archive_paths=(), archive_was_streamed=streamed), keeping
    paths, origins = [], []
    for path in reader.paths:
        if isinstance(path, Upload):
            origins.append(path.origin)
        elif (name := os.fspath(path)) == STANDARD_INPUT:
            origins.append(name)
        elif os.path.isdir(name) or file_holding(name):  # noqa: PTH112 (Path("") is ".")
            paths.append(ArchivePath(name, os.path.abspath(name)))  # noqa: PTH100
        else:  # a pipe
            origins.append(os.path.realpath(name))
    given = replace(given, archive_paths=tuple(paths), reading=reader.options, archive_was_streamed=False)
    return given, Keeping(origins=tuple(origins))


def _exclusions(include: Collection[str]) -> tuple[Reason, ...]:
    include = [include] if isinstance(include, str) else include
    for name in include:
        check_choice("include", name, [reason.value for reason in Reason])
    return tuple(reason for reason in Reason if reason not in include)


def _read_template(template: Texts | str | Document | None, on_notice: OnNotice) -> list[Document]:
    def refuse(error: ReadError) -> None:
        """Going on without it would raise every figure."""
        raise UsageError("copying.template_unreadable", source=error.source, cause=error.cause)

    if template is None:
        return []
    texts = [template] if isinstance(template, str | Document) else template
    return list(Work(refuse, on_notice).each(unchanged, texts))


def _listing_errors(work: Work, keep: Callable[[ReadError], None]) -> Work:
    """Only a caller that gave `on_error` expects documents without figures in the report."""

    def fail(error: ReadError) -> None:
        work.fail(error)
        keep(error)

    return work if work.on_error is None else replace(work, on_error=fail, failed=[])


def unreadable(error: ReadError) -> CheckedDocument:
    return CheckedDocument(error.source, Status.UNREADABLE, error=error.cause)


def names_of(paths: Iterable[Input]) -> tuple[str, ...]:
    """The files and folders that the user chose. An uploaded folder comes as its files."""
    names = (path.name.partition("/")[0] if isinstance(path, Upload) else os.fspath(path) for path in paths)
    return tuple(dict.fromkeys(names))
