"""A Word document saved as one XML file. Web sites fill in such a template and name it "a.doc"."""

import io
import re
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import replace
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from wenmai.core.document import Document
from wenmai.reading.docx import read_docx
from wenmai.reading.formats import ReadOptions

_PACKAGE = "{http://schemas.microsoft.com/office/2006/xmlPackage}"
_ANNOTATION = "{http://schemas.microsoft.com/aml/2001/core}annotation"
_RELATIONSHIPS = '<Relationships><Relationship Id="1" Type="/styles" Target="styles.xml"/></Relationships>'


def read_word_xml(data: bytes, name: str, options: ReadOptions) -> Document:
    """Its parts are zipped, and read as DOCX."""
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
    root = etree.fromstring(re.sub(rb"\A(\xef\xbb\xbf)?\s*", b"", data), parser)
    zipped = io.BytesIO()
    with ZipFile(zipped, "w") as archive:
        for path, part in dict(
            _parts(root) if root.tag == f"{_PACKAGE}package" else _parts_2003(root)
        ).items():
            archive.writestr(path, part)
    return read_docx(zipped.getvalue(), name, replace(options, ocr="off"))  # `render` needs a zip


def _parts(package: Element) -> Iterator[tuple[str, bytes]]:
    for part in package.iter(f"{_PACKAGE}part"):
        markup = part.find(f"{_PACKAGE}xmlData/*")
        stored = (
            b64decode(part.findtext(f"{_PACKAGE}binaryData", ""))
            if markup is None
            else etree.tostring(markup)
        )
        yield part.get(f"{_PACKAGE}name", "").lstrip("/"), stored


def _parts_2003(document: Element) -> Iterator[tuple[str, bytes]]:
    """Word 2003 names paragraphs, runs and tables as DOCX does, but keeps notes and numbers in the text."""
    for annotation in list(document.iter(_ANNOTATION)):
        if {"Word.Deletion", "Word.Comment"} & set(annotation.values()):
            annotation.clear()
    etree.strip_elements(document, "{*}hdr", "{*}ftr", "{*}binData", "{*}docPr")
    for number in list(document.iterfind(".//{*}p/{*}pPr/{*}listPr/{*}t")):
        if any(map(str.isalnum, label := "".join(v for k, v in number.items() if k.endswith("}val")))):
            paragraph = number.getparent().getparent().getparent()
            paragraph.insert(1, run := etree.Element("r"))
            etree.SubElement(run, "t").text = f"{label} "
    for note in document.iter("{*}footnote", "{*}endnote"):
        note.tag = "txbxContent"  # which is read after its paragraph
    if (styles := document.find("{*}styles")) is not None:
        yield "word/styles.xml", etree.tostring(styles)
    yield "word/_rels/document.xml.rels", _RELATIONSHIPS.encode()
    yield "word/document.xml", etree.tostring(document)
