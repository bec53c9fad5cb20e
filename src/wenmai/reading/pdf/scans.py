"""Which pages are scans or garbled, and their recognised lines as pages for the layout."""

import re

import numpy as np

from wenmai.reading.ocr import OcrPage
from wenmai.reading.pdf.characters import UNSPACED
from wenmai.reading.pdf.glyphs import DrawnPage, Trait
from wenmai.reading.pdf.lines import LEADING_LABEL
from wenmai.reading.pdf.model import Fault, Fragment, PdfPage
from wenmai.text.lazy import LazyPattern

# A scan often carries a few real characters: a page number, a stamp, or a download notice in small type.
STAMP_LENGTH = 20
_NOTICE_LENGTH, _NOTICE_SIZE = 120, 12.5
_MARGIN = 0.07  # of the page's height
# The recogniser pads Latin words in Chinese text as it pleases, but the space after a leading number is real.
_PADDING = LazyPattern(rf"(?<=[{UNSPACED}])\ +(?=[!-~])|(?<=[!-~])\ +(?=[{UNSPACED}])")
# Chinese typesetters leave room after every stop, even in a web address.
_ADDRESS = re.compile(r"(?:https?://|www\.|@)(?:[\w/-]*\. ?(?=[a-z\d]))+", re.ASCII)
_COMMON_WORD = re.compile(r"\b(?:the|of|and|in|to|is|for|that|with|on|are|by|we|as)\b", re.IGNORECASE)
_ENOUGH_TO_JUDGE = 60


def is_garbled(page: DrawnPage) -> bool:
    glyphs, count = page.glyphs, len(page.glyphs)

    met = int(np.bitwise_or.reduce(glyphs.traits))

    def share_is_over(share: float, trait: int) -> bool:
        return bool(met & trait and np.count_nonzero(glyphs.are(trait)) > share * count)

    if share_is_over(0.4, Trait.UNKNOWN):
        return True
    if count < _ENOUGH_TO_JUDGE:
        return False
    if share_is_over(0.3, Trait.HAN):
        return _everyday_share("".join(glyphs.text[glyphs.are(Trait.HAN)].tolist())) < 0.6
    if page.unmapped > 0.6 * count:
        # pdfium passes on the font's own codes, which in many old files are simply ASCII.
        return len(_COMMON_WORD.findall(glyphs.written())) < count / 300
    is_symbol_soup = (
        share_is_over(0.4, Trait.SYMBOL) and len(set(glyphs.text[glyphs.are(Trait.SYMBOL)])) >= 10
    )
    return is_symbol_soup or share_is_over(0.6, Trait.MISDECODED)


def _everyday_share(han: str) -> float:
    """The share in the first level of the simplified, traditional or Japanese standard, whichever is most."""
    first_levels = (("gb2312", 0xD7), ("big5", 0xC6), ("euc_jp", 0xCF))
    return max(
        int(np.count_nonzero(np.frombuffer(han.encode(codec, "ignore"), np.uint8)[::2] <= last_lead))
        for codec, last_lead in first_levels
    ) / len(han)


def is_scanned(page: PdfPage) -> bool:
    """The more of a page its pictures cover, the more text it may have and still be a scan."""
    inside = [part for part in page.fragments if _MARGIN < page.depth(part.baseline) < 1 - _MARGIN]
    length = sum(len(part.text) for part in inside)
    if page.pictured > 0.9 and length < _NOTICE_LENGTH and all(part.size < _NOTICE_SIZE for part in inside):
        return True
    return length < STAMP_LENGTH if page.pictured > 0.5 else page.pictured > 0.05 and not length


def recognised_page(number: int, found: OcrPage) -> PdfPage:
    fragments = [
        Fragment(_without_padding(text), left, right, baseline, size, bold, [])
        for text, left, right, baseline, size, bold in found.lines
    ]
    fault = Fault.SCANNED if found.illegible else None
    return PdfPage(number, 0.0, found.height, fragments, fault=fault, by_ocr=bool(fragments))


def _without_padding(text: str) -> str:
    label = text.partition(" ")[0]
    start = len(label) + 1 if LEADING_LABEL.fullmatch(label) else 0
    text = text[:start] + _PADDING.compiled.sub("", text[start:])
    return _ADDRESS.sub(lambda address: address[0].replace(" ", ""), text)


def better_of(page: PdfPage, found: OcrPage, *, always: bool) -> PdfPage:
    """A page's own text is exact, so it gives way only if OCR finds more.

    If OCR is asked for always, it need only find half as much. It finds less where a font is not installed.
    """
    own = sum(len(part.text) for parts in (page.fragments, page.notes) for part in parts)
    read = sum(len(line.text) for line in found.lines)
    if read > (own / 2 if always else 1.2 * own):
        return recognised_page(page.number, found)
    if found.illegible and not page.fault and is_scanned(page):
        page.fault = Fault.SCANNED
    page.pictured = 0.0
    return page
