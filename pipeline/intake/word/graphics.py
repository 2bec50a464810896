"""Charts, SmartArt, embedded objects and vector pictures, which dxpdf leaves out.

Their text is set below the paragraph that holds them. What cannot be read for certain is reported, so that its page
goes to review.
"""

import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml import etree
from PIL import Image

from pagemill.pipeline.intake.word import charts
from pagemill.pipeline.intake.word.markup import W, select, text_run
from pagemill.pipeline.intake.word.metafiles import read_metafile
from pagemill.pipeline.intake.word.package import Element, Package

# In points. A logo is no larger than this, and a rule no thicker.
LOGO_WIDTH = 220
LOGO_AREA = 15_000
RULE_THICKNESS = 5
SMALLEST_FALLBACK = 16  # pixels. Some programs give an SVG an empty PNG as its fallback.
_DRAWN_FORMATS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"BM", b"RIFF")  # by dxpdf
_POINTS_IN = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "px": 0.75, "emu": 1 / 12_700}
_STYLED_SIZE = re.compile(r"(?<![\w-])(width|height):\s*(\d*\.?\d+)(pt|in|cm|mm|px)")
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


class UnreadGraphic(NamedTuple):
    paragraph: Element
    kind: str


class _Reading(NamedTuple):
    rows: Sequence[Sequence[str]] = ()
    unread_kind: str | None = None


def read_graphics(package: Package, part: str) -> list[UnreadGraphic]:
    """Adds what can be read to the part, and returns the rest."""
    reader = _GraphicsReader(package, part)
    unread = []
    for graphic in reversed(list(_graphics(package.xml(part)))):  # each one's rows go before those of the next
        paragraph = next(graphic.iterancestors(W + "p"), None)
        if paragraph is None:
            continue  # the page's background
        reading = reader.read(graphic)
        for row in reversed(reading.rows):
            if "".join(row).strip():
                paragraph.addnext(_row_paragraph(row))
        if reading.unread_kind:
            unread.append(UnreadGraphic(paragraph, reading.unread_kind))
    _replace_objects_with_previews(package.xml(part))
    return unread


def _replace_objects_with_previews(root: Element) -> None:
    """dxpdf refuses a whole file that has an embedded object."""
    for embedded in list(root.iter(W + "object")):
        embedded.tag = W + "pict"
        embedded.attrib.clear()
        embedded[:] = embedded.findall("{urn:schemas-microsoft-com:vml}shape")


def _graphics(root: Element) -> Iterator[Element]:
    """Not the copies for older programs, nor an embedded object's preview, which is read with the object."""
    for element in root.iter("{*}chart", "{*}relIds", "{*}blip", "{*}imagedata", W + "object", "{*}OLEObject"):
        if next(element.iterancestors("{*}Fallback", W + "object"), None) is None:
            yield element


class _GraphicsReader:
    def __init__(self, package: Package, part: str) -> None:
        self._package = package
        self._part = part
        self._links = package.linked(part, "chart", "diagramData", "image")

    def read(self, graphic: Element) -> _Reading:
        match etree.QName(graphic).localname:
            case "chart":
                return self._chart(graphic)
            case "relIds":
                return self._smart_art(graphic)
            case "object" | "OLEObject":
                return self._embedded_object(graphic)
            case _:
                return self._picture(graphic)

    def _chart(self, graphic: Element) -> _Reading:
        part = self._links.get(_link_id(graphic, "id"))
        if part is None:
            return _Reading(unread_kind="a chart")
        chart = self._package.xml(part)
        if not charts.has_plain_data(chart):
            return _Reading(charts.paragraph_rows(chart), "a chart")
        return _Reading(charts.paragraph_rows(chart) + charts.data_rows(chart))

    def _smart_art(self, graphic: Element) -> _Reading:
        part = self._links.get(_link_id(graphic, "dm"))
        if part is None:
            return _Reading(unread_kind="a SmartArt diagram")
        return _Reading(charts.paragraph_rows(self._package.xml(part)))

    def _embedded_object(self, graphic: Element) -> _Reading:
        """Word shows a picture of the object, which may be an icon or only a part of it."""
        previews = [self._picture(preview) for preview in graphic.iter("{*}imagedata")]
        return _Reading([row for preview in previews for row in preview.rows], "an embedded object")

    def _picture(self, graphic: Element) -> _Reading:
        link = _link_id(graphic, "embed") or _link_id(graphic, "id")
        content = self._content(link)
        svg = graphic.find(".//{*}svgBlip")
        if svg is not None and not _is_usable_fallback(content):
            content = self._content(_link_id(svg, "embed"))
        if not content or content.startswith(_DRAWN_FORMATS):
            return _Reading()

        metafile = read_metafile(content)
        if png := metafile.as_png():
            self._package.relink(self._part, link, f"{self._links[link]}.png", png)
            return _Reading()
        # Text records are pieces with no reliable order, so a picture with figures in it is never taken as read.
        rows = metafile.rows()
        has_figures = any(re.search(r"\d", cell) for row in rows for cell in row)
        may_hide_text = metafile.may_hide_text or b"<text" in content
        is_decoration = _has_size_of_decoration(graphic) and not has_figures and not may_hide_text
        return _Reading(rows, None if is_decoration else "a vector picture")

    def _content(self, link: str) -> bytes:
        return self._package.content(self._links[link]) if link in self._links else b""


def _link_id(element: Element, attribute: str) -> str:
    """The namespace of links differs between strict and transitional files."""
    found = select(element, f"@*[local-name()='{attribute}' and namespace-uri()]")
    return str(found[0]) if found else ""


def _is_usable_fallback(content: bytes) -> bool:
    try:
        return max(Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]).size) >= SMALLEST_FALLBACK
    except (OSError, Image.DecompressionBombError):
        return False


def _has_size_of_decoration(picture: Element) -> bool:
    size = _size(picture)
    if size.keys() != {"width", "height"}:
        return False
    is_logo = size["width"] <= LOGO_WIDTH and size["width"] * size["height"] <= LOGO_AREA
    return is_logo or min(size.values()) <= RULE_THICKNESS


def _size(picture: Element) -> dict[str, float]:
    """Its `width` and `height` in points, where the file states them."""
    frame = next(picture.iterancestors(W + "drawing", W + "pict", W + "object"), picture)
    extent = frame.find("*/{*}extent")
    if extent is None:
        stated = _STYLED_SIZE.findall(picture.getparent().get("style", ""))
    else:
        stated = [("width", extent.get("cx", ""), "emu"), ("height", extent.get("cy", ""), "emu")]
    return {side: float(length) * _POINTS_IN[unit] for side, length, unit in stated if _is_number(length)}


def _is_number(text: str) -> bool:
    return text.replace(".", "", 1).isdecimal()


def _row_paragraph(cells: Sequence[str]) -> Element:
    paragraph = etree.Element(W + "p")
    for cell in cells:
        run = text_run(_NOT_IN_XML.sub(" ", cell) + "  ")  # a tab alone may leave no gap
        etree.SubElement(run, W + "tab")
        paragraph.append(run)
    return paragraph
