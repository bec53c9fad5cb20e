"""What styles say of a paragraph's role and numbering, and of how a run looks."""

import re
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from wenmai.core.document import Role
from wenmai.reading.docx.colours import Ground, Palette, colour_named
from wenmai.reading.docx.package import OFF, number_in, value_of
from wenmai.reading.visibility import BLACK, THIN_POINTS, TINY_POINTS, Colour, are_alike

# Word stores its built-in styles under English names in every language; templates add their own.
_STYLE_ROLES = tuple(
    (re.compile(pattern, re.IGNORECASE), role)
    for pattern, role in (
        (r"^(title|标题|標題)$|论文题目|paper ?title", Role.TITLE),
        (r"^(toc|目录|目錄) ?\d|table of figures", Role.CONTENTS),
        (r"caption|题注|題注|[图表]题|[图表]标题", Role.CAPTION),
        (r"heading ?\d|toc heading|标题 ?\d|標題 ?\d|级标题|[章节]标题", Role.HEADING),
        (r"^(subtitle|author|date)$|副标题", Role.FRONT_MATTER),
        (r"bibliography$|^references?$|^参考文献(正文|条目|内容)?$", Role.REFERENCE),
        (r"\bcode\b|sourcecode|preformatted|代码", Role.CODE),
    )
)
_USUAL_POINTS = 10.0
_TRANSPARENT = 85_000  # of 100,000
# Effects that draw the shape of a letter, whatever its colour.
_EFFECTS = ("outline", "shadow", "emboss", "imprint")


class Look(NamedTuple):
    hidden: bool
    superscript: bool
    # The fonts of ASCII, and of other Western characters.
    ascii_font: str
    other_font: str
    tiny: bool = False  # or squeezed to nothing
    transparent: bool = False
    colour: Colour | None = None  # None if Word picks one that shows
    ground: Ground = ()  # the run's own highlight or shading

    def blends_into(self, ground: Ground) -> bool:
        """Whether it has the colour of what it lies on, whichever of these that is."""
        colour = self.colour
        return bool(colour and all(under and are_alike(colour, under) for under in self.ground or ground))


class Styles:
    def __init__(self, part: Element, palette: Palette) -> None:
        self.palette = palette
        self._styles = {style.get("styleId", ""): style for style in part.iter("style")}
        defaults = (
            id
            for id, style in self._styles.items()
            if style.get("type") == "paragraph" and style.get("default", "0") not in OFF
        )
        self._default_style = next(defaults, "")
        self._defaults = self._run_settings(part.find("docDefaults/rPrDefault/rPr"))
        self._settings: dict[str, dict[str, Any]] = {}
        self._styled: dict[tuple[str, str, str], dict[str, Any]] = {}
        self._looks: dict[tuple[object, ...], Look] = {}

    def style_of(self, paragraph: Element) -> str:
        return value_of(paragraph, "pPr/pStyle") or self._default_style

    def role_of(self, paragraph: Element) -> Role:
        style_id = value_of(paragraph, "pPr/pStyle") or ""
        # A style's base does not count: templates base body text on a heading for the sake of its font.
        name = value_of(self._styles.get(style_id), "name") or style_id
        role = _role_named(name)
        level = self.paragraph_value(paragraph, "outlineLvl")
        return Role.HEADING if role is Role.PROSE and level not in (None, "9") else role

    def paragraph_value(self, paragraph: Element, setting: str) -> str | None:
        """A setting as the paragraph has it, or else as its style does."""
        value = value_of(paragraph, f"pPr/{setting}")
        return self.settings_of(self.style_of(paragraph)).get(setting) if value is None else value

    def look(self, properties: Element | None, paragraph_style: str, table_style: str) -> Look:
        """That of a run or a paragraph mark with these properties."""
        settings = () if properties is None else properties.iter()
        # A file's runs have few different looks. With its number of children, each element has its place.
        key = (paragraph_style, table_style, *[(each.tag, len(each), *each.items()) for each in settings])
        if (found := self._looks.get(key)) is None:
            found = self._looks[key] = self._find_look(properties, paragraph_style, table_style)
        return found

    def _find_look(self, properties: Element | None, paragraph_style: str, table_style: str) -> Look:
        own = self._run_settings(properties)
        key = (table_style, paragraph_style, own.get("rStyle", ""))
        if key not in self._styled:
            self._styled[key] = self._combined(key)
        settings = self._styled[key] | own
        points = settings.get("szCs" if settings.get("cs", "0") not in OFF else "sz", _USUAL_POINTS)
        width = points * settings.get("w", 1) + min(settings.get("spacing", 0), 0)
        is_drawn = settings.get("textOutline") or any(settings.get(name, "0") not in OFF for name in _EFFECTS)
        # An automatic colour turns white on dark shading, but not on a dark highlight.
        highlight = settings.get("highlight", ())
        colour = settings.get("textFill", settings.get("color") or (BLACK if highlight else None))
        return Look(
            settings["vanish"] not in OFF,
            settings.get("vertAlign") == "superscript",
            settings.get("ascii", ""),
            settings.get("hAnsi", ""),
            points <= TINY_POINTS or width <= THIN_POINTS,
            settings.get("transparent", False) and not is_drawn,
            None if is_drawn else colour,
            highlight or settings.get("shd", ()),
        )

    def shading_of(self, paragraph: Element) -> Ground:
        properties = paragraph.find("pPr")
        if properties is not None and (own := properties.find("shd")) is not None:
            return self.palette.of_shading(own)
        styled: Ground = self.settings_of(self.style_of(paragraph)).get("paragraph shading", ())
        return styled

    def table_shadings(self, style_id: str) -> Ground:
        """All that a table's style gives to any of its cells."""
        found: Ground = self.settings_of(style_id).get("table shadings", ())
        return found

    def _combined(self, style_ids: tuple[str, ...]) -> dict[str, Any]:
        combined = dict(self._defaults)
        toggles = 0
        for settings in map(self.settings_of, style_ids):
            combined |= settings
            toggles += settings.get("vanish", "0") not in OFF
        # A hidden character style in a hidden paragraph style shows again (ECMA-376, 17.7.3).
        return combined | {"vanish": "1" if toggles % 2 else self._defaults.get("vanish", "0")}

    def settings_of(self, style_id: str) -> dict[str, Any]:
        """A style's own, and those that it inherits."""
        lineage: dict[str, Element] = {}
        while style_id in self._styles and style_id not in self._settings and style_id not in lineage:
            lineage[style_id] = self._styles[style_id]
            style_id = value_of(lineage[style_id], "basedOn") or ""
        settings = self._settings.get(style_id, {})
        for id, style in reversed(lineage.items()):
            own: dict[str, Any] = {
                name: v for name in _PARAGRAPH_SETTINGS if (v := value_of(style, f"pPr/{name}")) is not None
            }
            own |= self._run_settings(style.find("rPr"))
            if (shading := style.find("pPr/shd")) is not None:
                own["paragraph shading"] = self.palette.of_shading(shading)
            if style.get("type") == "table":
                shadings = (colour for shd in style.iter("shd") for colour in self.palette.of_shading(shd))
                own["table shadings"] = (*settings.get("table shadings", ()), *shadings)
                if style.find("tblStylePr/rPr/color") is not None:
                    own["color"] = None  # it depends on the cell
            settings = self._settings[id] = settings | own
        return settings

    def _run_settings(self, properties: Element | None) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        for setting in () if properties is None else properties:
            tag = setting.tag
            if tag == "rFonts":
                for script in ("ascii", "hAnsi"):
                    if font := setting.get(f"{script}Theme") or setting.get(script):
                        settings[script] = font
            elif tag in ("rStyle", "vanish", "vertAlign", "cs", *_EFFECTS):
                settings[tag] = setting.get("val", "")
            elif tag in ("sz", "szCs"):
                halves = number_in(setting, "val") * (2 if setting.get("val", "").endswith("pt") else 1)
                settings[tag] = halves / 2 if halves > 0 else _USUAL_POINTS
            elif tag == "w":
                settings[tag] = (number_in(setting, "val") or 100) / 100
            elif tag == "spacing":
                settings[tag] = number_in(setting, "val") / 20
            elif tag == "color":
                settings[tag] = self.palette.of_text(setting)
            elif tag == "shd":
                settings[tag] = self.palette.of_shading(setting)
            elif tag == "highlight":
                settings[tag] = (colour,) if (colour := colour_named(setting.get("val", ""))) else ()
            elif tag == "textOutline":
                settings[tag] = not _is_transparent(setting)
            elif tag == "textFill":
                solid = setting.find("solidFill")
                settings[tag] = None if solid is None else self.palette.of_fill(solid)
                settings["transparent"] = len(setting) > 0 and _is_transparent(setting)
        return settings


_PARAGRAPH_SETTINGS = ("outlineLvl", "numPr/numId", "numPr/ilvl")


@lru_cache(maxsize=256)
def _role_named(name: str) -> Role:
    return next((role for pattern, role in _STYLE_ROLES if pattern.search(name)), Role.PROSE)


def _is_transparent(paint: Element) -> bool:
    """Of a text effect's fill or outline. Here `alpha` is the transparency, unlike in a drawing."""
    if paint.find("gradFill") is not None:
        return False
    return (
        paint.find("solidFill") is None or number_in(paint.find("solidFill/*/alpha"), "val") >= _TRANSPARENT
    )
