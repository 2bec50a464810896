"""Find text whose font maps its glyphs to the wrong characters: the page looks right, and copied text is wrong.

A subset font seldom says what its glyphs are, and all figures are equally wide. So glyphs are drawn, and the glyph
classifier says how likely each is to be the character that the map takes it for.
"""

import string
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pymupdf
from pymupdf import mupdf

from pagemill.models.glyphs.classifier import FIGURES, LETTERING, LIGATURES, OTHER, SPELLING, class_of
from pagemill.pipeline.layout.boxes import as_boxes
from pagemill.pipeline.reading.font_claims import Claim, ListedFont, LoadedFont, listed_fonts, loaded_font
from pagemill.pipeline.reading.glyphs import looks_of
from pagemill.pipeline.types.page import Box

# The classifier's chances.
IMPOSSIBLE = 0.01
DOUBTFUL = 0.1
FAMILIAR = 0.8
SURE = 0.9

# A font's own table can be wrong along with its map. These glyphs are looked at whatever the table says.
SAMPLE = frozenset(string.digits + "aet")
STANDARD_ORDER = 29  # most TrueType fonts number their glyphs by ASCII, less this
FIRST_OTHER_SCRIPT = "\u0370"  # Greek and Cyrillic letters look like ours, and OCR could not read them anyway
_UNPAINTED = 3  # the type of a span
_UNMISTAKABLE = [class_of(text) for text in FIGURES + LIGATURES]
_SOUND_FONTS = deque[bytes](maxlen=256)  # lately judged: one sender's files tend to embed the same fonts


class Verdict(NamedTuple):
    """Where a page uses one of a font's `wrong` claims, none of its `doubtful` ones is believed.

    Each claim is cut to its first character, which is the one that MuPDF gives with the glyph.
    """

    font_name: str = ""
    wrong: frozenset[Claim] = frozenset()
    doubtful: frozenset[Claim] = frozenset()
    is_drawn_as_shapes: bool = False  # as some Type 3 fonts are, whose text then passes for invisible


class Mismapped(NamedTuple):
    """The boxes of characters that cannot be believed, and how many visible glyphs are in no word at all."""

    boxes: np.ndarray
    lost_glyphs: int


class FontMaps:
    """Judges each font of one document once."""

    def __init__(self) -> None:
        self._verdicts: dict[int, Verdict] = {}

    def mismapped(self, page: pymupdf.Page) -> Mismapped:
        faulty = [verdict for verdict in self._verdicts_for(page) if verdict.wrong or verdict.is_drawn_as_shapes]
        spans = page.get_texttrace() if faulty else []
        boxes: list[Box] = []
        lost_glyphs = 0
        for verdict in faulty:
            used = _glyphs_in(spans, verdict)
            if verdict.is_drawn_as_shapes:
                lost_glyphs += sum(claim.text.isalnum() for claim, _ in used)  # not emoji
            if not any(claim in verdict.wrong for claim, _ in used):
                continue
            for index, (claim, box) in enumerate(used):
                if claim in verdict.doubtful and claim.text.isspace():
                    lost_glyphs += 1
                    boxes += [beside for _, beside in used[max(index - 1, 0) : index + 2]]
                elif claim in verdict.doubtful:
                    boxes.append(box)
        return Mismapped(as_boxes(boxes), lost_glyphs)

    def _verdicts_for(self, page: pymupdf.Page) -> set[Verdict]:
        if not page.parent.is_pdf:
            return set()
        verdicts = set()
        for listed in listed_fonts(page):
            if listed.xref not in self._verdicts or not listed.xref:
                self._verdicts[listed.xref] = _judge_font(page.parent, listed)
            verdicts.add(self._verdicts[listed.xref])
        return verdicts


def _glyphs_in(spans: list[dict[str, Any]], verdict: Verdict) -> list[tuple[Claim, Box]]:
    """Those that the page shows in the verdict's font, whose name PyMuPDF shortens."""
    return [
        (Claim(glyph, chr(code)), box)
        for span in spans
        if span["font"] in verdict.font_name and (span["type"] == _UNPAINTED) == verdict.is_drawn_as_shapes
        for code, glyph, _, box in span["chars"]
    ]


@contextmanager
def _warnings_discarded() -> Iterator[None]:
    """What MuPDF says of a font that the page lists and never uses must not mark the page as damaged."""
    earlier = pymupdf.TOOLS.mupdf_warnings()
    yield
    pymupdf.TOOLS.reset_mupdf_warnings()
    pymupdf.JM_mupdf_warnings_store.extend(earlier.splitlines())


@_warnings_discarded()
def _judge_font(document: pymupdf.Document, listed: ListedFont) -> Verdict:
    loaded = loaded_font(document, listed)
    if loaded is None:
        return Verdict()
    digest = loaded.digest()
    if digest in _SOUND_FONTS:
        return Verdict()
    verdict = _verdict_on(loaded)
    if digest and verdict == Verdict():
        _SOUND_FONTS.append(digest)
    return verdict


def _verdict_on(loaded: LoadedFont) -> Verdict:
    claims = loaded.claims()
    handle = loaded.font.m_internal
    if loaded.is_type_3 and not all(mupdf.ll_fz_glyph_cacheable(handle, claim.glyph) for claim in claims):
        return Verdict(mupdf.fz_font_name(loaded.font), is_drawn_as_shapes=True)
    claims = [claim for claim in claims if claim.text < FIRST_OTHER_SCRIPT or not _is_unknown_letter(claim.text)]
    unproven = _unproven(loaded, claims)
    if not unproven and not loaded.is_embedded:
        return Verdict()
    # Some subsets number their glyphs in order of use, and then the font's own table agrees only by chance.
    asks_own_table = 0 < len(unproven) < len(claims) / 2
    first_look = sorted({*unproven, *_sample_of(claims)})
    if first_look and _judge_claims(loaded, first_look, asks_own_table).wrong:
        return _judge_claims(loaded, claims, asks_own_table)
    return Verdict()


def _sample_of(claims: list[Claim]) -> list[Claim]:
    """A glyph in its standard place has a third witness, which spares the commonest fonts the drawing."""
    return [claim for claim in claims if claim.text in SAMPLE and claim.glyph != ord(claim.text) - STANDARD_ORDER]


def _is_unknown_letter(text: str) -> bool:
    return text.isalpha() and class_of(text) == OTHER


def _unproven(loaded: LoadedFont, claims: list[Claim]) -> list[Claim]:
    """Those that the font's own table does not bear out. Type 3 has none."""
    if loaded.is_type_3:
        return claims
    handle = loaded.font.m_internal
    return [
        claim
        for claim in claims
        if len(claim.text) > 1 or mupdf.ll_fz_encode_character(handle, ord(claim.text)) != claim.glyph
    ]


def _judge_claims(loaded: LoadedFont, claims: list[Claim], asks_own_table: bool) -> Verdict:
    font = loaded.font
    looks = looks_of(loaded, [claim.glyph for claim in claims])
    is_inked = looks.sum(axis=1) > 0
    claims = list(compress(claims, is_inked.tolist()))
    looks = looks[is_inked]
    if not _is_familiar_lettering(looks):
        return Verdict()
    # Each array has an element for each claim.
    rows = np.arange(len(claims))
    classes = np.array([class_of(claim.text) for claim in claims])
    claimed = looks[rows, classes]
    claimed[[claim.text.isspace() for claim in claims]] = 0
    is_spelling = looks[:, : len(SPELLING)].sum(axis=1) > SURE
    wrong = is_spelling & (claimed < IMPOSSIBLE)
    # Some sign or other looks like nearly any letter, so only these rule them all out.
    wrong |= (classes == OTHER) & (looks[:, _UNMISTAKABLE].max(axis=1) > SURE)
    if asks_own_table:
        own_classes = _own_classes(font)
        own = [own_classes.get(claim.glyph, stated) for claim, stated in zip(claims, classes, strict=True)]
        wrong |= looks[rows, own] > np.maximum(claimed, DOUBTFUL)
    if not wrong.any():
        return Verdict()
    shortened = [Claim(claim.glyph, claim.text[0]) for claim in claims]
    doubtful = wrong | (claimed < DOUBTFUL)
    return Verdict(
        mupdf.fz_font_name(font), frozenset(compress(shortened, wrong)), frozenset(compress(shortened, doubtful))
    )


def _is_familiar_lettering(looks: np.ndarray) -> bool:
    """Not pictograms, bar codes or a flourished script, of which the classifier can be sure and wrong.

    Nor signs alone: TeX's euro is an "e" in a font of its own, and is no reason to give up the figures beside it.
    """
    likeliest = looks.argmax(axis=1)
    without_signs = looks[(likeliest < len(LETTERING)) | (likeliest == OTHER)]
    is_familiar = without_signs[:, : len(LETTERING)].max(axis=1) > FAMILIAR
    return bool(is_familiar.sum() > len(without_signs) / 2)


def _own_classes(font: mupdf.FzFont) -> dict[int, int]:
    """What the font's own table says that its figures and letters are, which tells 0 from O and 1 from l."""
    handle = font.m_internal
    characters = string.digits + string.ascii_letters
    return {mupdf.ll_fz_encode_character(handle, ord(own)): class_of(own) for own in characters}
