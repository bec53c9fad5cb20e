"""The tools. A document is named by its stored id alone, so no argument is ever taken for a path."""

from itertools import islice
from pathlib import PurePath
from typing import Annotated

from pydantic import Field

from wenmai.api.keywords import extract_keywords
from wenmai.api.library import Library
from wenmai.api.summaries import summarize
from wenmai.core import limits
from wenmai.core.document import Document
from wenmai.core.errors import UsageError
from wenmai.core.messages import Message
from wenmai.mcp.answers import (
    QUOTE_CHARACTERS,
    Answer,
    label,
    largest,
    notes,
    page_of,
    quote,
    record,
    sendable,
    shown_id,
    source,
    stored_id,
)

_READ_CHARACTERS = 4_000
_MOST_FIELDS, _MOST_AUTHORS, _MOST_SPANS, _FIELD_CHARACTERS = 20, 10, 3, 100

Id = Annotated[str, Field(description="A document's id, exactly as another tool gave it.")]
Count = Annotated[int, Field(ge=1, le=limits.ANSWER_ITEMS, description="How many to give.")]
Offset = Annotated[int, Field(ge=0, lt=2**31, description="How many to skip: an answer's next_offset.")]


class Tools:
    NAMES = (
        "search",
        "read",
        "summarize",
        "keywords",
        "similar_documents",
        "citing_sentences",
        "list_documents",
    )

    def __init__(self, library: Library) -> None:
        self._library = library

    def search(
        self,
        query: Annotated[str, Field(description="Words or a question, in Chinese or English.")],
        n: Count = 8,
        offset: Offset = 0,
        passage_length: Annotated[
            int, Field(ge=50, le=QUOTE_CHARACTERS, description="The most characters in a passage.")
        ] = 500,
    ) -> Answer:
        """Find the passages that best match a query, in all of the library's documents, best first.

        Any of the words may match. Also understood: "an exact phrase", +required, -excluded, AND, OR, NOT,
        brackets, title:word, id:"a document's id" to search within it, and filters such as year:>=2020 on the
        fields that list_documents names. If list_documents says `meaning`, other wordings and the other
        language match too; otherwise try synonyms and both languages. `read` gives what is around a passage.
        """
        found = self._library.search(query, n, offset=offset, passage_length=passage_length)
        passages = [
            source(hit.id, hit.title)
            | record(
                heading=label(hit.heading), score=round(hit.score, 4), meaning_only=hit.meaning_only or None
            )
            | quote(hit.text or "", hit.start, hit.page)
            for hit in found
        ]
        return page_of(record(notes=notes(found.notes)), "passages", passages, offset, more=found.more)

    def read(
        self,
        id: Id,
        start: Annotated[int, Field(ge=0, description="The offset of the first character.")] = 0,
        end: Annotated[
            int | None,
            Field(ge=0, description=f"The offset after the last. By default, {_READ_CHARACTERS} on."),
        ] = None,
    ) -> Answer:
        """Read a document's text between two offsets, such as those around a passage that was found.

        `characters` is the whole length. A long stretch comes in parts: go on from `next_start`.
        """
        document = self._document(id)
        size = len(document.text)
        if start > size or (end is not None and end < start):
            raise UsageError("server.bad_stretch", characters=size)
        wanted = start + _READ_CHARACTERS if end is None else end
        head = source(document.id, document.title) | _provenance(document) | {"characters": size}

        def answer_with(count: int) -> Answer:
            stop = start + count
            pages = record(page=document.page_at(start), last_page=document.page_at(max(start, stop - 1)))
            answer = head | pages | {"start": start, "end": stop, "text": sendable(document.text[start:stop])}
            if stop < size:
                answer |= {"next_start": stop, "more": f"Call again with start={stop}."}
            return answer

        return largest(answer_with, min(wanted, size, start + limits.ANSWER_CHARACTERS) - start)

    def summarize(
        self,
        id: Id,
        sentences: Annotated[
            int, Field(ge=1, le=limits.ANSWER_ITEMS, description="The summary's length.")
        ] = 5,
        query: Annotated[
            str, Field(max_length=limits.QUERY_CHARACTERS, description="Favour sentences with these words.")
        ] = "",
        offset: Offset = 0,
    ) -> Answer:
        """Summarise a document in its own sentences, which come in reading order and can be quoted."""
        document, said = self._document(id), list[Message]()
        summary = summarize(
            document,
            sentences,
            query=query.strip() or None,
            analyzer=self._library.analyzer,
            on_notice=said.append,
        )
        head = source(document.id, document.title) | record(
            query_found=summary.query_found, notes=notes(said)
        )
        quotes = [quote(each.text, each.start, document.page_at(each.start)) for each in summary.sentences]
        return page_of(head, "sentences", quotes[offset:], offset, more=False)

    def keywords(self, id: Id, n: Count = 10, offset: Offset = 0) -> Answer:
        """The words and phrases that a document is about, best first.

        `count` is how often each occurs, and `spans` has the start and end of its first few places.
        """
        document, said = self._document(id), list[Message]()
        found = extract_keywords(
            document, offset + n + 1, analyzer=self._library.analyzer, on_notice=said.append
        ).keywords
        listed = [
            record(
                text=label(keyword.text),
                score=round(keyword.score, 4),
                count=len(keyword.spans),
                spans=[list(span) for span in keyword.spans[:_MOST_SPANS]],
            )
            for keyword in found[offset : offset + n]
        ]
        head = source(document.id, document.title) | record(notes=notes(said))
        return page_of(head, "keywords", listed, offset, more=len(found) > offset + n)

    def similar_documents(self, id: Id, n: Count = 5, offset: Offset = 0) -> Answer:
        """The other documents that are most like one, best first, each with stretches that show why."""
        document = self._document(id)
        found = self._library.like(document.id, n, offset=offset)
        listed = [
            source(hit.id, hit.title)
            | record(
                score=round(hit.score, 4), passages=[quote(each.text, each.start) for each in hit.passages]
            )
            for hit in found
        ]
        head = source(document.id, document.title) | record(notes=notes(found.notes))
        return page_of(head, "documents", listed, offset, more=found.more)

    def citing_sentences(self, id: Id, n: Count = 10, offset: Offset = 0) -> Answer:
        """What the library's other papers say where they cite this one, most telling first.

        Each sentence's id, offsets and page are those of the citing paper. One without offsets came with the
        input, and its paper may not be in the library. `coverage` says how much was searched.
        """
        document, papers = self._document(id), self._library.network().papers
        head = source(document.id, document.title)
        if (paper := papers.get(document.id)) is None:
            return head | {"notes": notes([Message("server.not_a_paper")]), "sentences": []}
        contexts = paper.all_contexts
        listed = [
            source(each.citing, papers[each.citing].title if each.citing in papers else "")
            | record(heading=label(each.section))
            | quote(each.text, each.start, each.page)
            for each in contexts[offset : offset + n]
        ]
        head |= record(
            authors=[label(name, _FIELD_CHARACTERS) for name in paper.authors[:_MOST_AUTHORS]],
            year=paper.year,
            doi=label(paper.doi),
            coverage=str(paper.coverage),
            total=len(contexts),
        )
        return page_of(head, "sentences", listed, offset, more=len(contexts) > offset + n)

    def list_documents(
        self,
        filter: Annotated[str, Field(description="Only those with this in their id or title.")] = "",
        n: Count = 20,
        offset: Offset = 0,
    ) -> Answer:
        """List the library's documents, newest first, each with its id, title, length and opening.

        `held` counts all of them and `total` those that pass the filter. `fields` can be filters in `search`,
        and `meaning` says whether the library is set up to match by meaning.
        """
        found = self._library.listing(filter, n, offset=offset)
        listed = [
            source(each.id, each.title)
            | record(characters=each.characters, opening=label(each.opening), damaged=each.damaged or None)
            for each in found.documents
        ]
        head = record(
            held=found.held,
            total=found.total,
            fields=[label(name, _FIELD_CHARACTERS) for name in self._library.field_names()[:_MOST_FIELDS]],
            meaning=self._library.model is not None,
        )
        return page_of(head, "documents", listed, offset, more=found.total > offset + n)

    def _document(self, id: str) -> Document:
        found = self._library.get(id) or self._library.get(stored_id(id))
        if found is None:
            raise UsageError("search.unknown_id", id=shown_id(id))
        return found


def _provenance(document: Document) -> Answer:
    """The file that it came from, a row's other fields, and what the text lacks or may have wrong."""
    origin = document.origin
    return record(
        file=origin and label(PurePath(origin.path).name),
        sheet=origin and label(origin.sheet),
        row=origin and origin.row,
        fields={
            label(name, _FIELD_CHARACTERS): label(str(value), 2 * _FIELD_CHARACTERS)
            for name, value in islice(document.metadata.items(), _MOST_FIELDS)
            if value is not None
        },
        unread_pages=len(document.unread_pages) or None,
        ocr_pages=len(document.ocr_pages) or None,
    )
