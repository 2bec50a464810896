"""Tables in the styles that reports use, and what only looks like one."""

import io
import re

import pymupdf
import pytest

from examples.make import pdf_of, scan_of, scanned
from pagemill.pipeline.export.markdown import markdown
from pagemill.pipeline.export.rows import page_row
from pagemill.pipeline.store.page_files import PageKey, decode, encode
from pagemill.pipeline.types.document import Document
from tests.documents import SENTENCES, read, words, write
from tests.tables import ABOVE, BESIDE, STYLES, draw_table, expected

PROSE = " ".join(SENTENCES)
FIGURES = [
    ["Region", "Exports", BESIDE, "Imports", BESIDE, BESIDE],
    [ABOVE, "Tonnes", "Value in\nthousands", "Tonnes", "Share", "Value in\nthousands"],
    ["North", "1,204", "88.10", "310", "12.5", "41.00"],
    ["Coast and the\nouter islands", "96", "7.25", "", "3.0", "2.75"],
    ["Highlands", "12,880", "940.00", "4,115", "60.1", "377.20"],
    ["South", "733", "51.90", "1,020", "24.4", "98.65"],
]
FIGURE_WIDTHS = [110, 65, 75, 65, 55, 75]
WORDING = [
    ["Service", "What it covers", "Who pays"],
    [
        "Cleaning",
        "All floors and windows are cleaned\nonce a week, and the yard is swept\nafter each delivery",
        "Tenant",
    ],
    [
        "Lifts and\nmoving stairs",
        "Inspection twice a year by a firm\nthat the insurer has approved",
        "Landlord, up to\nthe agreed limit",
    ],
    ["Heating", "Fuel and repairs", "Both"],
    ["Security", "A guard at the gate from dusk until\nthe first shift arrives", "Tenant"],
]
WORDING_WIDTHS = [100, 200, 110]
GROUPED = [
    ["Site", "Product", "Units"],
    ["Leeds", "Bolts", "200"],
    [ABOVE, "Wire", "35"],
    [ABOVE, "Crates", "14"],
    ["Ghent", "Labels", "60"],
    [ABOVE, "Tape", "18"],
    ["All sites together", BESIDE, "327"],
]


def through_parquet(pages):
    keyed = {PageKey("file", page.number): page for page in pages}
    return decode(io.BytesIO(encode(keyed)), keyed.keys(), reader=None, text_only=False).values()


def new_page():
    return pymupdf.open().new_page()


def tables_on(document):
    (page,) = read(document)
    return [(page.cells(block), list(block.spans)) for block in page.blocks if block.kind == "table"]


def report(rows, widths, style, **options):
    """A page with the table between a caption and a note, and prose above and below."""
    page = new_page()
    page.insert_textbox((60, 60, 520, 100), PROSE, fontsize=9)
    write(page, ["Table 4.      Trade by region"], left=60, top=114, size=9)
    bottom = draw_table(page, rows, widths, style, **options)
    write(page, ["Source:      Customs returns"], left=60, top=bottom + 10, size=8)
    page.insert_textbox((60, bottom + 25, 520, bottom + 80), PROSE, fontsize=9)
    return page


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("style", STYLES)
def test_headings_span_their_columns_and_wrapped_cells_stay_whole(style, centred):
    assert tables_on(report(FIGURES, FIGURE_WIDTHS, style, header_rows=2, centred=centred)) == [expected(FIGURES)]


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("style", STYLES)
def test_a_table_of_sentences_keeps_its_rows(style, centred):
    assert tables_on(report(WORDING, WORDING_WIDTHS, style, centred=centred)) == [expected(WORDING)]


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("style", ["grid", "stroked cells", "shaded cells"])
def test_a_ruled_cell_spans_the_rows_and_columns_of_its_box(style, centred):
    assert tables_on(report(GROUPED, [70, 90, 60], style, centred=centred)) == [expected(GROUPED)]


@pytest.mark.parametrize("style", ["grid", "three rules", "column rules"])
@pytest.mark.parametrize(
    ("rows", "widths", "header_rows"),
    [(FIGURES, FIGURE_WIDTHS, 2), (WORDING, WORDING_WIDTHS, 1)],
    ids=["figures", "wording"],
)
def test_a_scanned_table_is_read_by_its_rules(style, rows, widths, header_rows):
    page = report(rows, widths, style, header_rows=header_rows)

    assert tables_on(scanned(page.parent)) == [expected(rows)]


def test_rules_part_cells_that_stand_as_close_as_words_on_a_scan():
    rows = [
        ["Pos", "Item", "Unit"],
        ["101", "Steel bolts", "box"],
        ["102", "Copper wire", "reel"],
        ["103", "Tape", "roll"],
    ]
    page = new_page()
    write(page, SENTENCES, top=300, size=9)
    draw_table(page, rows, [25, 57, 27], "grid")

    assert tables_on(scanned(page.parent)) == [expected(rows)]


def test_a_table_stands_between_its_caption_and_its_note():
    (page,) = read(report(FIGURES, FIGURE_WIDTHS, "grid", header_rows=2))

    openings = [page.text[block.start : block.start + 6] for block in page.blocks]
    assert openings == ["The Su", "Table ", "Region", "Source", "The Su"]
    assert page.blocks[2].header_rows == 2


@pytest.mark.parametrize("style", ["grid", "three rules", "bare"])
@pytest.mark.parametrize("table_is_first", [False, True])
def test_prose_beside_a_table_is_no_column_of_it(style, table_is_first):
    rows = [["Product", "Units"], ["Bolts", "200"], ["Wire", "35"], ["Crates", "14"], ["Labels", "60"], ["Tape", "18"]]
    page = new_page()
    table_left, prose_left = (60, 240) if table_is_first else (380, 60)
    page.insert_textbox((prose_left, 120, prose_left + 240, 400), f"{PROSE} {PROSE} {PROSE}", fontsize=9)
    draw_table(page, rows, [90, 60], style, left=table_left)
    parts = [f"{PROSE} {PROSE} {PROSE}", " ".join(cell for row in rows for cell in row)]

    assert tables_on(page) == [expected(rows)]
    assert words(read(page)[0].text) == " ".join(reversed(parts) if table_is_first else parts)


@pytest.mark.parametrize("style", ["grid", "three rules"])
def test_tables_of_one_width_stay_apart(style):
    page = new_page()
    bottom = draw_table(page, WORDING, WORDING_WIDTHS, style)
    write(page, ["Services in the second year"], left=60, top=bottom + 28, size=9)
    draw_table(page, WORDING[:3], WORDING_WIDTHS, style, top=bottom + 36)

    assert tables_on(page) == [expected(WORDING), expected(WORDING[:3])]


def test_ruled_tables_side_by_side_are_read_from_the_left():
    rows = [[row[1], row[2]] for row in GROUPED[:6]]
    page = new_page()
    draw_table(page, rows[:4], [80, 50], "grid")
    draw_table(page, rows, [80, 50], "grid", left=210)

    assert tables_on(page) == [expected(rows[:4]), expected(rows)]


def test_a_typed_table_is_parted_at_its_leaders_and_between_wide_figures():
    lines = [
        "Depot               Jan   Feb   Mar",
        "-----------------------------------",
        "Leeds ..........    800   880   960",
        "Ghent .......... 11,360 1,440 1,520",
        "Porto ..........    160   176   192",
        "Turin ..........     80    88    96",
    ]
    page = new_page()
    write(page, lines, size=10, pitch=12, fontname="cour")
    ((rows, _),) = tables_on(page)

    assert rows[0] == ["Depot", "Jan", "Feb", "Mar"]
    assert rows[3] == ["Ghent ..........", "11,360", "1,440", "1,520"]


def test_a_long_section_label_does_not_end_a_table():
    page = new_page()
    upper = [["Item", "Units"], ["Bolts", "200"], ["Wire", "35"]]
    bottom = draw_table(page, upper, [60, 50], "bare")
    write(page, ["Goods held for other firms"], left=64, top=bottom + 13, size=9, fontname="hebo")
    draw_table(page, [["Tape", "18"], ["Labels", "60"]], [60, 50], "bare", top=bottom + 19, header_rows=0)

    rows = [*upper, ["Goods held for other firms", BESIDE], ["Tape", "18"], ["Labels", "60"]]
    assert tables_on(page) == [expected(rows)]


@pytest.mark.parametrize("as_picture", [False, True])
def test_a_chart_is_no_table(as_picture):
    page = new_page()
    for left in (80, 330):
        write(page, ["100", "80", "60", "40", "20", "0"], left=left - 22, top=203, size=8, pitch=24)
        for step in range(6):
            page.draw_line((left, 200 + 24 * step), (left + 190, 200 + 24 * step), width=0.4)
        for number, value in enumerate([35, 78, 52, 80]):
            x = left + 12 + 45 * number
            page.draw_rect((x, 320 - 1.2 * value, x + 24, 320), color=None, fill=0.5)
            write(page, [f"{value}.0"], left=x + 4, top=316 - 1.2 * value, size=8)
            write(page, ["Year", str(2019 + number)], left=x + 2, top=334, size=8, pitch=10)
    if as_picture:
        picture = page.get_pixmap(dpi=200, clip=(40, 180, 560, 360))
        page = new_page()
        page.insert_image((40, 180, 560, 360), pixmap=picture)
    write(page, SENTENCES, top=420)

    assert tables_on(page) == []


def test_a_chart_whose_legend_and_curves_run_into_its_axis_is_no_table():
    page = new_page()
    write(page, ["60", "50 Exports", "40 Imports", "30", "20 x", "10 o", "0"], left=60, top=200, size=8, pitch=16)
    write(page, ["90", "80", "70 x", "60 o", "50 x", "40 o", "30"], left=300, top=200, size=8, pitch=16)
    write(page, ["Wages", "Prices", "Rents"], left=420, top=200, size=8, pitch=16)
    for left in (120, 170, 220):
        page.draw_circle((left, 270), 5, color=None, fill=0.5)

    assert tables_on(page) == []


@pytest.mark.parametrize("font", ["helv", "cour"])
def test_justified_prose_is_no_table(font):
    lines = [
        "notwithstanding any representations",
        "concerning the confidentiality",
        "obligations of subcontractors",
        "hereinafter so acknowledged",
        "irrevocably and unconditionally",
        "guaranteed by representatives",
        "throughout all jurisdictions",
    ]
    page = new_page()
    for number, line in enumerate(lines):
        lengths = [pymupdf.get_text_length(word, font, 10) for word in line.split()]
        space = (230 - sum(lengths)) / 2
        for index, word in enumerate(line.split()):
            write(
                page,
                [word],
                left=72 + sum(lengths[:index]) + space * index,
                top=100 + 12 * number,
                size=10,
                fontname=font,
            )

    assert tables_on(page) == []
    assert words(read(page)[0].text) == " ".join(lines)


def test_a_list_with_hanging_numbers_is_no_table():
    page = new_page()
    write(page, ["ii.", "iii.", "iv.", "7"], left=50)
    write(page, SENTENCES, left=95)

    assert tables_on(page) == []


@pytest.mark.parametrize("address_top", [86, 100, 114])
@pytest.mark.parametrize(
    ("address", "labels"),
    [
        (["Alder Packaging Ltd", "4 Mill Lane", "Leeds", "LS1 4AP"], ["Invoice no.", "Date", "Account", "Order"]),
        (["Lindner GmbH", "Einkauf", "Hafenweg 2", "20457 Hamburg"], ["Rechnung:", "Datum:", "Kunde:", "Auftrag:"]),
        (["Valmont SARL", "Achats", "3 rue Haute", "69002 LYON"], ["Facture", "Date", "Client", "Commande"]),
        (["Sierra S.L.", "Compras", "Calle Mayor 8", "28013 Madrid"], ["Factura", "Fecha", "Cliente", "Pedido"]),
    ],
)
def test_an_address_is_read_apart_from_the_references_beside_it(address, labels, address_top):
    values = ["R-2041", "03.03.2025", "88120", "4471"]
    page = new_page()
    write(page, address, top=address_top, pitch=14)
    write(page, labels, left=340, pitch=14)
    write(page, values, left=440, pitch=14)
    draw_table(page, WORDING, WORDING_WIDTHS, "bare", left=68, top=175)
    (result,) = read(page)

    assert result.text.startswith("\n".join(address))
    assert tables_on(page)[0][0] == [list(pair) for pair in zip(labels, values, strict=True)]


@pytest.mark.parametrize("skew", [None, 93, 264])
def test_sections_in_two_columns_keep_their_order_past_a_space_in_both(skew):
    page = pymupdf.open().new_page(width=595, height=595)
    for number, name in enumerate("ABCDEF"):
        left, top = 60 + 245 * (number // 3), 90 + 150 * (number % 3)
        write(page, [f"{number + 1}. Section {name}"], left=left, top=top, size=10, fontname="hebo")
        page.insert_textbox((left, top + 6, left + 225, top + 120), PROSE, fontsize=9)
    (result,) = read(pdf_of([scan_of(page, skew=skew)]) if skew else page)

    assert re.findall(r"Section (\w)", result.text) == list("ABCDEF")


def test_spans_are_stored_and_exported():
    (page,) = through_parquet(read(report(FIGURES, FIGURE_WIDTHS, "grid", header_rows=2)))
    (table,) = page_row(Document("report.pdf", "report.pdf", "", "pdf", 1), page)["tables"]

    assert (table["rows"], table["header_rows"]) == (expected(FIGURES)[0], 2)
    assert table["spans"][:2] == [
        {"row": 0, "column": 0, "rows": 2, "columns": 1},
        {"row": 0, "column": 1, "rows": 1, "columns": 2},
    ]


def test_markdown_names_each_column_by_all_the_headings_above_it():
    text = markdown(read(report(FIGURES, FIGURE_WIDTHS, "grid", header_rows=2)))

    assert "| Region | Exports: Tonnes | Exports: Value in thousands | Imports: Tonnes | Imports: Share |" in text
    assert "| --- |\n| North | 1,204 |" in text


def test_markdown_repeats_a_label_in_the_rows_that_it_spans_but_never_a_figure():
    rows = [["Site", "Product", "Price"], ["Leeds", "Bolts", "9.50"], [ABOVE, "Wire", ABOVE], ["Ghent", "Tape", "2.00"]]

    assert "| Leeds | Bolts | 9.50 |\n| Leeds | Wire |  |" in markdown(read(report(rows, [70, 90, 60], "grid")))


def test_figures_at_the_ends_of_bars_are_no_column():
    page = new_page()
    for number, (name, value) in enumerate([("Leeds", 82), ("Ghent", 64), ("Porto", 47), ("Turin", 21), ("Lille", 9)]):
        y = 120 + 18 * number
        write(page, [name], top=y, size=9)
        page.draw_rect((120, y - 9, 120 + 3 * value, y + 2), color=None, fill=0.4)
        write(page, [f"{value}%"], left=125 + 3 * value, top=y, size=9)

    assert tables_on(page) == []


@pytest.mark.parametrize("style", ["grid", "three rules", "bare"])
def test_the_first_column_needs_no_heading(style):
    rows = [["", *WORDING[0][1:]], *WORDING[1:]]
    (page,) = read(report(rows, WORDING_WIDTHS, style))

    assert [(page.cells(block), block.header_rows) for block in page.blocks if block.kind == "table"] == [
        (expected(rows)[0], 1)
    ]


def test_a_label_that_fills_its_line_goes_on_beside_its_figures():
    page = new_page()
    labels = ["Origin", "Europe", "Northern Ports and Inland", "Waterways", "Railways", "Table 4 legs"]
    write(page, labels, pitch=11, size=9)
    write(page, ["Tonnes", "", "", "120", "75", "14"], left=250, pitch=11, size=9)

    rows = [["Europe", ""], ["Northern Ports and Inland Waterways", "120"], ["Railways", "75"], ["Table 4 legs", "14"]]
    assert tables_on(page) == [([["Origin", "Tonnes"], *rows], [])]


def test_a_highlight_parts_no_column():
    page = new_page()
    page.draw_rect((200, 143, 240, 153), color=None, fill=(1, 1, 0))
    draw_table(page, WORDING, WORDING_WIDTHS, "three rules")

    assert tables_on(page) == [expected(WORDING)]


def test_a_ruled_table_in_one_of_two_columns_is_read_in_that_column():
    rows = [["Product", "Units"], ["Bolts", "200"], ["Wire", "35"]]
    page = new_page()
    page.insert_textbox((60, 100, 280, 500), f"Left. {PROSE} {PROSE} {PROSE}", fontsize=9)
    bottom = draw_table(page, rows, [140, 80], "three rules", left=310, top=100)
    page.insert_textbox((310, bottom + 15, 530, 500), f"Right. {PROSE} {PROSE}", fontsize=9)
    (result,) = read(page)

    assert [result.text[block.start : block.start + 4] for block in result.blocks] == ["Left", "Prod", "Righ"]


def test_columns_half_a_line_out_of_step_are_read_one_after_another():
    page = new_page()
    for name, left, top in [("Left", 60, 100), ("Right", 310, 106)]:
        page.insert_textbox((left, top, left + 220, 500), f"{name}. {PROSE} {PROSE}", fontsize=9)

    assert words(read(page)[0].text) == f"Left. {PROSE} {PROSE} Right. {PROSE} {PROSE}"


def test_rows_above_a_totals_rule_are_not_taken_for_a_header():
    rows = [["", "Bolts", "36.00"], ["", "Wire", "25.00"], ["Net", "All goods", "61.00"]]
    page = new_page()
    draw_table(page, rows, [60, 90, 60], "three rules", header_rows=2)

    assert tables_on(page) == [expected(rows)]
