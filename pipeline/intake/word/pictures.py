"""Where a Word file's pictures lie and how large they are, in DrawingML and in the older VML."""

import io
import re
from typing import NamedTuple

from lxml import etree
from PIL import Image

from pagemill.pipeline.intake.word.markup import W
from pagemill.pipeline.intake.word.package import NAMESPACE, Element
from pagemill.pipeline.types.outages import raise_if_outage

EMU_IN_POINT = 12_700
DEFAULT_DPI = 200
_POINTS_IN = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "px": 0.75}
_STYLED_LENGTH = re.compile(r"(?<![\w-])(width|height):\s*(\d*\.?\d+)(pt|in|cm|mm|px)")
_FLOATING = re.compile(r"position:\s*absolute")
_GROUPS = ("{*}wgp", "{*}wpc", "{*}group")
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
_INLINE_PICTURE = f"""
<w:drawing xmlns:w="{NAMESPACE}" xmlns:wp="{_DRAWING}/wordprocessingDrawing" xmlns:a="{_DRAWING}/main"
    xmlns:pic="{_DRAWING}/picture">
  <wp:inline>
    <wp:extent/> <wp:docPr id="1" name="Picture"/>
    <a:graphic><a:graphicData uri="{_DRAWING}/picture"><pic:pic>
      <pic:nvPicPr><pic:cNvPr id="1" name="Picture"/><pic:cNvPicPr/></pic:nvPicPr>
      <pic:blipFill><a:blip/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>
      <pic:spPr><a:prstGeom prst="rect"/></pic:spPr>
    </pic:pic></a:graphicData></a:graphic>
  </wp:inline>
</w:drawing>"""
_EMBED = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}embed"


class Size(NamedTuple):
    width: float
    height: float


TEXT_AREA = Size(450, 650)


def stated_size(picture: Element) -> Size | None:
    """In points. A picture in a group is given the size of the group, or none."""
    frame = next(picture.iterancestors(W + "drawing", W + "pict", W + "object"), picture)
    extent = frame.find("*/{*}extent")
    if extent is not None:
        width, height = extent.get("cx", ""), extent.get("cy", "")
        is_valid = width.isdecimal() and height.isdecimal()
        return Size(int(width) / EMU_IN_POINT, int(height) / EMU_IN_POINT) if is_valid else None
    lengths = {side: float(length) * _POINTS_IN[unit] for side, length, unit in _STYLED_LENGTH.findall(_style(picture))}
    return Size(**lengths) if len(lengths) == 2 else None


def pixel_size(bitmap: bytes) -> Size | None:
    try:
        return Size(*Image.open(io.BytesIO(bitmap), formats=["PNG", "JPEG", "GIF", "BMP", "WEBP"]).size)
    except (OSError, Image.DecompressionBombError) as error:
        raise_if_outage(error)
        return None


def show_bitmap(picture: Element, link: str, bitmap: bytes) -> None:
    """dxpdf skips pictures in groups, and VML pictures in a line of text. They are added as plain inline ones."""
    is_grouped = _is_grouped(picture)
    is_inline_vml = etree.QName(picture).localname == "imagedata" and not _FLOATING.search(_style(picture))
    run = next(picture.iterancestors(W + "r"), None)
    if run is None or not (is_grouped or is_inline_vml):
        return
    size = None if is_grouped else stated_size(picture)
    run.append(_inline_picture(link, size or _natural_size(bitmap)))
    picture.attrib.clear()  # so that it cannot show twice


def _is_grouped(picture: Element) -> bool:
    """A text box in a group has ordinary pictures."""
    holder = next(picture.iterancestors(W + "r", *_GROUPS), None)
    return holder is not None and holder.tag != W + "r"


def _style(picture: Element) -> str:
    return picture.getparent().get("style", "")


def _natural_size(bitmap: bytes) -> Size:
    pixels = pixel_size(bitmap) or TEXT_AREA
    scale = min(72 / DEFAULT_DPI, TEXT_AREA.width / pixels.width, TEXT_AREA.height / pixels.height)
    return Size(pixels.width * scale, pixels.height * scale)


def _inline_picture(link: str, size: Size) -> Element:
    drawing = etree.fromstring(_INLINE_PICTURE)
    drawing.find(".//{*}blip").set(_EMBED, link)
    extent = drawing.find(".//{*}extent")
    extent.set("cx", str(round(size.width * EMU_IN_POINT)))
    extent.set("cy", str(round(size.height * EMU_IN_POINT)))
    return drawing
