"""Symbol, Wingdings and Webdings, whose codes are places in the font and not Unicode characters."""

from functools import cache

from wenmai.reading.docx.styles import Look

_FONTS = frozenset({"symbol", "webdings", "wingdings", "wingdings 2", "wingdings 3"})
# Word usually stores such a code this far up, in the Private Use Area.
_PRIVATE = 0xF000
# Few fonts have the exact forms of the commonest marks, and nobody would type them in a search.
_USUAL = str.maketrans("🗸🗶🗴🗹🗷🗵🞏🞎🡨🡪🡩🡫∍", "✓✗✗☑☒☒□□←→↑↓∋")


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


def inserted_symbol(font: str, code: int) -> str:
    return chr(code).translate(_table(font.lower())) if is_symbol_font(font) else chr(code)


def as_shown(text: str, look: Look) -> str:
    ascii_font, other_font = look.ascii_font.lower(), look.other_font.lower()
    if ascii_font not in _FONTS and other_font not in _FONTS:
        return text
    private_font = ascii_font if ascii_font in _FONTS else other_font
    return "".join(
        inserted_symbol(ascii_font if code < 0x80 else other_font if code < _PRIVATE else private_font, code)
        for code in map(ord, text)
    )


@cache
def _table(font: str) -> dict[int, int]:
    from mammoth.docx.dingbats import dingbats

    return {
        base + code: _USUAL.get(character, character)
        for (name, code), character in dingbats.items()
        if name.lower() == font
        for base in (0, _PRIVATE)
    }
