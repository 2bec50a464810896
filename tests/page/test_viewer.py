"""The viewer by itself: marks, zoom, rotation, and taking words."""

import io

import numpy as np
import pymupdf
import pytest
from PIL import Image
from playwright.sync_api import expect

from examples.billing import Invoice
from tests.documents import SENTENCES, page_with
from tests.page.browsing import PHONE, assert_accessible, cell, marks, mount, word

VIEWER = """
    const { Viewer, preload } = await load("viewer/viewer.js");
    const { SideBySide } = await load("components/screen.js");
    window.preload = preload;
    return () => {
        const [props, setProps] = useState(argument);
        const [taken, setTaken] = useState();
        window.show = setProps;
        window.taken = taken;
        const viewer = html`<${Viewer} ...${props} onTake=${setTaken} />`;
        return html`<${SideBySide} viewer=${viewer}><h1>Taken</h1><output>${taken?.quotation}</output><//>`;
    };
"""


@pytest.fixture
def view(visit):
    def show(record, evidence=(), **options):
        tab = visit("search", **options)
        mount(tab, VIEWER, {"record": record, "marks": list(evidence)})
        expect(tab.locator("[data-word]").first).to_be_attached()
        return tab

    return show


def centre(target):
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def test_a_click_takes_a_word_a_whole_figure_or_a_cell_and_a_drag_takes_several(view, user):
    record = user.upload(Invoice(3, "fr", misprints={"total": "12480.00"}).pdf())
    tab = view(record)
    taken = tab.locator("output")
    word(tab, "2026-4103").click()
    expect(taken).to_have_text("2026-4103")
    word(tab, "480,00").click()
    expect(taken).to_contain_text("12 480,00")
    word(tab, "levier").click()
    expect(taken).to_have_text("Classeur à levier")
    word(tab, "levier").click(modifiers=["Alt"])
    expect(taken).to_have_text("levier")
    cell(tab, "7").click(position={"x": 1, "y": 5})
    expect(taken).to_have_text("7")
    word(tab, "SARL").drag_to(word(tab, "Papeterie"))
    expect(taken).to_have_text("Papeterie Valmont SARL")
    assert_accessible(tab)

    evidence = tab.evaluate("taken")
    revised = user.review(record, corrections={"buyer_name": {"evidence": evidence}}).json()
    assert revised["fields"]["buyer_name"]["evidence"] == [evidence]


@pytest.mark.parametrize("rotation", [0, 90, 180])
def test_a_page_is_shown_upright_and_words_are_taken_right_when_it_is_turned_and_zoomed(view, user, rotation):
    page = page_with()
    page.set_rotation(rotation)
    tab = view(user.upload(page.parent, document_family="none"))
    (left, top), (right, level) = centre(word(tab, "Supplier")), centre(word(tab, "goods"))
    assert left < right and top == pytest.approx(level, abs=2)

    tab.get_by_role("group").focus()
    press(tab, "ArrowDown", "ArrowRight", "Shift+ArrowRight", "Enter")
    expect(tab.locator("output")).to_have_text("of $10,000.00")

    tab.get_by_role("button", name="Rotate").click()
    press(tab, "+", "+", "+", "+", "+")
    word(tab, "assign").click()
    word(tab, "Agreement").click(modifiers=["Shift"])
    expect(tab.locator("output")).to_have_text("assign this Agreement")
    expect(tab.locator(".viewer-detail")).to_be_visible()
    # The sharp picture has ink where the word is, and none between the lines.
    box = word(tab, "Agreement").bounding_box()
    between = box | {"x": box["x"] + box["width"] + 8, "width": 3}
    on_word, beside = (np.array(Image.open(io.BytesIO(tab.screenshot(clip=one))))[..., 2] for one in (box, between))
    assert box["height"] > box["width"] and (on_word < 90).mean() > 0.05 and beside.min() > 150


def test_evidence_is_marked_line_by_line_and_never_over_the_whole_page(view, user):
    record = user.upload(page_with(top=700).parent, document_family="none")
    text = user.get(f"/documents/{record['document_id']}/pages/1")["text"]
    start, end = text.index("order."), text.index(" of $10")
    whole_page = {"page": 1, "bbox": [0, 0, 595, 842]}
    tab = view(record, [whole_page | {"span_id": "1:0-0"}, whole_page | {"span_id": f"1:{start}-{end}"}])

    expect(marks(tab).first).to_be_in_viewport()
    assert [mark.bounding_box() for mark in marks(tab).all()] == [
        word(tab, text).bounding_box() for text in ("order.", "Payment")
    ]


def test_the_wheel_with_ctrl_zooms_at_the_pointer_and_the_picture_stays_sharp(view, user):
    tab = view(user.upload(page_with().parent, document_family="none"), device_scale_factor=2)
    before = centre(word(tab, "goods"))
    tab.mouse.move(*before)
    tab.keyboard.down("Control")
    for zoom in ("128%", "165%", "212%", "272%", "349%"):
        tab.mouse.wheel(0, -100)
        expect(tab.locator(".viewer-zoom")).to_have_text(zoom)
    tab.keyboard.up("Control")
    assert centre(word(tab, "goods")) == pytest.approx(before, abs=6)
    tab.wait_for_function(
        """() => { const image = document.querySelector('.viewer-detail');
            return image && image.naturalWidth / image.width > 0.99 * devicePixelRatio }"""
    )

    press(tab, "0", "0")
    expect(tab.locator(".viewer-sheet")).to_be_in_viewport(ratio=1)


def test_on_a_phone_a_tap_takes_a_word_and_a_pinch_zooms(view, user):
    tab = view(user.upload(page_with().parent, document_family="none"), **PHONE)
    word(tab, "Supplier").tap()
    expect(tab.locator("output")).to_have_text("Supplier")

    screen = tab.context.new_cdp_session(tab)
    for kind, spread in [("touchStart", 40), ("touchMove", 60), ("touchMove", 80)]:
        fingers = [{"x": 180 - spread, "y": 200}, {"x": 180 + spread, "y": 200}]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect(tab.locator(".viewer-zoom")).to_have_text("200%")


def test_a_record_that_was_loaded_ahead_is_on_screen_in_the_next_frame(view, user):
    first, second = (user.upload(page_with([line]).parent, document_family="none") for line in SENTENCES[:2])
    tab = view(first)
    tab.evaluate("record => preload(record)", second)
    tab.context.set_offline(True)

    assert tab.evaluate(
        """async record => {
            show({ record });
            await new Promise(requestAnimationFrame);
            return [document.querySelector('[data-word]').dataset.word, document.images[0].complete];
        }""",
        second,
    ) == ["Payment", True]


def test_a_part_of_a_turned_page_is_drawn_as_it_is_in_the_whole_and_a_box_off_the_page_is_refused(user):
    page = page_with()
    page.set_cropbox(pymupdf.Rect(20, 30, 500, 700))
    page.set_rotation(90)
    path = f"/documents/{user.upload(page.parent, document_family='none')['document_id']}/pages/1/image"
    whole, part, off = (
        user.call("GET", path, params={"dpi": 72, **asked})
        for asked in ({}, {"clip": "520,40,632,200"}, {"clip": "900,0,950,50"})
    )

    pixels = np.array(Image.open(io.BytesIO(part.content)), int)
    assert abs(np.array(Image.open(io.BytesIO(whole.content)))[40:200, 520:632] - pixels).mean() < 2
    assert pixels.min() < 100 and off.status_code == 422
