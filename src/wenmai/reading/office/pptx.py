"""PowerPoint 2007 and later."""

import io
import re
from functools import partial

from lxml import etree
from lxml.etree import _Element as Element

from wenmai.core.document import Document
from wenmai.reading.docx.symbols import is_symbol_font
from wenmai.reading.files import open_archive
from wenmai.reading.office.blocks import DAMAGED_SLIDE, LOWER, RAISE, SLIDE, Parsed
from wenmai.reading.office.documents import in_font, without_objects
from wenmai.reading.office.packages import marked_slides, parse_xml, repacked

_SLIDE_PART = re.compile(r"(?i)ppt/slides/[^/]+\.xml")
_PRIVATE = re.compile("[\uf000-\uf0ff]+")
_RAISED = etree.XPath(".//*[@baseline != '0']")
_SLIDE_OF_ONE_MARK = """<p:sld xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"
 xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"><p:cSld><p:spTree><p:sp><p:txBody>
<a:p><a:pPr><a:buNone/></a:pPr><a:r><a:t>{}</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld></p:sld>"""


def parse_pptx(data: bytes, name: str) -> Document:
    with open_archive(io.BytesIO(data), name, "PPTX") as archive:
        programs: list[str] = []
        parsed = Parsed(repacked(archive, partial(_prepare, programs)), name, "pptx")
    return without_objects(marked_slides(parsed, name), name, programs)


def _prepare(programs: list[str], path: str, data: bytes) -> bytes:
    """Adds the slide's objects to `programs`."""
    if not _SLIDE_PART.fullmatch(path):
        return data
    try:
        slide = parse_xml(data)
    except etree.XMLSyntaxError:  # anydoc would pass over it without a word
        return _SLIDE_OF_ONE_MARK.format(DAMAGED_SLIDE).encode()
    marked = parse_xml(_SLIDE_OF_ONE_MARK.format(SLIDE).encode())
    if (shapes := slide.find("{*}cSld/{*}spTree")) is None:
        slide = marked
    else:
        for run in _unusual_runs(slide):
            _mark_run(run)
        for frame in slide.iter("{*}graphicFrame"):
            if (embedded := frame.find(".//{*}oleObj")) is not None:
                programs.append(embedded.get("progId") or "OLE")
                frame.clear()  # or anydoc gives its name as text
        shapes.insert(0, marked.find(".//{*}sp"))
    prepared: bytes = etree.tostring(slide, encoding="utf-8")
    return prepared


def _unusual_runs(slide: Element) -> list[Element]:
    """Those that may be raised or in a symbol font, which are few."""
    fonts = (font for font in slide.iter("{*}latin", "{*}sym") if is_symbol_font(font.get("typeface", "")))
    looks = [*(font.getparent() for font in fonts), *_RAISED(slide)]
    runs = dict.fromkeys(each.getparent() for each in looks)
    return [run for run in runs if run is not None and etree.QName(run).localname == "r"]


def _mark_run(run: Element) -> None:
    looks, text = run.find("{*}rPr"), run.find("{*}t")
    if looks is None or text is None or not text.text:
        return
    latin, symbol = (looks.find(f"{{*}}{kind}") for kind in ("latin", "sym"))
    if symbol is not None:
        text.text = _PRIVATE.sub(lambda found: in_font(found[0], symbol.get("typeface", "")), text.text)
    if latin is not None:
        text.text = in_font(text.text, latin.get("typeface", ""))
    if re.match("[1-9]", looks.get("baseline", "")):
        text.text = RAISE + text.text + LOWER
