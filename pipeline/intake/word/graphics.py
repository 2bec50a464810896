"""Charts, SmartArt, embedded objects and vector pictures, which dxpdf leaves out.

Their text is set below the paragraph that holds them. What cannot be read for certain is reported, so that its page
goes to review.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml import etree

from pagemill.pipeline.intake.word import charts, pictures
from pagemill.pipeline.intake.word.markup import W, select, text_run
from pagemill.pipeline.intake.word.metafiles import read_metafile
from pagemill.pipeline.intake.word.package import Element, Package

# In points. A logo is no larger than this, and a rule no thicker.
LOGO_WIDTH = 220
LOGO_AREA = 15_000
RULE_THICKNESS = 5
SMALLEST_FALLBACK = 16  # pixels. Some programs give an SVG an empty PNG as its fallback.
_DRAWN_FORMATS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"BM", b"RIFF")  # by dxpdf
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
        previews = [self._picture(preview) for preview in graphic.findall(".//{*}imagedata")]
        return _Reading([row for preview in previews for row in preview.rows], "an embedded object")

    def _picture(self, graphic: Element) -> _Reading:
        link = _link_id(graphic, "embed") or _link_id(graphic, "id")
        content = self._content(link)
        svg = graphic.find(".//{*}svgBlip")
        if svg is not None and not _is_usable_fallback(content):
            content = self._content(_link_id(svg, "embed"))
        if not content:
            return _Reading()  # a link to a file elsewhere
        if content.startswith(_DRAWN_FORMATS):
            pictures.show_bitmap(graphic, link, content)
            return _Reading()

        metafile = read_metafile(content)
        if png := metafile.as_png():
            self._package.relink(self._part, link, f"{self._links[link]}.png", png)
            pictures.show_bitmap(graphic, link, png)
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
    pixels = pictures.pixel_size(content)
    return pixels is not None and max(pixels) >= SMALLEST_FALLBACK


def _has_size_of_decoration(picture: Element) -> bool:
    size = pictures.stated_size(picture)
    if size is None:
        return False
    is_logo = size.width <= LOGO_WIDTH and size.width * size.height <= LOGO_AREA
    return is_logo or min(size) <= RULE_THICKNESS


def _row_paragraph(cells: Sequence[str]) -> Element:
    paragraph = etree.Element(W + "p")
    for cell in cells:
        run = text_run(_NOT_IN_XML.sub(" ", cell) + "  ")  # a tab alone may leave no gap
        etree.SubElement(run, W + "tab")
        paragraph.append(run)
    return paragraph
