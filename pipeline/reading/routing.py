"""Which reader a page needs. These are pure functions of what was measured."""

from typing import NamedTuple

from pagemill.pipeline.types.page import Quality

SCAN_COVER = 0.7
PICTURE_COVER = 0.012  # about a line and a half of text
OUTLINES = 25
STAMP_WORDS = 30
LOGO_WORDS = 8
BLANK_INK = 0.0004  # the share of a blank sheet that dust and punched holes may cover
COARSE_LETTERS = 8  # pixels in the height of a capital
POOR_CONFIDENCE = 0.88
POOR_DOUBTFUL_WORDS = 0.1
POOR_CONTRAST = 60  # grey levels between ink and paper
POOR_STRAY_INK = 0.02
POOR_TABLE_MISFIT = 0.3


class Signals(NamedTuple):
    """Of the text layer and what is drawn around it. `words` are those that are visible and legible."""

    words: int = 0
    hidden_words: int = 0
    covered_words: int = 0
    garbled_words: int = 0
    picture_cover: float = 0
    picture_strips: int = 0
    outlines: int = 0
    shapes: int = 0

    @property
    def is_scan(self) -> bool:
        return self.picture_cover >= SCAN_COVER

    @property
    def may_have_text_in_pictures(self) -> bool:
        """Such a page needs OCR, whatever its text layer holds."""
        return self.picture_cover >= PICTURE_COVER or bool(self.picture_strips)

    @property
    def has_unread_drawn_text(self) -> bool:
        """Not for a scan with its old OCR layer beneath it, which has no visible words."""
        return bool(self.garbled_words or (self.covered_words and self.words > STAMP_WORDS))


class ScanSignals(NamedTuple):
    """`letter_pixels` is the height of a capital in the scan; `stray_ink` is the share of the page with unread ink."""

    lines: int
    escalated_lines: int
    confidence: float
    doubtful_words: float
    skew: float
    dpi: float
    letter_pixels: float
    contrast: float
    stray_ink: float
    table_misfit: float


def reason_for_ocr(signals: Signals) -> str | None:
    """None when the text layer holds all that a person sees."""
    if signals.garbled_words:
        return "broken_font_map"
    if signals.is_scan:
        if signals.hidden_words + signals.covered_words > signals.words:
            return "old_ocr_layer"
        return "scan_with_text" if signals.words else "scan"
    if signals.covered_words:
        return "covered_text"
    if not signals.words:
        if signals.picture_cover or signals.picture_strips:
            return "scan"
        return "text_as_outlines" if signals.shapes or signals.outlines else None
    if signals.may_have_text_in_pictures:
        return "scanned_part"
    if signals.outlines >= OUTLINES:
        return "text_as_outlines"
    return None


def ocr_adds_nothing(layer: Signals, scan: ScanSignals, added_words: int) -> bool:
    """True for a blank sheet, and for a native page with a logo or a background. Not for a stamp on an unread scan."""
    if added_words or layer.garbled_words:
        return False
    has_own_text = layer.words > (STAMP_WORDS if layer.is_scan else 0)
    return has_own_text or scan.stray_ink < BLANK_INK


def grade(layer: Signals, scan: ScanSignals, added_words: int) -> tuple[Quality, str | None]:
    """The quality of a page's text after OCR and, where the vision tier is worth its cost, the reason."""
    if not added_words:
        return "poor", "no_text_found"
    # Logos and signatures on a native page give a few doubtful words, and ink that is no text.
    is_decorated = layer.words > added_words and not (layer.garbled_words or layer.covered_words)
    if is_decorated and added_words < LOGO_WORDS:
        return "good", None
    if scan.confidence < POOR_CONFIDENCE or scan.doubtful_words > POOR_DOUBTFUL_WORDS:
        if scan.letter_pixels < COARSE_LETTERS:
            return "poor", "low_resolution"
        if scan.contrast < POOR_CONTRAST:
            return "poor", "low_contrast"
        return "poor", "low_confidence"
    if layer.is_scan and not is_decorated and scan.stray_ink > POOR_STRAY_INK:
        return "poor", "unread_ink"
    if scan.table_misfit > POOR_TABLE_MISFIT:
        return "good", "unresolved_table"
    return "good", None
