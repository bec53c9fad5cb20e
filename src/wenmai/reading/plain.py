"""Plain text, whose blocks and roles come from its wording alone."""

from wenmai.core.document import Document
from wenmai.reading.decoding import decode
from wenmai.reading.formats import ReadOptions
from wenmai.text.structure import find_blocks


def read_plain(data: bytes, name: str, options: ReadOptions) -> Document:
    return plain_document(decode(data, name, options.encoding))


def plain_document(text: str) -> Document:
    if "\f" in text:
        from wenmai.reading.text_pages import paged_document

        return paged_document(text)
    return Document(text, blocks=find_blocks(text))
