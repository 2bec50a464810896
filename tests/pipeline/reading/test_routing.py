"""Each kind of page reaches the reader that can see all of it, and the text is what a person sees."""

import io

import numpy as np
import pymupdf
import pytest
from PIL import Image

from examples.make import pdf_of, scan_of
from pagemill.pipeline.reading.reader import Reader, ReaderOptions
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.page import Mark
from tests.documents import SENTENCES, page_with, read, read_file, reader, saved, words, write

TEXT = " ".join(SENTENCES)


def scan_page():
    return pdf_of([scan_of(page_with())])[0]


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def test_a_native_page_is_read_from_its_text_layer():
    (page,) = read(page_with())

    assert (page.status, page.route, page.reason, page.quality) == ("read", "native", "text_layer", "good")
    assert words(page.text) == TEXT


def test_a_scan_is_read_by_ocr_with_its_signals_in_the_manifest():
    (page,) = read(scan_page())

    assert (page.route, page.reason, page.quality, words(page.text)) == ("ocr", "scan", "good", TEXT)
    assert page.signals["dpi"] == pytest.approx(200, abs=1)
    assert page.signals["skew"] == pytest.approx(-0.8, abs=0.2)
    assert page.signals["escalated_lines"] == 0


def test_empty_pages_are_blank_whether_native_or_scanned():
    document = pdf_of([scan_of(page_with([]))])
    document.new_page()

    assert [(page.status, page.text) for page in read(document)] == [("blank", "")] * 2


def test_a_stamp_does_not_hide_the_scan_under_it():
    page = scan_page()
    write(page, ["RECEIVED 12 MAY"], left=200, top=123, size=13, color=(1, 0, 0))
    (result,) = read(page)

    assert result.reason == "scan_with_text"
    assert words(result.text) == f"{TEXT} RECEIVED 12 MAY"
    assert result.blocks[-1].kind == "stamp"


@pytest.mark.parametrize("under", [False, True])
def test_an_old_ocr_layer_is_ignored_whether_invisible_or_under_the_picture(under):
    page = page_with([line.replace("10,000", "70,000") for line in SENTENCES], render_mode=0 if under else 3)
    page.insert_image(page.rect, stream=png(scan_of(page_with(), skew=0)))
    (result,) = read(page)

    assert (result.reason, words(result.text)) == ("old_ocr_layer", TEXT)


def test_a_font_map_that_lies_is_caught():
    page = page_with()
    document, shifted = (
        page.parent,
        b"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <41> <7a> <0044> endbfrange",
    )
    font_map = document.get_new_xref()
    document.update_object(font_map, "<<>>")
    document.update_stream(font_map, shifted)
    document.xref_set_key(page.get_fonts()[0][0], "ToUnicode", f"{font_map} 0 R")
    (result,) = read(page)

    assert (result.reason, words(result.text)) == ("broken_font_map", TEXT)


def test_text_drawn_as_outlines_is_read():
    outlines = pymupdf.open(stream=page_with().get_svg_image(text_as_path=True).encode(), filetype="svg")
    (page,) = read(pymupdf.open(stream=outlines.convert_to_pdf()))

    assert (page.reason, words(page.text)) == ("text_as_outlines", TEXT)


def test_a_scanned_part_joins_the_native_text_in_its_place():
    page = page_with(SENTENCES[:1])
    write(page, SENTENCES[3:], top=300)
    page.insert_image((0, 150, 595, 222), stream=png(scan_of(page_with(SENTENCES[1:3]), skew=0)[200:400]))
    (result,) = read(page)

    assert (result.route, result.reason, words(result.text)) == ("ocr", "scanned_part", TEXT)


def test_a_picture_without_text_leaves_a_page_native():
    page = page_with()
    page.insert_image((72, 300, 300, 500), stream=png(np.tile(np.arange(200, dtype=np.uint8), (200, 1))))
    (result,) = read(page)

    assert (result.route, result.quality, words(result.text)) == ("native", "good", TEXT)


@pytest.mark.parametrize(
    ("paints", "needs_ocr"), [(b"BI /W 2 /H 2 /BPC 8 /CS /G ID azza EI", True), (b"0 0 1 1 re W n /tint sh", False)]
)
def test_an_inline_picture_on_a_page_of_text_needs_ocr_and_a_gradient_does_not(tmp_path, paints, needs_ocr):
    page = page_with()
    document = page.parent
    fade = "<</FunctionType 2/Domain[0 1]/C0[0.2]/C1[0.9]/N 1>>"
    gradient = f"<</ShadingType 2/ColorSpace/DeviceGray/Coords[0 0 1 0]/Function {fade}>>"
    _, resources = document.xref_get_key(page.xref, "Resources")
    document.xref_set_key(int(resources.split()[0]), "Shading/tint", gradient)
    document.update_stream(page.get_contents()[0], b"q 300 0 0 200 72 100 cm " + paints + b" Q " + page.read_contents())
    page.set_contents(page.get_contents()[0])

    assert reader().needs_ocr(saved(document, tmp_path / "page.pdf"), 1) == needs_ocr


def test_an_illegible_scan_is_poor_and_never_blank():
    (page,) = read(pdf_of([scan_of(page_with(SENTENCES * 6, size=7), dpi=42, noise=12)], dpi=42))

    assert (page.status, page.quality) == ("read", "poor")


@pytest.mark.parametrize(
    "trick", [{"color": (1, 1, 1)}, {"render_mode": 3}, {"fill_opacity": 0}, {"size": 0.5}, {"left": 900}]
)
def test_text_that_nobody_can_see_is_left_out(trick):
    page = page_with()
    write(page, ["The price is one dollar."], **{"top": 400} | trick)

    assert words(read(page)[0].text) == TEXT


def test_drawn_lines_between_words_neither_split_them_nor_mix_up_their_colours():
    page = pymupdf.open().new_page()
    write(page, ["$10,"])
    for number in range(3):
        page.draw_line((72, 102 + number), (92, 102 + number))
    write(page, ["000"], left=72 + pymupdf.get_text_length("$10,"))
    write(page, ["hidden"], top=200, color=(1, 1, 1))
    write(page, ["shown"], top=300)

    assert words(read(page)[0].text) == "$10,000 shown"


@pytest.mark.parametrize("rotation", [0, 90, 180])
def test_white_text_is_kept_on_a_dark_band_and_left_out_beside_it(rotation):
    page = page_with([])
    page.draw_rect((60, 85, 500, 108), fill=(0.1, 0.1, 0.4))
    write(page, ["TOTAL DUE", "unseen"], color=(1, 1, 1))
    page.set_cropbox(page.rect + (20, 30, -10, -15))
    page.set_rotation(rotation)

    assert read(page)[0].text == "TOTAL DUE"


@pytest.mark.parametrize("shade", [0, 1])
def test_text_under_a_redaction_or_white_out_is_left_out(shade):
    page = page_with()
    page.draw_rect((60, 110, 560, 128), color=None, fill=(shade,) * 3)

    assert words(read(page)[0].text) == TEXT.replace(SENTENCES[1] + " ", "")


def test_an_amount_typed_over_a_white_out_replaces_the_one_beneath():
    page = page_with()
    (old,) = page.search_for("$10,000.00")
    page.draw_rect(old, color=None, fill=(1, 1, 1))
    write(page, ["$25,500.00"], left=old.x0, top=122)

    assert words(read(page)[0].text) == TEXT.replace("$10,000.00", "$25,500.00")


def test_highlighted_text_is_kept():
    page = page_with()
    page.add_highlight_annot(page.search_for("$10,000.00"))

    assert words(read(page)[0].text) == TEXT


def test_fake_bold_appears_once_and_ligatures_are_undone():
    page = pymupdf.open().new_page()
    page.insert_font("serif", fontbuffer=pymupdf.Font("tiro").buffer)
    for shift in (0, 0.3, 0.6):
        write(page, ["The oﬃce ﬁles the ﬁnal notice".replace("ﬃ", "fﬁ")], left=72 + shift, fontname="serif")

    assert read(page)[0].text == "The office files the final notice"


@pytest.mark.parametrize("way", ["line", "annotation", "scan"])
def test_struck_out_words_are_marked_and_underlined_ones_are_not(way):
    page = page_with()
    (struck,), (underlined,) = page.search_for("$10,000.00"), page.search_for("written consent")
    page.draw_line((underlined.x0, 145.5), (underlined.x1, 145.5), width=0.7)
    if way == "annotation":
        page.add_strikeout_annot(struck)
    else:
        page.draw_line((struck.x0, 118.7), (struck.x1, 118.7), width=0.7)
    (result,) = read(pdf_of([scan_of(page)]) if way == "scan" else page)

    marked = result.words.spans[(result.words.marks & Mark.STRUCK.value) > 0]
    assert [result.text[start:end] for start, end in marked] == ["$10,000.00"]


def test_a_watermark_is_set_apart_and_breaks_no_line():
    page = page_with()
    page.insert_text(
        (130, 240), "DRAFT", fontsize=70, color=(0.8,) * 3, morph=(pymupdf.Point(130, 240), pymupdf.Matrix(35))
    )
    (result,) = read(page)

    assert words(result.text) == f"{TEXT} DRAFT"
    assert result.blocks[-1].kind == "watermark"


def test_form_fields_and_typed_annotations_are_read():
    page = page_with(["Customer:"])
    widget = pymupdf.Widget()
    widget.rect, widget.field_type, widget.field_name = (
        pymupdf.Rect(130, 88, 300, 104),
        pymupdf.PDF_WIDGET_TYPE_TEXT,
        "who",
    )
    widget.field_value, widget.text_fontsize = "Alder Packaging", 11
    page.add_widget(widget)
    page.add_freetext_annot((72, 200, 300, 220), "Approved by legal")

    assert words(read(page)[0].text) == "Customer: Alder Packaging Approved by legal"


@pytest.mark.parametrize("scanned", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_word_boxes_lie_on_their_ink_after_rotation_crop_and_skew(rotation, scanned):
    def prepared(lines, **options):
        page = pdf_of([scan_of(page_with(lines, **options), skew=2.5)])[0] if scanned else page_with(lines, **options)
        page.set_cropbox((30, 40, 560, 700))
        page.set_rotation(rotation)
        return page

    (result,) = read(prepared(SENTENCES))
    start = result.text.index("$10,000.00")
    (box,) = result.words.boxes[result.words.touching(start, start + 10)]

    # The same page with nothing on it but that word shows where its ink is.
    alone = prepared(["$10,000.00"], left=72 + pymupdf.get_text_length("Payment of "), top=122)
    pixmap = alone.get_pixmap(dpi=144, colorspace=pymupdf.csGRAY)
    rows, columns = np.nonzero(np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width) < 150)
    assert box == pytest.approx(np.array([columns.min(), rows.min(), columns.max(), rows.max()]) / 2, abs=3.2)
    assert words(result.text) == TEXT


def test_pictures_in_every_format_are_documents(tmp_path):
    picture = Image.fromarray(scan_of(page_with()))
    fax = picture.resize((picture.width, picture.height // 2)).point(lambda grey: 255 * (grey > 185)).convert("1")
    fax.save(tmp_path / "fax.tif", compression="group4", dpi=(200, 100), save_all=True, append_images=[fax])
    picture.convert("CMYK").save(tmp_path / "cmyk.jpg", dpi=(200, 200))
    picture.save(tmp_path / "plain.png")
    exif = Image.Exif()
    exif[0x0112] = 6  # a camera's note that the picture lies on its side
    picture.rotate(90, expand=True).save(tmp_path / "photo.jpg", exif=exif)

    for name, count in {"fax.tif": 2, "cmyk.jpg": 1, "plain.png": 1, "photo.jpg": 1}.items():
        pages = read_file(tmp_path / name)
        assert [words(page.text) for page in pages] == [TEXT] * count, name
        assert pages[0].width / pages[0].height == pytest.approx(595 / 842, abs=0.01), name


def test_page_labels_come_from_the_file_or_else_from_the_print():
    document = pymupdf.open()
    for footer in ("ii", "Page 7 of 9"):
        page = document.new_page()
        write(page, SENTENCES)
        write(page, [footer], left=280, top=810)
    assert [page.label for page in read(document)] == ["ii", "7"]

    document.set_page_labels([{"startpage": 0, "prefix": "A-", "style": "D", "firstpagenum": 3}])
    assert [page.label for page in read(document)] == ["A-3", "A-4"]


def test_a_page_with_too_many_pixels_is_refused_by_name(tmp_path):
    path = saved(scan_page().parent, tmp_path / "large.pdf")

    with pytest.raises(UnreadableError, match="the limit is 1,000"):
        Reader(ReaderOptions(page_pixels=1000)).read_scan(path, 1)


def test_a_page_whose_content_is_corrupt_fails_instead_of_passing_for_blank():
    page = page_with(SENTENCES[:1])
    (content,) = page.get_contents()
    page.parent.update_stream(content, b"\x78\x9c this is no deflate stream", compress=False)
    page.parent.xref_set_key(content, "Filter", "/FlateDecode")

    with pytest.raises(UnreadableError, match="damaged"):
        read(page)
