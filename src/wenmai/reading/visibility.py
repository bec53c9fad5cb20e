"""When type cannot be seen, and which pictures could hold text. Word files and PDFs share these rules."""

from typing import TypeAlias

Colour: TypeAlias = tuple[int, int, int]
WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
# Of 255, in any of red, green and blue. Word's lightest greys are within it, and D9D9D9 is not.
FAINT = 32
TINY_POINTS = 3.0
THIN_POINTS = 1.5  # the width of an em, in type that is squeezed
_PICTURE_WIDTH, _PICTURE_HEIGHT = 150, 8  # points: one short line


def are_alike(first: Colour, second: Colour) -> bool:
    return max(abs(first[0] - second[0]), abs(first[1] - second[1]), abs(first[2] - second[2])) <= FAINT


def mixed(first: Colour, second: Colour, share: float) -> Colour:
    """With this share of the first."""
    red, green, blue = (round(a * share + b * (1 - share)) for a, b in zip(first, second, strict=True))
    return red, green, blue


def could_hold_text(width: float, height: float) -> bool:
    return max(width, height) >= _PICTURE_WIDTH and min(width, height) >= _PICTURE_HEIGHT
