"""The text of charts and SmartArt, from their XML parts."""

import re
from collections import defaultdict

from pagemill.pipeline.intake.word.package import Element

MOST_POINTS = 500
# A number format that only groups digits, fixes decimals or adds a currency. Dates and percentages change the value.
_PLAIN_FORMAT = re.compile(r'(General|[#0?.,;()*@ $€£-]|[_\\].|"[^"]*"|\[[^]]*\])*')
_SERIES_COLUMNS = ("cat", "xVal", "val", "yVal", "bubbleSize")


def paragraph_rows(part: Element) -> list[list[str]]:
    """A row for each paragraph: all of a SmartArt diagram's text, and a chart's titles."""
    return [[_paragraph_text(paragraph)] for paragraph in part.iter("{*}p")]


def _paragraph_text(paragraph: Element) -> str:
    return "".join(piece.text or " " for piece in paragraph.iter("{*}t", "{*}br"))


def has_plain_data(chart: Element) -> bool:
    """Whether `data_rows` can give the chart's data as the chart shows it."""
    points = chart.findall(".//{*}pt")
    formats = [code.text or "" for code in chart.iter("{*}formatCode")]
    has_drawing = chart.find("{*}userShapes") is not None
    return 0 < len(points) <= MOST_POINTS and all(map(_PLAIN_FORMAT.fullmatch, formats)) and not has_drawing


def data_rows(chart: Element) -> list[list[str]]:
    """Each series' name, and then a row for each point, with its category and its value."""
    rows = [[name.text or ""] for name in chart.iterfind(".//{*}title//{*}v")]
    for series in chart.iter("{*}ser"):
        rows.append([name.text or "" for name in series.iterfind("{*}tx//{*}v")])
        by_index = defaultdict(list)
        for column in _SERIES_COLUMNS:
            for point in series.iterfind(f"{{*}}{column}//{{*}}pt"):
                by_index[point.get("idx")].append(_value(point))
        rows += by_index.values()
    return rows


def _value(point: Element) -> str:
    """Office stores 4.4 as 4.4000000000000004."""
    text = point.findtext("{*}v", "")
    return f"{float(text):.15g}" if re.fullmatch(r"-?\d+\.\d{10,}(E-?\d+)?", text) else text
