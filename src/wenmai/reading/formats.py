"""The table of formats, how a file's format is told, and the options that every reader takes.

To add a format, write a module with its reader, as `plain.py` does, and give it an entry in `Format`.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, BinaryIO, Self

from wenmai.core.document import Document
from wenmai.core.errors import ReadError, UsageError, check_choice
from wenmai.reading import signatures
from wenmai.reading.ocr import MODES as OCR_MODES
from wenmai.reading.ocr import Bitmap, Recognised

if TYPE_CHECKING:
    from wenmai.reading.sources import Source
    from wenmai.reading.tables.rows import Row


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """What the user may say about the input, where it cannot be told from the input itself."""

    # Each line of a text file is a document.
    lines: bool = False
    encoding: str | None = None
    text_field: str | None = None
    id_field: str | None = None
    title_field: str | None = None
    # An extension, such as "csv", that stands in for each file's own.
    format: str | None = None
    # What to read by OCR: "off", "pictures", "always", or by default "auto".
    ocr: str | None = None

    def __post_init__(self) -> None:
        if self.ocr is not None:
            check_choice("ocr", self.ocr, OCR_MODES)
        if self.format is not None and format_named(self.format) is None:
            raise UsageError("reading.unknown_format", name=self.format, choices=list(EXTENSIONS))
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise UsageError("reading.unknown_encoding", name=self.encoding) from None


def stated_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were given. An empty string asks for the default, where a library remembers another."""
    stated: dict[str, Any] = {
        name: None if value == "" else value for name, value in given.items() if value is not None
    }
    ReadOptions(**stated)  # a wrong call is refused before anything is written
    return stated


@dataclass(frozen=True)
class FormatSpec:
    # The first is the format's name. Libraries store it, so it must not change.
    extensions: str
    # "module:function" under `wenmai.reading`, imported when the format is first met. A table's reader is
    # called as `Format.read_rows` is, and any other as `Format.read_document` is.
    reader: str
    # Each row is a document.
    is_table: bool = False
    # The text is the file's own characters, so each line can be a document instead.
    is_plain: bool = False
    # A workbook, whose sheets `tables/workbook.py` chooses among.
    has_sheets: bool = False
    # The likeliest separator of a text table's cells.
    delimiter: str = ""
    # Whether a file is surely in this format, whatever its name. They are tried in the table's order.
    signature: signatures.Signature | None = None
    # The format of plain text under this binary format's name, as programs export "a.doc" or "a.xls".
    if_text: str = ""
    # A pattern for how such a text opens, tried in the table's order where the extension says nothing.
    opening: bytes | None = None
    # Draws pages for OCR, and is called as `Format.render` is. The reader then takes `recognised` too.
    renderer: str = ""
    # Raise this when a file's documents may come out differently, and libraries read such files again.
    version: int = 3


def _workbook(extensions: str, signature: signatures.Signature | None) -> FormatSpec:
    return FormatSpec(
        extensions,
        "tables.workbook:workbook_rows",
        is_table=True,
        has_sheets=True,
        signature=signature,
        if_text="tsv",
        version=5,
    )


class Format(Enum):
    """Every format that can be read. A member's `value` is its name, such as "pdf"."""

    TEXT = FormatSpec("txt text", "plain:read_plain", is_plain=True, version=4)
    MARKDOWN = FormatSpec("md markdown", "markdown:read_markdown", is_plain=True, version=5)
    HTML = FormatSpec(
        "html htm shtml xhtml",
        "html:read_html",
        opening=rb"(?i)(<\?xml[^>]*>\s*)?<(!doctype\s+html|html)\b",
        version=4,
    )
    NOTEBOOK = FormatSpec("ipynb", "notebook:read_notebook", signature=signatures.is_notebook)
    SUBTITLES = FormatSpec(
        "srt vtt ass ssa",
        "subtitles:read_subtitles",
        opening=rb"WEBVTT\b|\[Script Info\]|\d+\s+\d+:\d\d:\d\d[,.]\d+ *--> *\d",
    )
    PDF = FormatSpec(
        "pdf",
        "pdf:read_pdf",
        signature=signatures.starts_with(rb"%PDF-\d"),
        renderer="pdf.rendering:render",
        version=6,
    )
    PICTURE = FormatSpec(
        "png jpg jpeg jfif tif tiff webp bmp",
        "ocr.pictures:read_picture",
        signature=signatures.starts_with(
            rb"(?s)\x89PNG\r\n|\xff\xd8\xff|II[*+]\0|MM\0[*+]|RIFF....WEBP|BM....\0\0\0\0..\0\0"
        ),
        renderer="ocr.pictures:render",
    )
    EML = FormatSpec("eml mht mhtml", "mail:read_mail", signature=signatures.is_message)
    DOCX = FormatSpec(
        "docx docm dotx dotm",
        "docx:read_docx",
        signature=signatures.office_zip_with("word/"),
        renderer="docx.pictures:render",
        version=5,
    )
    DOC = FormatSpec(
        "doc dot wps wpt",
        "office:read_doc",
        signature=signatures.compound_with("WordDocument"),
        if_text="txt",
    )
    WORD_XML = FormatSpec(
        "wordml",
        "office.word_xml:read_word_xml",
        signature=signatures.starts_with(
            rb'(?s)(\xef\xbb\xbf)?\s*(<\?[^>]*>\s*)*+<(w:wordDocument\s|pkg:package\s.*pkg:name="/word/)'
        ),
        version=4,
    )
    RTF = FormatSpec(
        "rtf",
        "office:read_rtf",
        signature=signatures.starts_with(rb"(\xef\xbb\xbf)?\s*\{\\rtf"),
        if_text="txt",
    )
    ODT = FormatSpec("odt ott", "office:read_odt", signature=signatures.open_document("text"))
    PPTX = FormatSpec("pptx pptm ppsx potx", "office:read_pptx", signature=signatures.office_zip_with("ppt/"))
    PPT = FormatSpec(
        "ppt pps dps", "office:read_ppt", signature=signatures.compound_with("PowerPoint Document")
    )
    ODP = FormatSpec("odp otp", "office:read_odp", signature=signatures.open_document("presentation"))
    EPUB = FormatSpec(
        "epub", "office.epub:read_epub", signature=signatures.zip_of_type("application/epub+zip")
    )
    JSON_LINES = FormatSpec(
        "jsonl ndjson",
        "tables.json_rows:json_lines_rows",
        is_table=True,
        opening=rb'\{\s*"[^\n]*\}\s*\n\s*\{',
        version=4,
    )
    JSON = FormatSpec(
        "json",
        "tables.json_rows:json_rows",
        is_table=True,
        opening=rb'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^\n]*?"\s*(,\s*"|\]\s*\Z)',
        version=4,
    )
    CSV = FormatSpec("csv", "tables.delimited:delimited_rows", is_table=True, delimiter=",", version=5)
    TSV = FormatSpec("tsv tab", "tables.delimited:delimited_rows", is_table=True, delimiter="\t", version=5)
    XLSX = _workbook("xlsx xlsm xltx", signatures.office_zip_with("xl/workbook.xml"))
    XLSB = _workbook("xlsb", signatures.office_zip_with("xl/workbook.bin"))
    XLS = _workbook("xls xlt et ett", signatures.compound_with("Workbook", "Book"))
    ODS = _workbook("ods ots", signatures.open_document("spreadsheet"))
    # HTML, or the XML of Excel 2003, under a workbook's name.
    MARKUP_TABLE = _workbook("htmltable", None)

    spec: FormatSpec

    def __new__(cls, spec: FormatSpec) -> Self:
        member = object.__new__(cls)
        member._value_, member.spec = spec.extensions.split()[0], spec
        return member

    def read_document(
        self, data: bytes, name: str, options: ReadOptions, recognised: Recognised | None = None
    ) -> Document:
        """A whole file's document. `name` is for messages, and `recognised` answers `OcrNeededError`."""
        answer = [recognised] if self.spec.renderer else []
        document: Document = _function(self.spec.reader)(data, name, options, *answer)
        return document

    def read_rows(self, source: "Source", wanted: Collection[str]) -> Iterator["Row | ReadError"]:
        """A table's rows. `wanted` names the columns that the caller expects."""
        rows: Iterator[Row | ReadError] = _function(self.spec.reader)(source, wanted)
        return rows

    def render(self, data: bytes, name: str, numbers: Sequence[int]) -> list[Bitmap | None]:
        """These pages as pictures, with None for one that is damaged. Only for the helper process."""
        bitmaps: list[Bitmap | None] = _function(self.spec.renderer)(data, name, numbers)
        return bitmaps


def _function(path: str) -> Any:
    module, function = path.split(":")
    return getattr(import_module(f"wenmai.reading.{module}"), function)


TABLES = frozenset(format for format in Format if format.spec.is_table)
EXTENSIONS = {extension: format for format in Format for extension in format.spec.extensions.split()}
# The formats that cannot be read, each with the error that says what to do instead. The table wins.
_CONVERSIONS = {
    extension: code
    for extensions, code in {
        "pages": "reading.convert_to_docx",
        "numbers": "reading.convert_to_xlsx",
        "caj kdh nh": "reading.convert_caj",
        "mobi azw3 ofd djvu": "reading.convert_to_pdf",
        "zip": "zips.damaged",
        "mp4 m4v mov avi mkv wmv flv webm mpg rmvb mp3 m4a wav wma aac flac ogg amr": "reading.recording",
        "exe dll msi dmg apk jar class pyc": "reading.program",
        "rar 7z gz bz2 xz zst tar tgz": "reading.unpack_first",
    }.items()
    for extension in extensions.split()
    if extension not in EXTENSIONS
}


def format_named(extension: str) -> Format | None:
    return EXTENSIONS.get(extension.lower().lstrip("."))


def identify(file: BinaryIO, name: str, options: ReadOptions) -> Format:
    """A signature counts first, then a text format's extension, then how the text opens."""
    content = signatures.Content(file)
    if not content.opening:
        raise ReadError(name, "reading.file_empty")
    if signed := next((f for f in Format if f.spec.signature and f.spec.signature(content)), None):
        return signed
    if content.is_folder or (name.lower().endswith(".zip") and not content.is_text):
        raise ReadError(name, "zips.is_folder")
    if "encryptedpackage" in content.streams:
        raise ReadError(name, "reading.encrypted")
    extension = (options.format or PurePath(name).suffix).lower().lstrip(".")
    named, opened = format_named(extension), _by_opening(content.opening)
    if extension in _CONVERSIONS:
        if opened and content.is_text:
            return opened
        raise ReadError(name, _CONVERSIONS[extension], extension=extension)
    if content.is_compound:
        raise ReadError(name, "reading.compound_unknown" if content.streams else "reading.compound_damaged")
    if not named or options.format:
        return named or opened or Format.TEXT
    if (named.spec.has_sheets or named is Format.DOC) and re.match(
        rb"<[!?a-zA-Z]", _stripped(content.opening)
    ):
        return Format.MARKUP_TABLE if named.spec.has_sheets else Format.HTML
    # A web page named as a PDF is a failed download, which the PDF reader reports.
    if named.spec.signature and named is not Format.PDF and content.is_text:
        return opened or format_named(named.spec.if_text) or named
    if named is Format.TEXT and opened in (Format.JSON_LINES, Format.SUBTITLES):
        return opened  # corpora such as TTNews are published so, and transcripts are saved so
    return named


def _stripped(opening: bytes) -> bytes:
    # The patterns are ASCII, which UTF-16 only pads with zeros.
    return opening.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def _by_opening(opening: bytes) -> Format | None:
    opening = _stripped(opening)
    return next((f for f in Format if f.spec.opening and re.match(f.spec.opening, opening)), None)
