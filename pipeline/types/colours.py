"""Colours, as far as reading needs them."""


def shade_of(colour: int, alpha: int) -> float:
    """The grey that a colour gives on white paper."""
    grey = 0.3 * (colour >> 16 & 255) + 0.59 * (colour >> 8 & 255) + 0.11 * (colour & 255)
    return 255 - (255 - grey) * alpha / 255
