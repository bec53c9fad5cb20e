"""Shapes and pictures: what they put behind text, whether they are on the page, and what they show."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from wenmai.reading.docx.colours import UNKNOWN, Ground, Palette, colour_named
from wenmai.reading.docx.package import OFF, Part, number_in
from wenmai.reading.visibility import could_hold_text

# A DrawingML shape, and those of the older VML.
SHAPES = frozenset({"wsp", "shape", "rect", "roundrect", "oval"})
_EMUS, _TWIPS = 12700, 20  # in a point
_POINTS = {"pt": 1.0, "in": 72.0, "cm": 28.35, "mm": 2.835, "px": 0.75}
_A4 = (595.0, 842.0)
_LARGE_BACKDROP = 100  # points high, so that a page header's reaches the body


class Picture(NamedTuple):
    path: str  # in the package
    crop: tuple[float, ...]  # the shares that are cut from its left, top, right and bottom


def pictures_in(drawing: Element, part: Part) -> Iterator[Picture]:
    """Those of a `drawing` or a `pict` that are large enough to hold text, less those of its text boxes."""
    if (extent := drawing.find("*/extent")) is not None:
        size = [number_in(extent, side) / _EMUS for side in ("cx", "cy")]
    else:
        size = [max((_length(s, side) for s in drawing), default=0) for side in ("width", "height")]
    for fill in _fills(drawing) if could_hold_text(*size) else ():
        if fill.tag == "imagedata":
            relationship = fill.get("id", "")
            crop = [_vml_share(fill.get(f"crop{side}", "")) for side in ("left", "top", "right", "bottom")]
        else:
            relationship = next((blip.get("embed", "") for blip in fill.iter("blip")), "")
            crop = [number_in(fill.find("srcRect"), side) / 100_000 for side in "ltrb"]
        if (found := part.related(relationship)) and part.package.holds(found.path):
            yield Picture(found.path, tuple(max(share, 0.0) for share in crop))


def _fills(parent: Element) -> Iterator[Element]:
    for element in parent:
        if element.tag in ("blipFill", "imagedata"):
            yield element
        elif element.tag != "txbxContent":
            yield from _fills(element)


def _vml_share(value: str) -> float:
    found = re.fullmatch(r"(\d*\.?\d+)(f?)", value)
    return float(found[1]) / (65536 if found[2] else 1) if found else 0.0


def _length(shape: Element, name: str) -> float:
    """From a VML shape's style, in points."""
    found = re.search(rf"(?:^|;) *{name}: *(-?\d*\.?\d+)(pt|in|cm|mm|px)", shape.get("style", ""))
    return float(found[1]) * _POINTS[found[2]] if found else 0.0


def fill_of(shape: Element, palette: Palette) -> Ground:
    if shape.tag != "wsp":
        if shape.get("filled") in ("f", *OFF):
            return ()
        is_plain = shape.find("fill[@type]") is None and shape.find("imagedata") is None
        return (colour_named(shape.get("fillcolor", "white")),) if is_plain else UNKNOWN
    for fill in shape.iterfind("spPr/*"):
        if fill.tag == "noFill":
            return ()
        if fill.tag.endswith("Fill"):
            return (palette.of_fill(fill),) if fill.tag == "solidFill" else UNKNOWN
    styled = shape.find("style/fillRef")
    return () if styled is None or styled.get("idx") == "0" else (palette.of_fill(styled),)


class Pages:
    """What can be told of a document's pages without laying them out."""

    def __init__(self, document: Element, main: Part, palette: Palette) -> None:
        self._document, self._main, self._palette = document, main, palette
        self.ground = palette.of_page(document)

    def is_out_of_sight(self, element: Element) -> bool:
        """Whether a floating drawing or a shape is switched off, or placed beyond the page's edge."""
        if element.tag != "anchor":
            style = element.get("style", "")
            return "visibility:hidden" in style or any(
                self._is_beyond(axis, _length(element, f"margin-{edge}"), _length(element, side), False)
                for axis, (edge, side) in enumerate((("left", "width"), ("top", "height")))
                if style
            )
        if any(about.get("hidden", "0") not in OFF for about in element.iterfind("docPr")):
            return True
        for axis, (tag, side) in enumerate((("positionH", "cx"), ("positionV", "cy"))):
            offset = (element.findtext(f"{tag}/posOffset") or "").strip()
            if re.fullmatch(r"-?\d{1,15}", offset):
                size = number_in(element.find("extent"), side) / _EMUS
                from_edge = element.find(f"{tag}[@relativeFrom='page']") is not None
                if self._is_beyond(axis, int(offset) / _EMUS, size, from_edge):
                    return True
        return False

    def _is_beyond(self, axis: int, offset: float, size: float, from_edge: bool) -> bool:
        """An offset that is not from the page's edge may be from anywhere on the page."""
        return offset >= self._size[axis] or offset + size < (0 if from_edge else -self._size[axis])

    @cached_property
    def _size(self) -> list[float]:
        sizes = list(self._document.iter("pgSz"))
        return [
            max((number_in(size, side) / _TWIPS for size in sizes), default=0) or usual
            for side, usual in zip("wh", _A4, strict=True)
        ]

    def may_have_backdrop(self, paragraph: Element) -> bool:
        """Whether a picture or a coloured shape floats on its page, and so may lie behind it."""
        return self._heads_have_backdrop or paragraph in self._near_backdrops

    @cached_property
    def _heads_have_backdrop(self) -> bool:
        parts = (self._main.related(head.get("id", "")) for head in self._document.iter("headerReference"))
        return any(self._has_backdrop(part.tree(), _LARGE_BACKDROP) for part in parts if part)

    @cached_property
    def _near_backdrops(self) -> set[Element]:
        pages: list[list[Element]] = [[]]
        for block in self._document.iterfind("body/*"):
            pages[-1].append(block)
            if any(e.tag == "lastRenderedPageBreak" or e.get("type") == "page" for e in block.iter()):
                pages.append([block])
        backed = (page for page in pages if any(self._has_backdrop(block, 0) for block in page))
        return {paragraph for page in backed for block in page for paragraph in block.iter("p")}

    def _has_backdrop(self, block: Element, least_height: float) -> bool:
        for element in block.iter():
            if element.tag == "anchor":
                height = number_in(element.find("extent"), "cy") / _EMUS
            elif "position:absolute" in element.get("style", "") and element.find("textpath") is None:
                height = _length(element, "height")
            elif element.tag in ("wgp", "wpc"):  # a group's shapes may lie on each other
                height = 0
            else:
                continue
            if height >= least_height and any(map(self._is_coloured, element.iter())):
                return True
        return False

    def _is_coloured(self, element: Element) -> bool:
        if element.tag in SHAPES:
            return fill_of(element, self._palette) not in ((), self.ground)
        return element.tag == "blip"
