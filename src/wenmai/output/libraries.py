"""How a library, a change to one, a check of one and its documents are shown."""

from collections.abc import Iterable, Iterator, Sequence

from wenmai.api.library import Changes, Correction, Export, Info, Synonyms, Verification
from wenmai.core.document import Document
from wenmai.core.messages import worded
from wenmai.output.view import Cell, View, fields_of
from wenmai.output.writers import to_json
from wenmai.reading.tables.names import NOTE
from wenmai.reading.tables.round_trip import as_cells, as_row, field_names

_LISTED = 10
_COUNTS = ("added", "replaced", "unchanged", "removed", "failed")
_FACTS = (
    "documents",
    "files",
    "segments",
    "bytes",
    "format",
    "codec",
    "analyzer",
    "segmented",
    "stopwords",
    "dictionary",
)
_LATER_FACTS = ("checks", "model", "passages", "vector_bytes", "unembedded")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _change_lines(changes: Changes) -> Iterator[str]:
    names = (*_COUNTS, "embedded")
    counts = ", ".join(f"{count:,} {name}" for name in names if (count := getattr(changes, name)))
    yield f"{counts or 'Nothing changed'}. The library holds {_counted(changes.documents, 'document')}."
    yield from _listed(
        "Exact copies, which were stored too:", [f"{copy.id} = {copy.original}" for copy in changes.copies]
    )
    yield from _listed(
        "Ids that belong to documents from elsewhere (--replace would take them):",
        [f"{renamed.wanted} is stored as {renamed.id}" for renamed in changes.renamed],
    )
    yield from _listed("Gone from their folder, and still stored (--prune would remove them):", changes.gone)
    yield from _listed("Gone from their folder, and removed:", changes.pruned)


def _listed(heading: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield heading
        yield from (f"  {line}" for line in lines[:_LISTED])
    if len(lines) > _LISTED:
        yield f"  and {len(lines) - _LISTED:,} more, which --format jsonl lists"


def _change_row(changes: Changes) -> list[Cell]:
    copies = "\n".join(f"{copy.id} = {copy.original}" for copy in changes.copies)
    renamed = "\n".join(f"{renamed.wanted} -> {renamed.id}" for renamed in changes.renamed)
    lists = copies, renamed, "\n".join(changes.gone), "\n".join(changes.pruned)
    return [changes.documents, *(getattr(changes, name) for name in _COUNTS), *lists, changes.embedded]


def _meaning(info: Info) -> str:
    if info.model is None:
        return "off"
    held = f"{_counted(info.passages, 'passage')} in {info.vector_bytes / 2**20:,.1f} MiB, by {info.model}"
    lacking = f"; {_counted(info.unembedded, 'document')} yet to be embedded, which index --meaning does"
    return held + (lacking if info.unembedded else "")


def _info_lines(info: Info) -> Iterator[str]:
    lines = {
        "Documents": f"{info.documents:,}" + (f", from {_counted(info.files, 'file')}" if info.files else ""),
        "On disk": f"{info.bytes / 2**20:,.1f} MiB, in a catalog and {_counted(info.segments, 'segment')}",
        "Format": f"{info.format}, with the codec {info.codec}",
        "Analyzer": f"{info.analyzer}{', for segmented text' if info.segmented else ''}",
        "Stop words": info.stopwords or "none",
        "Dictionary": _counted(info.dictionary, "word") if info.dictionary else "none",
        "Meaning": _meaning(info),
        "Checks": f"{info.checks:,}" if info.checks else "none",
        "Fields": ", ".join(f"{name} ({count:,})" for name, count in info.fields.items()) or "none",
        "Made with": ", ".join(f"{name} {version}" for name, version in info.versions.items() if version),
    }
    return (f"{name:12}{value}" for name, value in lines.items())


def _info_row(info: Info) -> list[Cell]:
    facts, later = ([getattr(info, name) for name in names] for names in (_FACTS, _LATER_FACTS))
    return [*facts, "\n".join(info.fields), *later]


def _verdicts(verifications: Iterable[Verification]) -> Iterator[str]:
    for found in verifications:
        verdict = "no damage" if found.ok else _counted(len(found.problems), "problem")
        documents, segments = _counted(found.documents, "document"), _counted(found.segments, "segment")
        checks = f", {_counted(found.checks, 'stored check')}" if found.checks else ""
        yield f"Checked {documents}{checks} and {segments}: {verdict}."


def _problems(found: Verification) -> list[str]:
    return [worded(problem, "command") for problem in found.problems]


def _correction_lines(paper: Correction) -> Iterator[str]:
    yield paper.id
    for name, value in (("title", paper.title), ("authors", "; ".join(paper.authors)), ("year", paper.year)):
        yield f"  {name.title():9}{value or 'none'}{'  (corrected)' if name in paper.corrected else ''}"


CORRECTION: View[Correction] = View(
    lambda results: (line for paper in results for line in _correction_lines(paper)),
    ("id", "title", "authors", "year", "corrected"),
    lambda paper: [(paper.id, paper.title, "\n".join(paper.authors), paper.year, "\n".join(paper.corrected))],
)
SYNONYMS: View[Synonyms] = View(
    lambda groups: (", ".join(group.words) for group in groups),
    ("words",),
    lambda group: [(", ".join(group.words),)],
)
CHANGES: View[Changes] = View(
    lambda results: (line for changes in results for line in _change_lines(changes)),
    ("documents", *_COUNTS, "copies", "renamed", "gone", "pruned", "embedded"),
    lambda changes: [_change_row(changes)],
)
INFO: View[Info] = View(
    lambda results: (line for info in results for line in _info_lines(info)),
    (*_FACTS, "fields", *_LATER_FACTS),
    lambda info: [_info_row(info)],
)
VERIFICATION: View[Verification] = View(
    _verdicts,
    ("ok", "documents", "segments", "problems", "checks"),
    lambda found: [(found.ok, found.documents, found.segments, "\n".join(_problems(found)), found.checks)],
    record=lambda found: fields_of(found) | {"problems": _problems(found)},
)


def export_view(export: Export) -> View[Document]:
    """Each document as a table's row, with its metadata as further columns."""
    renamed = field_names(export.fields)
    columns = ("id", "title", "text", *renamed.values())
    return View(
        readable=lambda documents: (to_json(as_row(document, renamed)) for document in documents),
        columns=(*columns, NOTE),
        rows=lambda document: [as_cells(as_row(document, renamed), columns)],
        record=lambda document: as_row(document, renamed),
    )
