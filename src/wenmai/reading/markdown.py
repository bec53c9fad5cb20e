"""Markdown. The text is the file's own, less its inline markup, and the blocks leave out their markers.

Results show slices of a document's text, so markup that stayed in it would be shown, and would part phrases.
"""

import json
import re
from contextlib import suppress
from typing import Any

from pyromark import Markdown, Options

from wenmai.core.document import Block, Document, Role
from wenmai.reading.decoding import decode
from wenmai.reading.formats import ReadOptions
from wenmai.reading.markdown_inline import Inline, without_loose_markup
from wenmai.reading.markdown_literal import RESTORE, with_literals_protected
from wenmai.reading.markdown_notes import NOTE_MARK, note_numbers, with_notes_apart
from wenmai.reading.paragraphs import Paragraph
from wenmai.text.structure import assign_roles

# Strikethrough is left to `without_loose_markup`, as the parser's would take the tildes of "~3 to 5~".
_PARSER = Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
    | Options.ENABLE_GFM
)
_FRONT_MATTER = re.compile(
    r"\s*+(?:---[ \t]*\n(?=(?:#.*\n|[ \t]*\n)*+[\"']?[\w-]+[\"']? ?:)|\+\+\+[ \t]*\n"
    r"|(?=(?i:title):.*\n(?:(?:[\w-]+:|[ -] ).*\n)++---))"  # Hexo allows no opening line
    r"(?P<fields>(?s:.*?))\n(?:---|\.\.\.|\+\+\+)[ \t]*$",
    re.MULTILINE,
)
_TITLE_FIELD = re.compile(r"(?im)^[\"']?title[\"']? *[:=](.*(?:\n[ \t]+(?![\w-]+ ?=|[\w-]+: ).*)*)")
_QUOTED = re.compile(
    r"(\"{3}|'{3})(?P<long>.*)\1|(?P<double>\"(?:[^\"\\]|\\.)*\")|'(?P<single>(?:[^']|'')*)'"
)
_AFTER_MARKER = re.compile(r"^(#{1,6}|[-*+]|\d{1,3}\.)[\xa0\u3000]", re.MULTILINE)
# Between blocks there are only markers, and these: a link's definition, a note's label, an alert's kind.
_DEFINITION = re.compile(
    r"""\[\^[^\[\]]+\]: ?|\[![A-Za-z]+\]"""
    r"""|\[(?:[^\[\]\\]|\\.)+\]:[\s>]*.*(?:\n[ \t>]*(?:"[^"]*"|'[^']*'|\([^()]*\)))?"""
)
_SPANS = frozenset(["Emphasis", "Strong", "Link", "Image"])
_ROWS = ("TableHead", "TableRow")
_ROLES = {"Heading": Role.HEADING, "CodeBlock": Role.CODE, "FootnoteDefinition": Role.FOOTNOTE}


def read_markdown(data: bytes, name: str, options: ReadOptions) -> Document:
    text = MarkdownText()
    text.add_markdown(decode(data, name, options.encoding))
    return text.document()


class MarkdownText:
    """A document that is built from pieces of Markdown, and from blocks of other text."""

    def __init__(self) -> None:
        self.title = ""
        self._text = Paragraph()
        self._blocks: list[Block] = []
        self._top_headings: list[int] = []  # as places in the blocks

    def add_gap(self, text: str = "\n\n") -> None:
        self._text.add(text)

    def add_block(self, paragraph: Paragraph) -> None:
        start = self._text.length
        self._text.extend(paragraph)
        if self._text.length > start:
            self._blocks.append(Block(start, self._text.length, paragraph.role))

    def add_verbatim(self, text: str, role: Role) -> None:
        paragraph = Paragraph(role)
        paragraph.add(text)
        self.add_gap(text[: len(text) - len(text.lstrip())])
        self.add_block(paragraph)
        self.add_gap(text[len(text.rstrip()) :] if text.strip() else "")

    def add_markdown(self, source: str) -> None:
        if not self._blocks and (front := _FRONT_MATTER.match(source)):
            self.title = _stated_title(front["fields"]) or self.title
            self.add_gap(source[: front.start("fields")])
            self.add_verbatim(front["fields"], Role.FRONT_MATTER)
            self.add_gap(source[front.end("fields") : front.end()])
            source = source[front.end() :]
        # Text copied from a page has no-break spaces, even after a heading's "#".
        self._add_body(with_literals_protected(with_notes_apart(_AFTER_MARKER.sub(r"\1 ", source))))

    def _add_body(self, body: str) -> None:
        # The parser knows a note's mark only if it has the note, which may be in another cell or file.
        marks = NOTE_MARK.findall(body)
        missing = {mark for mark, _ in marks if mark.isdigit()} - {mark for mark, colon in marks if colon}
        notes = "".join(f"[^{mark}]:\n\n" for mark in sorted(missing)) + "---\n\n" * bool(missing)
        source, done = (notes + body).encode(), len(notes.encode())
        roles, numbers, label = [Role.PROSE], note_numbers(body), ""
        inline: Inline | None = None
        for event, place in _PARSER.events_with_range(notes + body):
            kind, value = _named(event)
            start, end = place["start"], place["end"]
            name, details = _named(value) if kind in ("Start", "End") else ("", None)
            if name in _SPANS or (not name and kind not in ("Rule", "TaskListMarker")):
                inline = inline or Inline(source, start, numbers)
                if label:
                    inline.add(f"{label} ")
                    label = ""
                if name:
                    inline.edge(name, start, end, opens=kind == "Start")
                else:
                    inline.take(kind, value, start, end)
                continue
            if inline and (name == "TableCell" or name in _ROWS):  # the bars stay, and any cells too many
                edge = end - len(source[start:end].lstrip(b" \t")) if kind == "Start" else end
                inline.add(source[inline.end : edge].decode())
                inline.end = max(inline.end, edge)
                if name == "TableCell":
                    continue
            if inline:
                self._add_markers(source[done : inline.start])
                self._add_inline(inline, name, roles[-1], is_top=details == "H1")
                done, inline = max(done, inline.end), None
            if kind == "Start":
                roles.append(Role.TABLE if name in _ROWS else _ROLES.get(name, roles[-1]))
                inline = Inline(source, start, numbers) if name in _ROWS else None
            elif kind == "End":
                roles.pop()
            if name == "FootnoteDefinition":
                label = numbers.get(str(details).casefold(), "") if kind == "Start" else ""
        self._add_markers(source[done:])

    def _add_markers(self, between: bytes) -> None:
        text = between.decode()
        self.add_gap((_DEFINITION.sub("", text) if "[" in text else text).translate(RESTORE))

    def _add_inline(self, inline: Inline, name: str, role: Role, *, is_top: bool) -> None:
        if name == "HtmlBlock":
            self._add_html(inline.html())
        elif role is Role.CODE:
            self.add_verbatim(inline.paragraph(role).text, role)
        else:
            count = len(self._blocks)
            self.add_block(inline.paragraph(role))
            self._top_headings += [count] * (is_top and len(self._blocks) > count)
            self.add_gap("\n" * inline.ends_its_line)

    def _add_html(self, markup: str) -> None:
        from wenmai.reading.html.text import fragment_paragraphs

        for place, paragraph in enumerate(fragment_paragraphs(markup)):
            self.add_gap("\n\n" * bool(place))
            plain = paragraph.text if paragraph.role is Role.CODE else without_loose_markup(paragraph.text)
            if plain == paragraph.text:
                self.add_block(paragraph)
            else:
                self.add_verbatim(plain.strip(), paragraph.role)
        self.add_gap("\n")

    def document(self) -> Document:
        text, blocks = self._text.text, self._blocks.copy()
        first = next((place for place, block in enumerate(blocks) if block.role is Role.HEADING), None)
        # Several top headings are chapters, and then the wording decides whether the first is a title.
        if first is not None and self._top_headings == [first] and not self.title:
            blocks[first] = blocks[first]._replace(role=Role.TITLE)
        superscripts = tuple(self._text.superscripts)
        return Document(text, title=self.title, blocks=assign_roles(text, blocks), superscripts=superscripts)


def _named(event: Any) -> tuple[str, Any]:
    """The parser gives an event or a tag as a name, or as a dict from its name to its details."""
    if isinstance(event, str):
        return event, None
    (pair,) = event.items()
    return pair  # type: ignore[no-any-return]


def _stated_title(fields: str) -> str:
    """Only this field is parsed, as much front matter is not valid YAML or TOML."""
    if not (field := _TITLE_FIELD.search(fields)):
        return ""
    value = " ".join(field[1].split())
    quoted = _QUOTED.match(value)
    if not quoted or value[quoted.end() :].lstrip()[:1] not in ("", "#"):
        value = re.sub(r"^[>|][-+]? |(^| )# .*", "", value)
        return value[2:].replace(" | ", " ") if value.startswith("| ") else value  # Pandoc's line block
    if quoted["double"]:
        with suppress(ValueError):
            return str(json.loads(quoted["double"])).encode(errors="replace").decode()
        return quoted["double"][1:-1]
    return (quoted["long"] or quoted["single"] or "").replace("''", "'").strip()
