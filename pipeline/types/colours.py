"""Colours, as far as reading needs them."""

BLACK = 0
WHITE = 255
OPAQUE = 255


def shade_of(colour: int, alpha: int) -> float:
    """The grey that a colour, as 0xRRGGBB, gives on white paper."""
    red = colour >> 16 & 255
    green = colour >> 8 & 255
    blue = colour & 255
    grey = 0.3 * red + 0.59 * green + 0.11 * blue
    return WHITE - (WHITE - grey) * alpha / OPAQUE
