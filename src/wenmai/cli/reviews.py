"""`wenmai checks`: the copy checks that a library stores, and their reviews."""

from collections.abc import Iterator
from typing import Any

import click

from wenmai.api.checks import CheckReport
from wenmai.api.reviews import Checks, ListedCheck
from wenmai.cli.check import REPORT_FORMATS, REPORT_OPTIONS, report_view
from wenmai.cli.library import LIBRARY, open_library
from wenmai.cli.options import command_with, job, with_options
from wenmai.cli.run import Run
from wenmai.output.reviews import DELETED, LISTED, REVIEW, Review

CHECK = click.argument("check")
_SETTLED = {"same-work": True, "other-work": False, "open": None}


def _checks_of(run: Run, library: str) -> Checks:
    opened = open_library(run, library)
    len(opened)  # to Python a folder that is no library yet has no checks, but here it is a slip
    return opened.checks


@click.group()
def checks() -> None:
    """Review the copy checks that a library stores.

    `wenmai check --store LIBRARY` stores one. CHECK is its id or its name.

    \b
    Example:
      wenmai checks list school
    """


@checks.command("list")
@command_with([LIBRARY])
def list_checks(run: Run, library: str) -> None:
    """List a library's checks, the latest first, with how far each review has come.

    \b
    Example:
      wenmai checks list school
    """
    run.emit(lambda: _checks_of(run, library), LISTED)


@checks.command()
@command_with([LIBRARY, CHECK, *REPORT_OPTIONS], REPORT_FORMATS)
def show(run: Run, library: str, check: str, **options: Any) -> None:
    """Show or write a stored check's report as it now stands.

    \b
    Examples:
      wenmai checks show school "Essay 1"
      wenmai checks show school "Essay 1" -o report.html
    """
    report = _checks_of(run, library).get(check).report
    run.other_inputs += report.paths
    run.emit(lambda: [report], report_view(run, **options))


@checks.command()
@command_with(
    [
        LIBRARY,
        CHECK,
        click.argument("submission"),
        click.option("--dismiss", type=int, metavar="N", multiple=True, help="Dismiss this passage."),
        click.option("--dismiss-source", metavar="ID", multiple=True, help="Dismiss all of this source."),
        click.option("--restore", type=int, metavar="N", multiple=True, help="Count this passage again."),
        click.option("--restore-source", metavar="ID", multiple=True, help="Count this source again."),
        click.option(
            "--settle", type=click.Choice(list(_SETTLED)), help="Say what the archive's whole copy of it is."
        ),
        click.option("--reviewed/--not-reviewed", default=None, help="Set or clear the mark."),
        click.option("--note", metavar="TEXT", help="Replace the note."),
    ]
)
def review(
    run: Run,
    library: str,
    check: str,
    submission: str,
    dismiss: tuple[int, ...],
    dismiss_source: tuple[str, ...],
    restore: tuple[int, ...],
    restore_source: tuple[str, ...],
    settle: str | None,
    reviewed: bool | None,
    note: str | None,
) -> None:
    """Decide about one submission, and list its passages with their numbers.

    SUBMISSION is its id, its file's name with or without the extension, or its author. The numbers are those
    of the report and the page. Without options nothing is changed. Those that dismiss or restore may be
    repeated.

    \b
    Examples:
      wenmai checks review school "Essay 1" ann.docx
      wenmai checks review school "Essay 1" ann.docx --dismiss 2 --reviewed --note "Quoted in class."
    """
    stored = _checks_of(run, library).get(check)
    run.other_inputs += stored.found.paths

    def results() -> Iterator[Review]:
        with stored.together():
            if restore or restore_source:
                stored.restore(submission, passages=restore, sources=restore_source)
            if settle:
                stored.settle(submission, same=_SETTLED[settle])
            if dismiss or dismiss_source:
                stored.dismiss(submission, passages=dismiss, sources=dismiss_source)
            if reviewed is not None or note is not None:
                stored.mark_reviewed(submission, reviewed, note=note)
        yield Review(stored.document(submission), stored.decisions(submission))

    run.emit(results, REVIEW)


@checks.command()
@with_options([LIBRARY, CHECK])
@click.option("--replace", is_flag=True, help="Take a file with an earlier one's name for its new version.")
@click.option("--withdraw", metavar="SUBMISSION", multiple=True, help="Take this one out of the check.")
@click.option(
    "--against", metavar="INPUT", multiple=True, help="Take the place of the archive's folders and libraries."
)
@click.option("--authors", metavar="TABLE", help="A table of further files and their authors.")
@with_options(REPORT_OPTIONS)
@job(
    analysis=False,
    formats=REPORT_FORMATS,
    inputs=click.argument(
        "inputs", metavar="[INPUT...]", nargs=-1, type=click.Path(allow_dash=True, readable=False)
    ),
)
def add(
    run: Run,
    library: str,
    check: str,
    replace: bool,
    withdraw: tuple[str, ...],
    against: tuple[str, ...],
    authors: str | None,
    **options: Any,
) -> None:
    """Add late submissions, run the check again, and keep its review.

    The earlier files, the template and the authors are not needed. A file that is in the check already is
    passed over, or replaces its earlier text if it has changed.

    \b
    Example:
      wenmai checks add school "Essay 1" late/ -o report.html
    """
    if sum("-" in side for side in (run.inputs, against, [authors])) > 1:
        raise click.UsageError("standard input can hold only one of the documents, archive and authors")
    stored = _checks_of(run, library).get(check)
    run.other_inputs += [*stored.found.paths, *against, *filter(None, [authors])]

    def results() -> Iterator[CheckReport]:
        archive = run.read(against) if against else None
        late = run.read() if run.inputs else ()
        yield stored.run_again(
            late, replace=replace, withdraw=withdraw, against=archive, authors=authors, **run.work
        )

    run.emit(results, report_view(run, **options))


@checks.command()
@command_with([LIBRARY, CHECK, click.argument("name")])
def rename(run: Run, library: str, check: str, name: str) -> None:
    """Give a stored check another name.

    \b
    Example:
      wenmai checks rename school "Essay 1" "Essay 1, spring"
    """
    stored = _checks_of(run, library).get(check)

    def results() -> Iterator[ListedCheck]:
        stored.rename(name)
        yield stored.listed

    run.emit(results, LISTED)


@checks.command()
@command_with([LIBRARY, CHECK])
def delete(run: Run, library: str, check: str) -> None:
    """Delete a stored check, with its review and every text that it holds. This cannot be undone.

    \b
    Example:
      wenmai checks delete school "Essay 1"
    """
    stored = _checks_of(run, library)
    run.emit(lambda: [stored.remove(check)], DELETED)
