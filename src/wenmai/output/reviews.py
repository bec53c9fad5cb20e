"""How stored checks are listed, and how one submission is shown to whoever reviews it by command."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from wenmai.api.checks import CheckedDocument, SharedPassage
from wenmai.api.reviews import Decisions, ListedCheck
from wenmai.output.checks import percent, record
from wenmai.output.terminal import Heading, shorten, table
from wenmai.output.view import Cell, View, fields_of

_EXCERPT_CELLS = 96
_LISTED = ("id", "name", "date", "documents", "reviewed", "look_again", "damaged")


def _listed_record(check: ListedCheck) -> dict[str, Cell]:
    return fields_of(check) | {"date": check.date.isoformat(timespec="seconds") if check.date else None}


def _listed_lines(checks: Iterable[ListedCheck]) -> Iterator[str]:
    rows = [
        [c.id, f"{c.date:%Y-%m-%d %H:%M}", f"{c.reviewed:,} of {c.documents:,}", f"{c.look_again:,}", c.name]
        if c.date
        else [c.id, "–", "–", "–", "(damaged)"]
        for c in checks
    ]
    if not rows:
        return iter(["No check is stored. wenmai check --store LIBRARY stores one."])
    return table(["Id", "Last run", "Reviewed", "Look again", "Name"], rows, right=range(2, 4))


LISTED: View[ListedCheck] = View(
    _listed_lines,
    _LISTED,
    lambda check: [[_listed_record(check)[key] for key in _LISTED]],
    record=_listed_record,
)
DELETED = replace(LISTED, readable=lambda checks: (f"Deleted {c.id} {c.name}".strip() + "." for c in checks))


class Review(NamedTuple):
    document: CheckedDocument
    decisions: Decisions

    def passages(self) -> list[tuple[SharedPassage, str]]:
        """All that were found, the archive's first, each with how it was dismissed."""
        found = sorted(
            self.document.passages + self.document.dismissed, key=lambda p: (not p.in_archive, p.number)
        )
        alone = dict.fromkeys(self.decisions.passages, "dismissed")
        whole = dict.fromkeys(self.decisions.sources, "source dismissed")
        return [(p, whole.get(p.source) or alone.get(p.number, "")) for p in found]


def _review_lines(review: Review) -> Iterator[str]:
    document = review.document
    state = (
        "reviewed" if document.reviewed else "needs another look" if document.look_again else "not reviewed"
    )
    yield Heading(
        f"{document.id}: {percent(document.ratio) if document.figures else document.status}, {state}"
    )
    if document.same_as and not document.settled:
        yield f"May be the same work as {', '.join(document.same_as)}; say which with --settle."
    yield from (f"Note: {line}" for line in document.note.splitlines())
    for p, dismissal in review.passages():
        yield f"{p.number:4}  {p.kind}: {p.source}{f'  ({dismissal})' if dismissal else ''}"
        yield f"      {shorten(document.text[p.start : p.end], _EXCERPT_CELLS)}"


def _review_rows(review: Review) -> Iterator[list[Cell]]:
    for p, dismissal in review.passages():
        text = review.document.text[p.start : p.end]
        yield [review.document.id, p.number, p.start, p.end, p.kind.value, p.source, dismissal, text]


REVIEW: View[Review] = View(
    lambda reviews: (line for review in reviews for line in _review_lines(review)),
    ("id", "number", "start", "end", "kind", "source", "dismissed", "text"),
    _review_rows,
    record=lambda review: record(review.document) | {"decisions": fields_of(review.decisions)},
)
