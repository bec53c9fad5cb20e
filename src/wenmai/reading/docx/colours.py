"""The ways in which a Word file names a colour. None stands for one that cannot be told."""

import re
from collections.abc import Mapping
from functools import cached_property
from xml.etree.ElementTree import Element, ParseError

from wenmai.reading.docx.package import Part, is_on
from wenmai.reading.visibility import BLACK, WHITE, Colour, mixed

_HEX = re.compile(r"#?([\da-f]{6}|[\da-f]{3})\b", re.IGNORECASE)
_NAMED = {
    "white": "FFFFFF",
    "window": "FFFFFF",
    "black": "000000",
    "blue": "0000FF",
    "cyan": "00FFFF",
    "green": "00FF00",
    "magenta": "FF00FF",
    "red": "FF0000",
    "yellow": "FFFF00",
    "darkBlue": "000080",
    "darkCyan": "008080",
    "darkGreen": "008000",
    "darkMagenta": "800080",
    "darkRed": "800000",
    "darkYellow": "808000",
    "darkGray": "808080",
    "lightGray": "C0C0C0",
}
# Each use of a theme's colour: its name in the file's settings, and the colour that it usually has.
_USES = {
    **dict.fromkeys(("background1", "bg1"), ("bg1", "light1")),
    **dict.fromkeys(("background2", "bg2"), ("bg2", "light2")),
    **dict.fromkeys(("text1", "tx1"), ("t1", "dark1")),
    **dict.fromkeys(("text2", "tx2"), ("t2", "dark2")),
}

# What text may lie on. It is empty where the text lies on whatever is beneath.
Ground = tuple[Colour | None, ...]
UNKNOWN: Ground = (None,)


def colour_named(name: str) -> Colour | None:
    if not (found := _HEX.match(_NAMED.get(name.partition(" ")[0], name))):
        return None
    red, green, blue = bytes.fromhex(found[1] if len(found[1]) == 6 else "".join(2 * d for d in found[1]))
    return red, green, blue


class Palette:
    def __init__(self, main: Part) -> None:
        self._main = main

    def of_text(self, colour: Element) -> Colour | None:
        return self._stated(colour.attrib, "val", "themeColor", "theme")

    def of_shading(self, shading: Element | None) -> Ground:
        if shading is None or (pattern := shading.get("val", "clear")) == "nil":
            return ()
        fill = self._stated(shading.attrib, "fill", "themeFill", "themeFill")
        if pattern == "clear":
            return (fill,) if fill else ()
        if not (share := re.fullmatch(r"pct(\d\d?)|solid", pattern)):
            return UNKNOWN
        ink = self._stated(shading.attrib, "color", "themeColor", "theme") or BLACK
        return (mixed(ink, fill or WHITE, int(share[1] or 100) / 100),)

    def of_fill(self, fill: Element) -> Colour | None:
        """That of a drawing's `solidFill`, unless it is tinted or otherwise changed."""
        if not len(fill) or len(colour := fill[0]):
            return None
        name = colour.get("lastClr") or colour.get("val", "")
        return self._themed(name) if colour.tag == "schemeClr" else colour_named(name)

    def of_page(self, document: Element) -> Ground:
        background = document.find("background")
        if background is None or not is_on(self._settings, "displayBackgroundShape"):
            return (WHITE,)
        if background.find(".//fill[@type]") is not None:
            return UNKNOWN
        return (self._stated(background.attrib, "color", "themeColor", "theme") or WHITE,)

    def _stated(self, values: Mapping[str, str], plain: str, themed: str, prefix: str) -> Colour | None:
        """The theme's colour wins over the plain one, which only records it."""
        colour = self._themed(values[themed]) if themed in values else None
        if colour is None:
            return colour_named(values.get(plain, ""))
        for change, towards in (("Tint", WHITE), ("Shade", BLACK)):
            if re.fullmatch(r"[\da-fA-F]{2}", share := values.get(prefix + change, "")):
                return mixed(colour, towards, int(share, 16) / 255)
        return colour

    def _themed(self, name: str) -> Colour | None:
        if name in _USES:
            setting, usual = _USES[name]
            mapping = self._settings.find("clrSchemeMapping")
            name = usual if mapping is None else mapping.get(setting, usual)
        return self._scheme.get(name.replace("light", "lt").replace("dark", "dk"))

    @cached_property
    def _scheme(self) -> dict[str, Colour | None]:
        slots = self._tree("theme").iterfind("themeElements/clrScheme/*/*/..")
        named = {slot.tag: colour_named(slot[0].get("lastClr") or slot[0].get("val", "")) for slot in slots}
        return {"lt1": WHITE, "dk1": BLACK, **named}

    @cached_property
    def _settings(self) -> Element:
        return self._tree("settings")

    def _tree(self, kind: str) -> Element:
        try:
            return self._main.tree_of_kind(kind)
        except ParseError:  # the text does not depend on it
            return Element("")
