"""Word files read as Word shows them with every change accepted."""

import zipfile

import pymupdf
import pytest

from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.errors import UnreadableError
from tests import word_files as word
from tests.documents import PREAMBLE, read_file, record_of, values, words
from tests.word_files import CHANGE, PAGE_BREAK, cell, field, numbered, paragraph, row, run, style, table

STYLES = "".join(
    [
        style("Struck", "character", "<w:strike/>"),
        style("Heir", "character", based_on="Struck"),
        style("Twice", "character", "<w:dstrike/>"),
        style("Hidden", "character", "<w:vanish/>"),
        style("StruckClause", "paragraph", "<w:strike/>"),
        style("HiddenClause", "paragraph", "<w:vanish/>"),
        style("Circle", "paragraph", based_on="Circle"),
        style("Clause", "paragraph", paragraph_properties=numbered(0)),
    ]
)
NUMBERING = word.numbering(("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"))
OLD = "Texas"
VOID = {
    "strike": run(OLD, "<w:strike/>"),
    "double strike": run(OLD, '<w:dstrike w:val="true"/>'),
    "strike by style": run(OLD, '<w:rStyle w:val="Struck"/>'),
    "strike by a parent style": run(OLD, '<w:rStyle w:val="Heir"/>'),
    "double strike by style": run(OLD, '<w:rStyle w:val="Twice"/>'),
    "hidden": run(OLD, "<w:vanish/>"),
    "hidden by style": run(OLD, '<w:rStyle w:val="Hidden"/>'),
    "white": run(f"{OLD} ", '<w:color w:val="FFFFFF"/>'),
    "deleted": f"<w:del {CHANGE}><w:r><w:delText>{OLD}</w:delText></w:r></w:del>",
    "inserted and deleted": f"<w:ins {CHANGE}><w:del {CHANGE}>{run(OLD)}</w:del></w:ins>",
    "moved away": f"<w:moveFrom {CHANGE}>{run(OLD)}</w:moveFrom>",
    "struck in a link": f'<w:hyperlink w:anchor="a">{run(OLD, "<w:strike/>")}</w:hyperlink>',
    "struck in a control": word.control(run(OLD, "<w:strike/>")),
}
DROP_DOWN = (
    '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="Texas"/>'
    '<w:listEntry w:val="Ohio"/></w:ddList></w:ffData></w:fldChar></w:r>'
    '<w:r><w:instrText>FORMDROPDOWN</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
)
KEPT = {
    "inserted": f"<w:ins {CHANGE}>{run('Ohio')}</w:ins>",
    "moved here": f"<w:moveTo {CHANGE}>{run('Ohio')}</w:moveTo>",
    "strike turned off": run("Ohio", '<w:rStyle w:val="Struck"/><w:strike w:val="0"/>'),
    "struck earlier": run("Ohio", f"<w:rPrChange {CHANGE}><w:rPr><w:strike/></w:rPr></w:rPrChange>"),
    "content control": word.control(run("Ohio")),
    "field": field('DATE \\@ "d MMMM yyyy"', "Ohio"),
    "simple field": f'<w:fldSimple w:instr="TIME">{run("Ohio")}</w:fldSimple>',
    "field in a field": field("IF ", "Ohio").replace(
        "</w:instrText></w:r>", f"</w:instrText></w:r>{field('REF a', OLD)}"
    ),
    "drop-down": DROP_DOWN,
    "soft hyphen": "<w:r><w:t>Oh</w:t><w:softHyphen/><w:t>io</w:t></w:r>",
}


@pytest.fixture
def pages(tmp_path):
    def read(*blocks, **options):
        parts = {"styles": STYLES, "numbering": NUMBERING} | options
        return read_file(word.word_file(tmp_path / "a.docx", "".join(blocks), **parts))

    return read


def text_of(pages):
    return words(" ".join(page.text for page in pages))


@pytest.mark.parametrize("kind", VOID)
def test_struck_hidden_and_deleted_text_is_left_out(pages, kind):
    assert text_of(pages(paragraph("The laws of ", VOID[kind], "Ohio apply."))) == "The laws of Ohio apply."


@pytest.mark.parametrize("kind", KEPT)
def test_text_that_word_shows_stands_in_its_place(pages, kind):
    assert text_of(pages(paragraph("The laws of ", KEPT[kind], " apply."))) == "The laws of Ohio apply."


@pytest.mark.parametrize("name", ["StruckClause", "HiddenClause"])
def test_a_paragraphs_style_can_strike_or_hide_it(pages, name):
    void = paragraph("Texas law applies.", properties=f'<w:pStyle w:val="{name}"/>')
    standing = paragraph("Ohio law applies.", properties='<w:pStyle w:val="Circle"/>')

    assert text_of(pages(void, standing, header=void)) == "Ohio law applies."


def test_the_value_that_replaces_a_struck_one_is_the_records(pages):
    law = paragraph("This Agreement is governed by the laws of the State of ", VOID["strike by style"], "Oregon.")
    read = pages(*map(paragraph, PREAMBLE.strip().split("\n\n")), law)

    record = record_of(ReadDocument(Document("a", "a.docx", "", "docx", 1), read))
    assert values(record)["governing_law"] == "Oregon"


def test_clauses_have_their_numbers_and_a_deleted_clause_takes_none(pages):
    deleted = paragraph(VOID["deleted"], properties=f"{numbered(0)}<w:rPr><w:del {CHANGE}/></w:rPr>")
    read = pages(
        paragraph("Term", properties=numbered(0)),
        paragraph("It lasts a year.", properties=numbered(1)),
        paragraph("unless ended", properties=numbered(2)),
        deleted,
        paragraph("Law", properties='<w:pStyle w:val="Clause"/>'),
    )

    assert text_of(read) == "1. Term 1.1 It lasts a year. (a) unless ended 2. Law"


def test_each_page_has_its_own_header_and_footer(pages):
    parts = {
        f"{place}_{kind}": paragraph(f"{kind} {place} ", field("PAGE", "9"))
        for place in ("header", "footer")
        for kind in ("first", "even", "default")
    }
    body = PAGE_BREAK.join(map(paragraph, ["One", "Two", "Three"]))

    assert [
        words(page.text) for page in pages(body, section="<w:titlePg/>", settings="<w:evenAndOddHeaders/>", **parts)
    ] == [
        "first header 1 One first footer 1",
        "even header 2 Two even footer 2",
        "default header 3 Three default footer 3",
    ]


def test_labels_stay_over_their_values_in_merged_and_nested_tables(pages):
    inner = table(row("Fecha", "Vence"), row("03/04/2026", "03/05/2026"), widths=(2000, 2000)) + paragraph()
    (page,) = pages(
        table(
            row(cell("Factura", '<w:gridSpan w:val="2"/>')),
            row(cell("Emisor", '<w:vMerge w:val="restart"/>'), inner),
            row(cell("", "<w:vMerge/>"), "Pagada"),
            row("Borrada", "99,00", properties=f"<w:del {CHANGE}/>"),
        )
    )

    box = {page.text[start:end]: box for (start, end), box in zip(page.words.spans, page.words.boxes, strict=True)}
    assert box.keys() == {"Factura", "Emisor", "Fecha", "Vence", "03/04/2026", "03/05/2026", "Pagada"}
    assert box["Vence"][0] == pytest.approx(box["03/05/2026"][0])
    assert box["Vence"][1] == pytest.approx(box["Fecha"][1])


@pytest.mark.parametrize("widths", [(), (100, 100), (0, 0), (700, 4000)])
def test_a_column_is_as_wide_as_its_words_whatever_the_file_says(pages, widths):
    read = pages(table(row("Rechnungsnummer", "Datum"), row("RE-2026-001", "03.03.2026"), widths=widths))

    assert text_of(read) == "Rechnungsnummer Datum RE-2026-001 03.03.2026"


def test_text_shows_on_a_dark_cell_and_in_a_misspelt_colour(pages):
    dark = '<w:shd w:val="clear" w:fill="000000"/>'
    white, red = (
        paragraph(run(text, f'<w:color w:val="{colour}"/>')) for text, colour in [("EUR", "#FFFFFF"), ("12.00", "red")]
    )

    assert (
        text_of(pages(table(row(cell("Total", dark), cell(white, dark), red), widths=[3000] * 3))) == "Total EUR 12.00"
    )


def test_hyphens_and_tabs_are_kept(pages):
    number = "<w:r><w:t>Nr.</w:t><w:tab/><w:t>RE</w:t><w:noBreakHyphen/><w:t>2026\u20117</w:t></w:r>"

    assert text_of(pages(paragraph(number))) == "Nr. RE-2026-7"


@pytest.mark.parametrize("box", [word.text_box, lambda blocks: f"<w:r>{word.old_text_box(blocks)}</w:r>"])
def test_a_text_box_is_read_once(pages, box):
    assert (
        text_of(pages(paragraph("Facture", box(paragraph("Numéro ", VOID["strike"], "4711"))))) == "Facture Numéro 4711"
    )


def test_text_that_the_layout_loses_gets_a_page_at_the_end(pages):
    off_the_paper = word.text_box(paragraph("Total 1,200.00")).replace("3175000", "31750000")

    assert [words(page.text) for page in pages(paragraph("Invoice", off_the_paper))] == ["Invoice", "Total 1,200.00"]


def test_a_footnote_is_read_and_its_number_is_no_part_of_an_amount(pages):
    marked = paragraph("The fee is EUR 5,000", '<w:r><w:footnoteReference w:id="2"/></w:r>')
    text = text_of(pages(marked, footnotes=f'<w:footnote w:id="2">{paragraph("Net of tax.")}</w:footnote>'))

    assert "5,000" in text.split()
    assert "Net of tax." in text


def letterhead():
    page = pymupdf.open().new_page(width=400, height=50)
    page.insert_text((10, 30), "Whitlow Catering Ltd", fontsize=18)
    return page.get_pixmap(dpi=200).tobytes()


def test_a_letterhead_that_is_a_picture_is_read_by_ocr(pages):
    read = pages(paragraph("Invoice 17"), header=paragraph(word.picture(400, 50)), image=letterhead())

    assert text_of(read) == "Whitlow Catering Ltd Invoice 17"


def test_a_linked_picture_is_not_fetched(pages, tmp_path):
    (secret := tmp_path / "secret.png").write_bytes(letterhead())
    read = pages(paragraph("Invoice 17", word.picture(400, 50, 'r:link="linked"')), linked_image=secret.as_uri())

    assert text_of(read) == "Invoice 17"


def test_a_file_from_word_online_opens(pages):
    assert text_of(pages(paragraph("Vertrag"), main="document2.xml", footer=paragraph("Seite"))) == "Vertrag Seite"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda xml: b'<!DOCTYPE d [<!ENTITY e "x">]>' + xml.replace(b"Text", b"&e;"), "damaged_file"),
        (lambda xml: xml[:-20], "damaged_file"),
        (lambda xml: xml.replace(b"<w:p>", b'<w:altChunk r:id="html"/><w:p>'), "unsupported_format"),
        (lambda xml: xml + b" " * 201 * 1024**2, "too_large"),
    ],
)
def test_a_file_that_cannot_be_read_whole_is_refused_with_the_cause(tmp_path, change, code):
    sound, changed = word.word_file(tmp_path / "a.docx", paragraph("Text")), tmp_path / "b.docx"
    with zipfile.ZipFile(sound) as source, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in source.namelist():
            copy.writestr(name, change(source.read(name)) if name == "word/document.xml" else source.read(name))

    with pytest.raises(UnreadableError) as raised:
        read_file(changed)
    assert raised.value.code == code
