"""The names that readable output gives documents. Other formats give ids alone, and need none made."""

from collections.abc import Callable

from wenmai.cli.run import Run
from wenmai.document import Document
from wenmai.output.pairs import label
from wenmai.output.writers import EXTENSIONS


def labeller(run: Run) -> Callable[[Document], str]:
    extension = run.output.suffix.lower().lstrip(".") if run.output else ""
    return label if (run.format or EXTENSIONS.get(extension, "text")) == "text" else _id


def _id(document: Document) -> str:
    return document.id
