"""A Word file's charts, SmartArt, embedded objects and vector pictures are read, or hold its record."""

import io
import struct
from pathlib import Path

import pymupdf
import pytest
from PIL import Image

from pagemill.pipeline.intake.word import fonts
from pagemill.pipeline.intake.word.conversion import word_as_pdf
from pagemill.pipeline.types.document import Document, ReadDocument
from tests import word_files as word
from tests.documents import PREAMBLE, read_file, record_of, words
from tests.word_files import CHANGE, DRAWING, PAGE_BREAK, paragraph

ELLIPSE = struct.pack("<2I4i", 42, 24, 0, 0, 90, 30)
SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><text>Total 99.00</text></svg>'


def emf(*records):
    header = struct.pack("<2I32x4s44x", 1, 88, b" EMF")
    return header + b"".join(records) + struct.pack("<2I12x", 14, 20)


def emf_text(x, y, text, options=0):
    letters = text.encode("utf-16-le") + b"\0\0" * (len(text) % 2)
    return struct.pack("<2I28x2i3I20x", 84, 76 + len(letters), x, y, len(text), 76, options) + letters


def emf_bitmap(png):
    Image.open(io.BytesIO(png)).save(file := io.BytesIO(), "DIB")
    bitmap = file.getvalue()
    return struct.pack("<2I40x4I16x", 81, 80 + len(bitmap), 80, 40, 120, len(bitmap) - 40) + bitmap


def wmf(text):
    letters = text.encode("cp1252") + b"\0" * (len(text) % 2)
    record = struct.pack("<IH2h2H", 7 + len(letters) // 2, 0x0A32, 10, 10, len(text), 0) + letters
    return struct.pack("<2H14x", 1, 9) + record + struct.pack("<IH", 3, 0)


def printed(text):
    page = pymupdf.open().new_page(width=400, height=50)
    page.insert_text((10, 30), text, fontsize=18)
    return page.get_pixmap(dpi=200).tobytes()


def drawing(kind, content):
    return (
        '<w:r><w:drawing><wp:inline><wp:extent cx="5000000" cy="1000000"/><wp:docPr id="1" name="Graphic"/><a:graphic>'
        f'<a:graphicData uri="{DRAWING}/{kind}" xmlns:g="{DRAWING}/{kind}">{content}</a:graphicData>'
        "</a:graphic></wp:inline></w:drawing></w:r>"
    )


def chart_part(number_format):
    return (
        f'<chartSpace xmlns="{DRAWING}/chart" xmlns:a="{DRAWING}/main"><chart>'
        "<title><tx><rich><a:p><a:r><a:t>Fees</a:t></a:r></a:p></rich></tx></title><plotArea><barChart><ser>"
        '<tx><strRef><strCache><pt idx="0"><v>Hosting</v></pt></strCache></strRef></tx>'
        '<cat><strRef><strCache><pt idx="0"><v>May</v></pt><pt idx="1"><v>June</v></pt></strCache></strRef></cat>'
        f'<val><numRef><numCache><formatCode>{number_format}</formatCode><pt idx="1"><v>4.4000000000000004</v></pt>'
        "</numCache></numRef></val></ser></barChart></plotArea></chart></chartSpace>"
    )


CHART = drawing("chart", '<g:chart r:id="chart.xml"/>')
EXCEL_TABLE = (
    '<w:r><w:object><v:shape style="width:90pt;height:30pt"><v:imagedata r:id="table.emf"/></v:shape>'
    '<o:OLEObject xmlns:o="urn:schemas-microsoft-com:office:office" ProgID="Excel.Sheet.12"/></w:object></w:r>'
)
EXCEL_PREVIEW = ("table.emf", "image", emf(emf_text(80, 5, "1.200,00 €"), emf_text(0, 5, "Gebühr")))


@pytest.fixture
def pages(tmp_path):
    """Of the PDF that the store would keep, which is all that the workers see."""

    def read(*blocks, **options):
        rendition = tmp_path / "a.pdf"
        rendition.write_bytes(word_as_pdf(word.word_file(tmp_path / "a.docx", "".join(blocks), **options)))
        return read_file(rendition)

    return read


@pytest.fixture
def page_with_picture(pages):
    def read(name, content, width=400, height=50):
        picture = word.picture(width, height, f'r:embed="{name}"')
        (page,) = pages(paragraph("Invoice"), paragraph(picture), files=[(name, "image", content)])
        return page

    return read


def test_smart_art_is_read_in_its_place(pages):
    points = "".join(f"<pt><t><a:p><a:r><a:t>{text}</a:t></a:r></a:p></t></pt>" for text in ["Commande", "Livraison"])
    data = f'<dataModel xmlns="{DRAWING}/diagram" xmlns:a="{DRAWING}/main"><ptLst>{points}</ptLst></dataModel>'
    diagram = drawing("diagram", '<g:relIds r:dm="data.xml"/>')
    (page,) = pages(paragraph("Avant", diagram), paragraph("Après"), files=[("data.xml", "diagramData", data)])

    assert (words(page.text), page.quality) == ("Avant Commande Livraison Après", "good")


@pytest.mark.parametrize("number_format", ["General", '#,##0.00\\ "€"'])
def test_a_charts_title_and_data_are_read(pages, number_format):
    (page,) = pages(paragraph(CHART), files=[("chart.xml", "chart", chart_part(number_format))])

    assert (words(page.text), page.quality) == ("Fees Hosting May June 4.4", "good")


@pytest.mark.parametrize("number_format", ["0%", "dd.mm.yyyy"])
def test_a_chart_that_shows_its_numbers_as_something_else_is_poor(pages, number_format):
    (page,) = pages(paragraph(CHART), files=[("chart.xml", "chart", chart_part(number_format))])

    assert (words(page.text), page.quality) == ("Fees", "poor")
    assert "a chart" in page.detail


def test_an_embedded_table_is_read_from_its_preview_and_holds_the_record(pages):
    preamble = map(paragraph, PREAMBLE.strip().split("\n\n"))
    read = pages(*preamble, PAGE_BREAK, paragraph("Fees"), paragraph(EXCEL_TABLE), files=[EXCEL_PREVIEW])
    record = record_of(ReadDocument(Document("a", "a.docx", "", "docx", 2), read))

    assert [page.quality for page in read] == ["good", "poor"]
    assert words(read[1].text) == "Fees Gebühr 1.200,00 €"
    assert record.status == "needs_review"
    assert any(issue.code == "page_poor" and "an embedded object" in issue.message for issue in record.issues)


def test_an_object_whose_preview_is_a_bitmap_is_read_by_ocr_and_is_poor(pages):
    wide = EXCEL_TABLE.replace("width:90pt;height:30pt", "width:400pt;height:50pt")
    preview = ("table.emf", "image", emf(emf_bitmap(printed("Total 99.00"))))
    (page,) = pages(paragraph("Fees"), paragraph(wide), files=[preview])

    assert (words(page.text), page.quality) == ("Fees Total 99.00", "poor")


def test_a_newer_kind_of_chart_is_poor(pages):
    graphic = CHART.removeprefix("<w:r>").removesuffix("</w:r>")
    choice = graphic.replace(f"{DRAWING}/chart", "http://schemas.microsoft.com/office/drawing/2014/chartex")
    both = f'<mc:Choice Requires="cx1">{choice}</mc:Choice><mc:Fallback/>'
    (page,) = pages(paragraph("Fees", f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"))

    assert (words(page.text), page.quality) == ("Fees", "poor")


def test_an_unread_graphic_in_a_header_makes_every_page_poor(pages):
    read = pages(paragraph("One"), PAGE_BREAK, paragraph("Two"), header=paragraph(CHART))

    assert [page.quality for page in read] == ["poor", "poor"]


def test_a_page_with_only_an_unread_graphic_is_not_blank(pages):
    (page,) = pages(paragraph(CHART))

    assert (page.status, page.quality) == ("read", "poor")


def test_a_deleted_object_holds_nothing(pages):
    (page,) = pages(paragraph("Fees", f"<w:del {CHANGE}>{EXCEL_TABLE}</w:del>"), files=[EXCEL_PREVIEW])

    assert (words(page.text), page.quality) == ("Fees", "good")


@pytest.mark.parametrize(
    ("name", "content", "width", "text"),
    [
        ("a.emf", emf(ELLIPSE), 400, "Invoice"),
        ("a.emf", emf(emf_text(0, 0, "Total 99.00")), 100, "Invoice Total 99.00"),
        ("a.emf", emf(emf_text(0, 0, "glyphs", options=0x10)), 100, "Invoice"),
        ("a.emf", emf(emf_text(0, 0, "Cut"))[:110], 100, "Invoice"),
        ("a.wmf", wmf("Total 99.00"), 100, "Invoice Total 99.00"),
        ("a.svg", SVG, 100, "Invoice"),
    ],
    ids=["large", "figures", "glyph indexes", "cut short", "wmf", "svg"],
)
def test_a_vector_picture_that_may_hold_a_value_is_poor(page_with_picture, name, content, width, text):
    page = page_with_picture(name, content, width)

    assert (words(page.text), page.quality) == (text, "poor")
    assert "a vector picture" in page.detail


@pytest.mark.parametrize(("width", "height"), [(120, 50), (450, 2)])
def test_a_small_logo_or_a_rule_holds_nothing(page_with_picture, width, height):
    assert page_with_picture("a.emf", emf(ELLIPSE), width, height).quality == "good"


def test_the_name_in_a_small_logo_is_read(page_with_picture):
    page = page_with_picture("a.wmf", wmf("Whitlow"), width=120)

    assert (words(page.text), page.quality) == ("Invoice Whitlow", "good")


def test_a_bitmap_in_a_metafile_is_read_by_ocr(page_with_picture):
    page = page_with_picture("a.emf", emf(emf_bitmap(printed("Whitlow Catering Ltd"))))

    assert (words(page.text), page.quality) == ("Invoice Whitlow Catering Ltd", "good")


def grouped(picture):
    group = "http://schemas.microsoft.com/office/word/2010/wordprocessingGroup"
    opened = picture.replace(f'{DRAWING}/picture">', f'{group}"><g:wgp xmlns:g="{group}"><g:cNvGrpSpPr/><g:grpSpPr/>')
    return opened.replace("</a:graphicData>", "</g:wgp></a:graphicData>")


def old_picture(position):
    shape = f'<v:shape style="{position}width:400pt;height:50pt"><v:imagedata r:id="image"/></v:shape>'
    return f"<w:r><w:pict>{shape}</w:pict></w:r>"


@pytest.mark.parametrize(
    "picture",
    [grouped(word.picture(400, 50)), old_picture(""), old_picture("position:absolute;margin-left:0;margin-top:0;")],
    ids=["in a group", "inline VML", "floating VML"],
)
def test_a_bitmap_is_read_once_however_it_is_placed(pages, picture):
    (page,) = pages(paragraph("Invoice"), paragraph(picture), image=printed("Total 99.00"))

    assert (words(page.text), page.quality) == ("Invoice Total 99.00", "good")


@pytest.mark.parametrize("has_fallback", [True, False])
def test_an_svg_is_read_from_its_fallback_unless_that_is_empty(pages, has_fallback):
    Image.new("RGB", (1, 1), "white").save(empty := io.BytesIO(), "PNG")
    extension = (
        '<a:extLst><a:ext uri="{96DAC541-7B7A-43D3-8B79-37D633B846F1}"><s:svgBlip r:embed="a.svg"'
        ' xmlns:s="http://schemas.microsoft.com/office/drawing/2016/SVG/main"/></a:ext></a:extLst>'
    )
    picture = word.picture(400, 50).replace('r:embed="image"/>', f'r:embed="image">{extension}</a:blip>')
    fallback = printed("Total 99.00") if has_fallback else empty.getvalue()
    (page,) = pages(paragraph("Invoice"), paragraph(picture), image=fallback, files=[("a.svg", "image", SVG)])

    assert (words(page.text), page.quality) == (
        ("Invoice Total 99.00", "good") if has_fallback else ("Invoice", "poor")
    )


def test_laying_out_leaves_no_file_in_the_package(pages, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    marker = Path(fonts.__file__).with_name(".uuid")
    marker.unlink(missing_ok=True)

    assert words(pages(paragraph("Invoice"))[0].text) == "Invoice"
    assert not marker.exists()
