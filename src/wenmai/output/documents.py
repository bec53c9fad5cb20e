"""How a document's text and sentences are shown."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from wenmai.api.text import ListedSentence, Sentences
from wenmai.core.document import Document, Role
from wenmai.output.terminal import sections
from wenmai.output.view import Cell, View
from wenmai.output.writers import quoted, safe_json
from wenmai.text.documents import as_document
from wenmai.text.wraps import unwrap


def text_view(structure: bool) -> View[Document]:
    if structure:
        return View(
            readable=lambda documents: sections((d.id, d.title, _block_lines(d)) for d in documents),
            columns=("id", "start", "end", "role", "page", "text"),
            rows=lambda d: (
                (d.id, a, b, role, d.page_at(a), d.text[a:b]) for a, b, role in as_document(d).blocks
            ),
            record=_structured_record,
        )
    return View(_texts, ("id", "title", "text"), lambda d: [(d.id, d.title, d.text)], record=_record)


def sentences_view(words: bool) -> View[Sentences]:
    def line(index: int, sentence: ListedSentence) -> str:
        role = "" if sentence.role is Role.PROSE else f"[{sentence.role}] "
        return f"{index:5}  {role}{_tagged(sentence) if words else unwrap(sentence.text)}"

    def rows(each: Sentences) -> Iterator[tuple[Cell, ...]]:
        for index, s in enumerate(each.sentences):
            yield each.id, index, s.start, s.end, s.role, s.text, *([_tagged(s)] if words else [])

    return View(
        readable=lambda found: sections(
            (each.id, each.title, (line(*numbered) for numbered in enumerate(each.sentences)))
            for each in found
        ),
        columns=("id", "index", "start", "end", "role", "text", *(["words"] if words else [])),
        rows=rows,
        own_formats={"jsonl": partial(map, _json_line)},
    )


def _json_line(found: Sentences) -> str:
    """`to_json` of the result, several times quicker."""
    sentences = ", ".join(map(_json_sentence, found.sentences))
    return safe_json(
        f'{{"id": {quoted(found.id)}, "title": {quoted(found.title)}, "sentences": [{sentences}]}}'
    )


def _json_sentence(s: ListedSentence) -> str:
    fields = f'"start": {s.start}, "end": {s.end}, "text": {quoted(s.text)}, "role": {quoted(s.role)}'
    if s.words is None:
        return f"{{{fields}}}"
    words = [
        f'{{"start": {w.start}, "end": {w.end}, "text": {quoted(w.text)}, "tag": "{w.tag}"'
        + ("}" if w.term is None else f', "term": {quoted(w.term)}}}')
        for w in s.words
    ]
    return f'{{{fields}, "words": [{", ".join(words)}]}}'


def _tagged(sentence: ListedSentence) -> str:
    return " ".join(
        f"{unwrap(word.text)}/{word.tag if word.term else 'stop'}" for word in sentence.words or ()
    )


def _texts(documents: Iterable[Document]) -> Iterator[str]:
    """One document alone has no heading, so that the output is its text."""
    documents = iter(documents)
    first = list(islice(documents, 2))
    if len(first) == 1:
        return iter([first[0].text.removesuffix("\n")])
    return sections((d.id, d.title, [d.text.rstrip()]) for d in chain(first, documents))


def _block_lines(document: Document) -> Iterator[str]:
    for start, end, role in as_document(document).blocks:
        page = f" p{document.page_at(start)}" if document.pages else ""
        yield f"[{role}{page}] {unwrap(document.text[start:end])}"


def _record(document: Document) -> dict[str, object]:
    record: dict[str, object] = {"id": document.id, "title": document.title, "text": document.text}
    return record | {"ocr_pages": document.ocr_pages} if document.ocr_pages else record


def _structured_record(document: Document) -> dict[str, object]:
    return _record(document) | {
        "blocks": [block._asdict() for block in as_document(document).blocks],
        "pages": document.pages,
        "superscripts": document.superscripts,
        "running_heads": [head._asdict() for head in document.running_heads],
    }
