"""Pages whose text layer tells another story than their ink, each kind in several makes."""

import pymupdf
import pytest

from pagemill.pipeline.types.page import Mark
from tests.documents import SENTENCES, page_with, read, read_file, words, write

INVOICE = ["Dunmere Plant Hire Ltd", "Invoice no. DP-58036", "Date 18 March 2026", "Total due 499.20", *SENTENCES]
OTHER = ["Dunmere Plant Hire Ltd", "Invoice no. DP-53086", "Date 13 March 2025", "Total due 1,433.70", *SENTENCES]
WHITE = (1, 1, 1)


def picture_of(page, **options):
    return page.get_pixmap(dpi=200, **options)


def text_of(page):
    (only,) = read(page)
    assert only.quality == "good"
    return words(only.text)


@pytest.mark.parametrize("make", ["invisible", "transparent", "beneath", "white beneath"])
@pytest.mark.parametrize("part", [(0, 0, 595, 842), (40, 60, 500, 300)])
def test_a_faulty_text_layer_gives_way_to_the_scan(make, part):
    options = {"invisible": {"render_mode": 3}, "transparent": {"fill_opacity": 0}, "white beneath": {"color": WHITE}}
    page = page_with(OTHER, **options.get(make, {}))
    page.insert_image(part, pixmap=picture_of(page_with(INVOICE), clip=part), overlay="beneath" in make)

    assert text_of(page) == " ".join(INVOICE)


@pytest.mark.parametrize("place", [{"top": 20}, {"top": 830}, {"left": 20, "top": 700, "rotate": 90}])
@pytest.mark.parametrize("scan", [(0, 0, 595, 842), (60, 60, 535, 732)])
def test_a_line_added_to_a_scan_is_read_beside_it(place, scan):
    page = pymupdf.open().new_page()
    line = "Eingang 02.03.2026 Nr. 77120"
    page.insert_image(scan, pixmap=picture_of(page_with(INVOICE)))
    write(page, [line], size=8, **place)

    text = text_of(page)
    assert line in text
    assert words(text.replace(line, "")) == " ".join(INVOICE)


@pytest.mark.parametrize("make", ["band", "small", "footer strip", "transparent", "white on dark", "stationery"])
def test_a_letterhead_that_is_a_picture_is_read(make):
    name = "Whitlow Catering Ltd GB867114361"
    sheet = pymupdf.open().new_page()
    parts = {"small": (68, 38, 230, 54), "footer strip": (68, 802, 230, 813), "stationery": sheet.rect}
    part = parts.get(make, (0, 20, 595, 70))
    colour = (0, 0, 0)
    if make == "white on dark":
        colour = WHITE
        sheet.draw_rect(part, fill=(0.1, 0.2, 0.4), color=None)
    size = 9 if make in ("small", "footer strip") else 16
    top = 810 if make == "footer strip" else 50
    write(sheet, [name], top=top, size=size, color=colour)
    page = page_with(INVOICE[1:])
    page.insert_image(part, pixmap=picture_of(sheet, clip=part, alpha=make == "transparent"), overlay=False)

    text = text_of(page)
    assert name in text
    assert words(text.replace(name, "")) == " ".join(INVOICE[1:])


def cover(page, make):
    if make == "picture":
        page.insert_image(page.rect, pixmap=pymupdf.open().new_page().get_pixmap(dpi=10))
    elif make == "polygon":
        page.draw_polyline([(0, 0), (595, 0), (595, 800), (300, 842), (0, 800)], fill=WHITE, color=None)
    elif make == "rounded":
        page.draw_rect((30, 30, 560, 500), fill=WHITE, color=None, radius=0.05)
    elif make == "form":
        sheet = pymupdf.open().new_page()
        sheet.draw_rect(sheet.rect, fill=WHITE, color=None)
        page.show_pdf_page(page.rect, sheet.parent)
    else:
        page.draw_rect(page.rect, fill=(0.98, 0.96, 0.9) if make == "cream" else WHITE, color=None)


@pytest.mark.parametrize("make", ["white", "cream", "picture", "polygon", "rounded", "form"])
@pytest.mark.parametrize("shift", [0, 5, 11])
def test_an_earlier_invoice_under_a_sheet_is_left_out(make, shift):
    page = page_with(OTHER)
    cover(page, make)
    write(page, INVOICE, top=100 + shift)

    assert text_of(page) == " ".join(INVOICE)


def strike(page, box, make):
    middle = box.y0 + 0.55 * box.height
    left, right = (box.x0, middle), (box.x1, middle)
    match make:
        case "line" | "thick line":
            page.draw_line(left, right, color=(1, 0, 0), width=0.6 if make == "line" else 2.5)
        case "long line":
            page.draw_line((box.x0 - 2, middle), (box.x1 + 2, middle))
        case "bar":
            page.draw_rect((box.x0, middle - 0.3, box.x1, middle + 0.3), fill=(0, 0, 0), color=None)
        case "two lines":
            for y in (middle - 1.2, middle + 1.2):
                page.draw_line((box.x0, y), (box.x1, y), width=0.4)
        case "slanted line":
            page.draw_line((box.x0, box.y1 - 3), (box.x1, box.y0 + 3))
        case "line annotation":
            page.add_line_annot(left, right)
        case "ink annotation":
            page.add_ink_annot([[left, (box.x0 + box.width / 2, middle + 1), right]])
        case "annotation":
            page.add_strikeout_annot(box)
        case "annotation with no appearance":
            page.parent.xref_set_key(page.add_strikeout_annot(box).xref, "AP", "null")


STRIKES = ["line", "thick line", "long line", "bar", "two lines", "slanted line"]
STRIKES += ["line annotation", "ink annotation", "annotation", "annotation with no appearance"]


@pytest.mark.parametrize("make", STRIKES)
@pytest.mark.parametrize("old", ["15 May 2026", "30"])
def test_only_the_struck_value_is_marked(make, old):
    page = page_with([f"Due: {old} 29/06/2027 net", *SENTENCES])
    strike(page, page.search_for(old)[0], make)
    (seen,) = read(page)

    struck = seen.words.spans[seen.words.marks & Mark.STRUCK.value > 0]
    assert [seen.text[start:end] for start, end in struck] == old.split()


@pytest.mark.parametrize("gutter", [12, 18, 30])
@pytest.mark.parametrize("font", ["tiro", "helv"])
def test_justified_columns_are_not_read_across(gutter, font):
    page = page_with(["SERVICES AGREEMENT"], left=230, top=70)
    clauses = [f"{number}. {' '.join(SENTENCES[number % 3 :])}" for number in range(1, 7)]
    width = (495 - gutter) / 2
    for left, own in ((50, clauses[:3]), (50 + width + gutter, clauses[3:])):
        box = (left, 90, left + width, 800)
        page.insert_textbox(box, "\n\n".join(own), fontsize=10, fontname=font, align=pymupdf.TEXT_ALIGN_JUSTIFY)

    assert text_of(page) == " ".join(["SERVICES AGREEMENT", *clauses])


@pytest.mark.parametrize(("left", "top"), [(512, 10), (2, 10), (512, 826), (2, 826)])
@pytest.mark.parametrize(("dpi", "suffix"), [(110, "png"), (200, "jpg")])
def test_values_in_a_pictures_corner_are_read(tmp_path, left, top, dpi, suffix):
    page = page_with(INVOICE)
    write(page, ["No. HT-29417", "Date 22/04/2026"], left=left, top=top, size=10, pitch=13)
    path = tmp_path / f"a.{suffix}"
    page.get_pixmap(dpi=dpi).save(path)

    assert "No. HT-29417 Date 22/04/2026" in words(read_file(path)[0].text)
