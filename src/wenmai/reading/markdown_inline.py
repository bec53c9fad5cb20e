"""The text of one Markdown block as its reader sees it: without emphasis, link targets, tags or pictures."""

import re
from collections.abc import Mapping
from typing import Any

from wenmai.core.document import Role
from wenmai.reading.markdown_literal import PROTECT, RESTORE, STAND_INS, has_loose_words, is_literal
from wenmai.reading.paragraphs import Paragraph

_RAISE, _LOWER = "\ufde0", "\ufde1"  # noncharacters for the edges of a superscript
_RESTORE = RESTORE | str.maketrans("", "", _RAISE + _LOWER)
_RESERVED = re.compile(f"[{STAND_INS}{_RAISE}{_LOWER}]")
_CONTEXT = 40  # characters on each side that tell a sign from markup
_SUPERSCRIPT = re.compile(f"{_RAISE}([^{_RAISE}{_LOWER}]*){_LOWER}")

# A link's target with spaces or line breaks in it, as a file's name or wrapped base64 has.
_TARGET = r"\((?=[^()]*?(?:[/\\]|\.[A-Za-z]{2,4}\b|\{[{%]))(?:[^()]|\([^()]*+\))*+\)"
# What people write as markup, and many editors show so, but CommonMark leaves as text.
_LOOSE_MARKUP = re.compile(
    # CommonMark ends no emphasis between a punctuation mark and a letter, as in "**注意：**这里".
    r"(?<![A-Za-z0-9*/])\*{2,3}(?![*/，、])(?=[^*\n]*?[^\W_])([^*\n]++)(?<!/)\*{2,3}(?!\*)"
    r"|~~(?![~\s])([^~\n]+)(?<!\s)~~(?!~)"
    r"|(?<![A-Za-z0-9=])==(?=\w)([^=\n]+)(?<!\s)==(?![A-Za-z0-9=])"
    r"|!\[\[[^\[\]\n]+\]\]"
    r"|(?<![A-Za-z0-9_\]])\[\[(?:[^\[\]|\n]+\|)?(?=[^\W\d_]|\d{4}-)([^\[\]|\n]+)\]\]"
    rf"|!\[[^\[\]]*\]{_TARGET}|\[([^\[\]]*)\]{_TARGET}"
    r"| ?\{(?:#[^\W\d]|: ?[.#\w]|\.[a-z]|width=|height=)[^{}\n]*\}"
)
_MAY_BE_LOOSE = re.compile(r"\*\*|~~|==|\[\[|\]\(|\{")
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)")
# Other words in angle brackets are text, as in "List<T>" or "<your name>".
_ELEMENTS = {
    *("a", "abbr", "b", "big", "blockquote", "br", "center", "cite", "code", "dd", "del", "details", "div"),
    *("dl", "dt", "em", "figcaption", "figure", "font", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "i", "img"),
    *("ins", "kbd", "li", "mark", "ol", "p", "picture", "pre", "q", "rp", "rt", "ruby", "s", "samp", "small"),
    *("span", "strike", "strong", "sub", "summary", "sup", "table", "tbody", "td", "th", "thead", "tr", "tt"),
    *("u", "ul", "var", "wbr"),
}
_BREAKS = frozenset(["br", "p", "div", "li", "dd", "dt", "hr", "td", "th", "tr", "summary"])
# What these hold is a thing of its own, while a <span> may colour one digit of a number.
_APART = frozenset(["a", "code", "del", "ins", "kbd", "s", "strike", "sub"])
_READINGS = ("rt", "rp")
# What an editor writes where the author described no picture.
_NO_DESCRIPTION = re.compile(
    r"(?i).*\.(png|jpe?g|gif|svg|webp|bmp)"
    r"|(image|img|alt|alt text|png|图片?|(在?这里.{1,2})?图片描述)?[-_ \d]*"
)


class Inline:
    """Takes the parser's events for the inside of one block. Offsets are in the source's bytes."""

    def __init__(self, source: bytes, start: int, note_numbers: Mapping[str, str]) -> None:
        self.start = self.end = start
        self._source, self._note_numbers = source, note_numbers
        self._pieces: list[str] = []
        self._descriptions: list[str] = []
        self._pictures = self._links = 0  # that are open
        self._in_reading = self._gap = self._at_edge = self._has_formula = False

    @property
    def ends_its_line(self) -> bool:
        return self._source[self.end - 1 : self.end] == b"\n"

    def take(self, kind: str, value: Any, start: int, end: int) -> None:
        source = self._source
        if kind == "Text":
            if source[start - 1 : start] == b"\\":
                self.start = min(self.start, start - 1)
                value = value[:1].translate(PROTECT) + value[1:]
            self.add(value)
        elif kind == "Html":
            self.add(value)
        elif kind == "Code":
            self._at_edge = True
            self.add(value.translate(PROTECT))
            self._at_edge = True
        elif kind in ("InlineMath", "DisplayMath"):
            self._has_formula |= kind == "DisplayMath"
            self.add(source[start:end].decode().translate(PROTECT))
        elif kind in ("SoftBreak", "HardBreak"):
            self.add("\n")
        elif kind == "InlineHtml":
            self._tag(value)
        elif kind == "FootnoteReference" and (number := self._note_numbers.get(value.casefold())):
            follows_a_mark = bool(self._pieces) and self._pieces[-1].endswith(_LOWER)
            self.add(f"{_RAISE}{',' * follows_a_mark}{number}{_LOWER}")
        elif kind == "FootnoteReference":
            self._gap = True
        self.end = max(self.end, end)

    def edge(self, name: str, start: int, end: int, *, opens: bool) -> None:
        """Where emphasis, a link or a picture opens or closes."""
        if name == "Image":
            self._pictures += 1 if opens else -1
            self._descriptions += [""] * opens
            self._gap = True
        elif name == "Link":
            self._links += 1 if opens else -1
        else:
            self._emphasis(start, end, 2 if name == "Strong" else 1)
        self._at_edge = True
        self.end = max(self.end, end)

    def _emphasis(self, start: int, end: int, width: int) -> None:
        source, reach = self._source, 3 * _CONTEXT
        before = source[max(0, start - reach) : start].decode(errors="ignore")
        inner = source[start + width : min(end - width, start + 10 * reach)].decode(errors="ignore")
        mark = source[start : start + width].decode()
        if inner and is_literal(before, mark, inner, source[end : end + reach].decode(errors="ignore")):
            self.add(mark.translate(PROTECT))

    def add(self, text: str) -> None:
        if self._pictures:
            if not self._links:  # a picture that is a link is a badge or a button
                self._descriptions[-1] += text
        elif text and not self._in_reading:
            if self._gap and self._pieces:
                text = _after_gap(self._pieces[-1][-1], text)
            elif self._at_edge and self._pieces:
                text = _apart(self._pieces[-1][-1], text)
            self._gap = self._at_edge = False
            if text:
                self._pieces.append(text)

    def _tag(self, tag: str) -> None:
        if not (found := _TAG.match(tag)):
            return  # a comment
        closes, name = bool(found[1]), found[2].lower()
        is_element = name in _ELEMENTS and (found[2] not in ("A", "B", "I", "P", "Q", "S", "U") or closes)
        is_closed = closes or f"</{name}>".encode() in self._source[self.end : self.end + 2000].lower()
        self._at_edge |= name in _APART
        if has_loose_words(tag[found.end() :]) and '"' not in tag and (len(name) == 1 or not is_closed):
            self.add(tag)
        elif not (is_element or closes or "=" in tag or tag.endswith("/>")):
            if f"</{found[2]}>".encode() not in self._source[self.end : self.end + 2000]:
                self.add(tag)
        elif name in _READINGS:
            self._in_reading = not closes
        elif name == "ruby":
            self._in_reading = False
        elif name == "sup":
            self.add(_LOWER if closes else _RAISE)
        elif name in _BREAKS:
            self.add("\n")
        elif name == "img":
            self._gap = True

    def html(self) -> str:
        return "".join(self._pieces).replace("<".translate(PROTECT), "&lt;").translate(_RESTORE)

    def paragraph(self, role: Role) -> Paragraph:
        text = "".join(self._pieces)
        if role is Role.PROSE and not text.strip():
            described = (text for text in self._descriptions if not _NO_DESCRIPTION.fullmatch(text))
            text, role = " ".join(described), Role.CAPTION
        elif role is Role.PROSE and self._has_formula and text.startswith("$$") and text.endswith("$$"):
            role = Role.FORMULA
        if role is not Role.CODE:
            text = without_loose_markup(text)
        if "\n" in text and role is not Role.CODE:
            text = re.sub(r"\n\s+", "\n", text)
            text = text.replace("\n", " ") if role is Role.TABLE else text
        paragraph = Paragraph(role)
        if not _RESERVED.search(text):
            paragraph.add(text)
            return paragraph
        for place, part in enumerate(_SUPERSCRIPT.split(text)):
            paragraph.add(part.translate(_RESTORE), superscript=place % 2 == 1)
        return paragraph


def _after_gap(before: str, text: str) -> str:
    """What follows a picture or a note's mark, so that one space is left and no two words are joined."""
    if before == " ":
        return text.lstrip(" ")
    pair = before + text[0]
    return f" {text}" if pair.isascii() and pair.isalnum() else text


def _apart(before: str, text: str) -> str:
    """What follows markup that is taken out, so that two numbers do not become one."""
    return f" {text}" if before.isdecimal() and text[:1].isdecimal() else text


def _unmarked(found: re.Match[str]) -> str:
    inner = found[found.lastindex] if found.lastindex else ""
    before = found.string[max(0, found.start() - _CONTEXT) : found.start()]
    after = found.string[found.end() : found.end() + _CONTEXT]
    if found[0].startswith("~~") and is_literal(before, "~~", inner, after):
        return found[0]
    text = _apart(before[-1:], inner)
    # The next piece of markup may open with a number too.
    following = after.lstrip("~=*[")[:1]
    return text + _apart((before + text)[-1:], following).removesuffix(following)


def without_loose_markup(text: str) -> str:
    if not _MAY_BE_LOOSE.search(text):
        return text
    for _ in range(2):  # once more for what was nested
        text = _LOOSE_MARKUP.sub(_unmarked, text)
    return text
