"""How summaries are shown."""

from collections.abc import Iterator
from functools import partial

from wenmai.api.summaries import Summary
from wenmai.output.terminal import sections
from wenmai.output.view import Cell, View, fields_of
from wenmai.output.writers import encode_json, quoted, safe_json, to_json
from wenmai.text.wraps import unwrap


def summary_view(*, scored: bool, together: bool) -> View[Summary]:
    """A table has a row for each document, or for each sentence where scores or sources matter."""

    def lines(summary: Summary) -> Iterator[str]:
        if summary.query_found is False:
            yield "  (No sentence has a word of the query, so this is the plain summary.)"
        for sentence in summary.sentences:
            lead = f"{sentence.index:5} {sentence.score:9.6f} " if scored else "  -"
            yield f"{lead} {unwrap(sentence.text)}" + (f"  [{sentence.source}]" if together else "")

    def rows(summary: Summary) -> Iterator[tuple[Cell, ...]]:
        if not (scored or together):
            yield summary.id, summary.title, summary.summary
            return
        for s in summary.sentences:
            yield s.source or summary.id, s.index, s.start, s.end, s.score, s.text

    return View(
        readable=lambda summaries: sections(
            ("All documents" if together else s.id, s.title, lines(s)) for s in summaries
        ),
        columns=("id", "index", "start", "end", "score", "text")
        if scored or together
        else ("id", "title", "summary"),
        rows=rows,
        record=_record,
        own_formats={"jsonl": partial(map, _json_line)},
    )


def _record(summary: Summary) -> dict[str, object]:
    record = fields_of(summary)
    del record["candidates"]  # it describes the text, not the summary
    return record


def _json_line(summary: Summary) -> str:
    """`to_json` of the `_record`, several times quicker for the usual one."""
    if summary.query_found is not None or any(s.source is not None for s in summary.sentences):
        return to_json(_record(summary))
    sentences = [
        f'{{"index": {s.index}, "start": {s.start}, "end": {s.end}, '
        f'"text": {quoted(s.text)}, "score": {s.score}}}'
        for s in summary.sentences
    ]
    return safe_json(
        f'{{"id": {encode_json(summary.id)}, "title": {encode_json(summary.title)}, '
        f'"summary": {quoted(summary.summary)}, "sentences": [{", ".join(sentences)}]}}'
    )
