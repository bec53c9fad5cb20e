"""`wenmai check`"""

from collections.abc import Iterator

import click

from wenmai.api import checks
from wenmai.api.inputs import read
from wenmai.cli.options import job
from wenmai.cli.run import Run
from wenmai.output.checks import check_student_format, check_view
from wenmai.output.writers import FORMATS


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
@click.option(
    "--language",
    type=click.Choice(["zh", "en"]),
    help="The language of the report, and of a table's headings.  [default for the report: the documents']",
)
@click.option(
    "--student",
    metavar="NAME",
    help="Write the HTML report of this file or author alone, which names no classmate.",
)
@job(analysis=False, formats=(*FORMATS, "html", "zip"), cluster=True)
def check(
    run: Run,
    against: tuple[str, ...],
    only_against: bool,
    template: tuple[str, ...],
    include: tuple[str, ...],
    authors: str | None,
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
    """
    if sum("-" in side for side in (run.inputs, against, template, [authors])) > 1:
        raise click.UsageError(
            "standard input can hold only one of the documents, archive, template and authors"
        )
    run.other_inputs += [*against, *template, *filter(None, [authors])]
    if run.format is None and run.output and run.output.suffix.lower() in (".html", ".htm"):
        run.format = "html"
    check_student_format(student, run.chosen_format())

    def results() -> Iterator[checks.CheckReport]:
        report = checks.check(
            run.read(),
            run.read(against) if against else None,
            only_against=only_against,
            template=read(*template),
            include=include,
            authors=authors,
            **run.work,
        )
        # A report without a single figure must not replace an earlier one.
        if not (run.output and run.failures) or any(document.figures for document in report):
            yield report

    run.emit(results, check_view(language, student=student))
