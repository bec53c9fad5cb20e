"""`wenmai check`"""

from collections.abc import Callable, Iterator

import click

from wenmai.api import checks
from wenmai.api.inputs import read
from wenmai.cli.options import MEANING, MODEL, job, with_options
from wenmai.cli.run import Run
from wenmai.core.messages import Message
from wenmai.output.checks import check_student_format, check_view
from wenmai.output.view import View
from wenmai.output.writers import FORMATS

REPORT_FORMATS = (*FORMATS, "html", "zip")
REPORT_OPTIONS = [
    click.option(
        "--language",
        type=click.Choice(["zh", "en"]),
        help="The language of the report, and of a table's headings.  "
        "[default for the report: the documents']",
    ),
    click.option(
        "--student",
        metavar="NAME",
        help="Write the HTML report of this file or author alone, which names no classmate.",
    ),
]


def report_view(run: Run, language: str | None, student: str | None) -> View[checks.CheckReport]:
    if run.format is None and run.output and run.output.suffix.lower() in (".html", ".htm"):
        run.format = "html"
    check_student_format(student, run.chosen_format())
    return check_view(language, student=student)


def storing(
    run: Run, path: str | None, name: str | None
) -> Callable[[checks.CheckReport], checks.CheckReport]:
    """What `--store` does with a report. Whatever would be refused is refused now, before the check runs."""
    if path is None:
        if name is not None:
            raise click.UsageError("--name names a stored check; add --store LIBRARY")
        return lambda report: report
    from wenmai.cli.library import open_library

    stored = open_library(run, path).checks
    stored.prepare(name or "")

    def keep(report: checks.CheckReport) -> checks.CheckReport:
        if all(document.error for document in report):
            return report
        added = stored.add(report, name or "")
        run.say(Message("reviews.stored", library=path, id=added.id, name=added.name))
        return added.report

    return keep


@click.command()
@click.option(
    "--against",
    metavar="INPUT",
    multiple=True,
    help="The archive: files, a folder or a library. May be repeated.",
)
@click.option("--only-against", is_flag=True, help="Do not compare the inputs with each other.")
@click.option(
    "--template", metavar="INPUT", multiple=True, help="Text that everyone was given. May be repeated."
)
@click.option(
    "--include",
    type=click.Choice([reason.value for reason in checks.Reason]),
    multiple=True,
    help="Check this part too, which is otherwise left out. May be repeated.",
)
@click.option(
    "--authors", metavar="TABLE", help="A table of files and their authors, to tell own earlier work."
)
@MEANING
@MODEL
@click.option("--store", metavar="LIBRARY", help="Keep the check in this library, for `wenmai checks`.")
@click.option("--name", help="The stored check's name.  [default: the inputs']")
@with_options(REPORT_OPTIONS)
@job(analysis=False, formats=REPORT_FORMATS, cluster=True)
def check(
    run: Run,
    against: tuple[str, ...],
    only_against: bool,
    template: tuple[str, ...],
    include: tuple[str, ...],
    authors: str | None,
    meaning: bool,
    model: str | None,
    store: str | None,
    name: str | None,
    language: str | None,
    student: str | None,
) -> None:
    """Find copied and reworded passages (查重).

    The inputs are compared with each other and with the archive. Covers, declarations, contents, running
    heads and references are left out. A match needs review: it does not show who copied from whom.

    \b
    Examples:
      wenmai check theses/ --against archive/ -o report.html
      wenmai check theses/ --template template.docx -o class.xlsx
      wenmai check theses/ --against archive/ -o reports.zip
      wenmai check theses/ --against school --store school --name "Essay 1"
    """
    if sum("-" in side for side in (run.inputs, against, template, [authors])) > 1:
        raise click.UsageError(
            "standard input can hold only one of the documents, archive, template and authors"
        )
    run.other_inputs += [*against, *template, *filter(None, [authors])]
    view = report_view(run, language, student)
    keep = storing(run, store, name)

    def results() -> Iterator[checks.CheckReport]:
        report = checks.check(
            run.read(),
            run.read(against) if against else None,
            only_against=only_against,
            template=read(*template),
            include=include,
            authors=authors,
            meaning=meaning,
            model=model,
            **run.work,
        )
        report = keep(report)
        # A report without a single figure must not replace an earlier one.
        if not (run.output and run.failures) or any(document.figures for document in report):
            yield report

    run.emit(results, view)
