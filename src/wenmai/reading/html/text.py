"""HTML as a tree, and the paragraphs that a browser would show of it."""

import re

from lxml import etree
from lxml.etree import _Element as Element
from lxml.html import HTMLParser

from wenmai.core import limits
from wenmai.core.document import Role
from wenmai.reading.files import nested_too_deep
from wenmai.reading.paragraphs import Paragraph, table_row
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN


def parse(markup: str) -> Element | None:
    # The text is already decoded, so whatever encoding the page declares must not count.
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Some versions of libxml2 drop all that follows these tags, which browsers show.
    markup = re.sub(r"</(body|html)\s*>|\0", "", markup, flags=re.IGNORECASE)
    page: Element | None = etree.fromstring(markup.encode() or b" ", parser)
    if any("depth" in entry.message for entry in parser.error_log):
        raise nested_too_deep()
    if page is not None:
        _move_content_out_of_head(page)
    return page


def _move_content_out_of_head(page: Element) -> None:
    """Without a <body> tag, libxml2 leaves the elements of HTML5, such as <main>, in the head."""
    strays = [child for head in page.iterchildren("head") for child in head if child.tag not in _HEAD]
    if strays:
        body = next(page.iterchildren("body"), None)
        if body is None:
            page.append(body := page.makeelement("body"))
        strays[-1].tail, body.text = (strays[-1].tail or "") + (body.text or ""), None
        body[:0] = strays


_HEAD = ("title", "meta", "link", "base", "script", "style", "noscript", "template")
_NEVER_CONTENT = (
    *("head", "title", "script", "style", "noscript", "template", "svg", "iframe", "object"),
    *("button", "select", "textarea", "nav", "rt", "rp", "annotation"),
)
# Old pages open these on every line and never close them, which nests the rest ever deeper.
_LOOKS = ("font", "b", "i", "u")
_HIDDEN_OR_FURNITURE = etree.XPath(
    "//body//*[@hidden != 'until-found' or @role='navigation'"
    " or contains(translate(@style, ' ', ''), 'display:none')]"
    " | //footer[not(ancestor::article or ancestor::blockquote or ancestor::figure)]"
    # The commonest cookie dialogs, which may be longer than the article.
    " | //div[@id = 'onetrust-consent-sdk' or @id = 'CybotCookiebotDialog']"
    " | //a[starts-with(@href, '#') and (. = '¶' or . = '#' or . = '§' or @class = 'headerlink')]"
)
_IS_TOO_DEEP = etree.XPath(f"boolean({'/*' * (limits.ELEMENT_NESTING + 1)})")


def remove_unseen(page: Element) -> None:
    etree.strip_elements(page, *_NEVER_CONTENT, with_tail=False)
    etree.strip_tags(page, *_LOOKS)
    for element in _HIDDEN_OR_FURNITURE(page):
        element.clear(keep_tail=True)
    if _IS_TOO_DEEP(page):
        raise nested_too_deep()


def fragment_paragraphs(markup: str) -> list[Paragraph]:
    """All that a piece of HTML shows."""
    if (page := parse(markup)) is None:
        return []
    remove_unseen(page)
    return paragraphs_of(page)


# Trafilatura's own names for elements are head, item, quote, list, row, cell, lb and hi.
_ROLES = dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6", "head"), Role.HEADING) | {
    "pre": Role.CODE,
    "caption": Role.CAPTION,
    "figcaption": Role.CAPTION,
}
_BLOCKS = frozenset(_ROLES).union(
    ("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "blockquote", "table", "hr", "center", "address", "td"),
    ("article", "section", "main", "header", "footer", "aside", "figure", "details", "summary", "form"),
    ("item", "list", "quote"),
)
_ROWS = ("tr", "row")
_LINE_BREAKS = ("br", "lb")
_SPACE = re.compile(r"[ \t\n\r\f]+")
_WIDE = f"[{HAN}\u3001-\u303f\uff01-\uff60]"
_WRAP_IN_CHINESE = LazyPattern(rf"(?<={_WIDE})[ \t]*\n[ \t\n]*(?={_WIDE})")


def paragraphs_of(element: Element) -> list[Paragraph]:
    return [paragraph for paragraph, _ in located_paragraphs(element)]


def located_paragraphs(element: Element) -> list[tuple[Paragraph, Element]]:
    """Each paragraph, with the block element that it is directly in."""
    return _Walker(element).walk()


class _Walker:
    def __init__(self, root: Element) -> None:
        self._done: list[tuple[Paragraph, Element]] = []
        self._block = root
        self._open = Paragraph()

    def walk(self) -> list[tuple[Paragraph, Element]]:
        self._content(self._block, Role.PROSE, superscript=False)
        self._close(Role.PROSE)
        return self._done

    def _content(self, element: Element, role: Role, *, superscript: bool) -> None:
        self._add(element.text, superscript)
        for child in element:
            self._element(child, role, superscript=superscript)
            self._add(child.tail, superscript)

    def _element(self, element: Element, role: Role, *, superscript: bool) -> None:
        tag = element.tag
        if tag in _LINE_BREAKS:
            self._open.add("\n")
        elif tag in _ROWS:
            self._close(role)
            cells = [located_paragraphs(cell) for cell in element]
            blocks = {id(paragraph): block for cell in cells for paragraph, block in cell}
            row = table_row([[paragraph for paragraph, _ in cell] for cell in cells])
            self._done += [(paragraph, blocks.get(id(paragraph), element)) for paragraph in row]
        elif tag in _BLOCKS or (tag == "code" and "\n" in "".join(element.itertext()).strip()):
            inner = Role.CODE if tag == "code" else _ROLES.get(tag, role)
            self._close(inner)
            outer, self._block = self._block, element
            self._content(element, inner, superscript=False)
            self._close(role)
            self._block = outer
        else:
            raised = superscript or tag == "sup" or element.get("rend") == "#sup"
            self._content(element, role, superscript=raised)

    def _add(self, text: str | None, superscript: bool) -> None:
        if not text:
            return
        if self._open.role is not Role.CODE:
            if "\n" in text and not text.isascii():
                text = _WRAP_IN_CHINESE.compiled.sub("", text)
            if "\n" in text or "  " in text or "\t" in text or "\r" in text or "\f" in text:
                text = _SPACE.sub(" ", text)
            if self._open.last_character() in " \n":
                text = text.lstrip(" ")
        self._open.add(text, superscript=superscript)

    def _close(self, next_role: Role) -> None:
        if not self._open.length:  # as between most blocks
            self._open.role = next_role
            return
        if self._open.text.strip():
            self._done.append((self._open, self._block))
        self._open = Paragraph(next_role)
