import subprocess
import sys
from itertools import groupby

import cv2
import numpy as np
import pytest

from examples.make import scan_of
from pagemill.models.ocr import spelling
from pagemill.models.ocr.alphabet import BLANK, CHARACTER_OF, CLASS_OF
from pagemill.models.ocr.beam_search import Reading, readings
from pagemill.models.ocr.best_path import best_path, stretches_with
from pagemill.models.ocr.careful import CarefulOcr, weight_files
from pagemill.models.ocr.ctc import Places
from pagemill.models.ocr.fast import FastOcr
from pagemill.models.ocr.host import Host
from pagemill.models.ocr.lines import STRIDE, main_angle
from pagemill.models.ocr.network_runtime import Frames
from pagemill.models.ocr.onnx_runtime import OnnxRuntime
from pagemill.models.ocr.views import without_blanks
from tests.documents import SENTENCES, from_text, page_with, write


@pytest.fixture(scope="module")
def ocr():
    return FastOcr()


def texts(lines):
    return sorted(line.text for line in lines)


@pytest.mark.parametrize("skew", [0, -2.5, 9, 90, 180, 268])
def test_a_page_is_read_whichever_way_it_lies(ocr, skew):
    upright = np.pad(scan_of(page_with(), skew=0)[:600], ((500, 550), (0, 0)), constant_values=247)
    turn = cv2.getRotationMatrix2D((825, 825), skew, 1)
    lines = ocr.read(cv2.warpAffine(upright, turn, (1650, 1650), borderValue=247))

    assert texts(lines) == sorted(SENTENCES)
    assert abs((main_angle([line.line for line in lines]) + skew + 180) % 360 - 180) < 0.3


@pytest.mark.parametrize(
    "sentence",
    [
        "Die Vergütung gemäß § 4 beträgt 1.250,00 € für jedes Geschäftsjahr.",
        "La société reçoit à côté du prix une indemnité de 300 £ dès la fin.",
        "El señor Muñoz pagará según la cláusula número 7 el 15% del año.",
    ],
)
def test_accents_and_legal_signs_are_read(ocr, sentence):
    assert texts(ocr.read(scan_of(from_text(sentence)[0]))) == [sentence]


@pytest.mark.parametrize("font", ["helv", "tiro", "cour"])
@pytest.mark.parametrize("size", [8, 11])
def test_a_gap_between_digits_is_no_decimal_point_on_a_clean_scan(ocr, font, size):
    figures = [
        "IBAN DE02 1203 0000 0000 2020 51",
        "Konto 5678 90",
        "BLZ 860 901 00",
        "Tel. 01 23 45 67",
        "Summe 5678.90",
    ]

    assert texts(ocr.read(scan_of(page_with(figures, size=size, fontname=font)))) == sorted(figures)


def test_numbers_of_pages_and_clauses_that_stand_alone_are_read(ocr):
    page = page_with()
    numbers = {"1": (300, 40), "b.": (72, 300), "10.": (72, 400), "-3-": (300, 780)}
    for number, place in numbers.items():
        page.insert_text(place, number, fontsize=10, fontname="tiro")

    assert texts(ocr.read(scan_of(page))) == sorted([*SENTENCES, *numbers])


def test_white_text_on_black_is_read(ocr):
    assert texts(ocr.read(255 - scan_of(page_with(size=12)))) == sorted(SENTENCES)


def test_headlines_and_a_number_down_the_edge_are_read_with_the_body(ocr):
    page = page_with()
    write(page, ["NOTICE"], top=330, size=80)
    page.insert_text((560, 700), "82504862", fontsize=14, rotate=90)

    assert texts(ocr.read(scan_of(page))) == sorted([*SENTENCES, "NOTICE", "82504862"])


def test_small_print_that_runs_up_to_a_headline_is_a_line_of_its_own(ocr):
    page = page_with()
    write(page, ["Maintenance Agreement"], top=330, size=9)
    write(page, ["Northwind"], left=181, top=334, size=24)
    heights = {word.text: line.height for line, words in ocr.read(scan_of(page)) for word in words}

    assert heights["Northwind"] > 2 * heights["Maintenance"]


def test_a_curved_line_is_followed(ocr):
    flat = scan_of(page_with(), skew=0)
    columns, rows = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in flat.shape[::-1]))
    curved = cv2.remap(flat, columns, rows + 22 * np.sin(columns / 420), cv2.INTER_LINEAR, borderValue=247)

    assert texts(ocr.read(curved)) == sorted(SENTENCES)


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (800, 600)])
def test_blank_paper_of_any_size_has_no_lines(ocr, shape):
    assert ocr.read(np.random.default_rng(1).normal(235, 4, shape).astype(np.uint8)) == []


def test_confidence_falls_with_legibility(ocr):
    sharp = scan_of(page_with())
    line = ocr.read(sharp)[0].line
    (clear,) = ocr.read_lines(sharp, [line])
    (smudged,) = ocr.read_lines(cv2.blur(sharp, (11, 11)), [line])

    assert smudged.confidence < 0.7 < 0.95 < clear.confidence


class WatchedRuntime(OnnxRuntime):
    """It notes how many pixels of line each recogniser is given. Its small one is sure that `printed` is `misread`."""

    small_width = full_width = 0

    def __init__(self, printed="7", misread="1"):
        super().__init__()
        self.printed = CLASS_OF[printed]
        self.misread = CLASS_OF[misread] if misread else BLANK

    def recognise_quickly(self, strip):
        self.small_width += strip.shape[1]
        probabilities, _, struck = super().recognise_quickly(strip)
        probabilities[:, self.misread] += probabilities[:, self.printed]
        probabilities[:, self.printed] = 0
        return Frames(probabilities, probabilities.argmax(axis=1), struck)

    def recognise(self, strip):
        self.full_width += strip.shape[1]
        return super().recognise(strip)


PROSE = ["The parties shall keep the information secret for the term of this agreement."] * 12


def test_clean_prose_is_left_to_the_small_recogniser():
    runtime = WatchedRuntime()

    assert texts(FastOcr(runtime).read(scan_of(page_with(PROSE)))) == PROSE
    assert runtime.full_width < 0.2 * runtime.small_width


@pytest.mark.parametrize(
    ("sentence", "printed", "misread"),
    [
        ("The fee is 7,750.00 under order PO-771.", "7", "1"),
        ("The fee is 750,25 for each order.", ",", " "),
        ("The fee is due in 5 days.", "5", "S"),
        ("The balance is + 750 for each order.", "+", ""),
    ],
)
def test_a_figure_is_read_again_however_sure_the_small_recogniser_is(sentence, printed, misread):
    lines = [*PROSE, sentence]
    runtime = WatchedRuntime(printed, misread)

    assert texts(FastOcr(runtime).read(scan_of(page_with(lines)))) == sorted(lines)
    assert runtime.full_width < 0.3 * runtime.small_width


def test_worn_print_goes_straight_to_the_full_recogniser():
    runtime = WatchedRuntime()
    FastOcr(runtime).read(cv2.blur(scan_of(page_with(PROSE)), (8, 8)))

    assert runtime.small_width < 0.3 * runtime.full_width


@pytest.mark.parametrize(("noise", "ink"), [(2, 205), (0, 225)])
def test_blank_bands_are_left_out_but_for_a_border_around_even_faint_ink(noise, ink):
    paper = np.random.default_rng(1).normal(235, noise, (20 * STRIDE, 10 * STRIDE)).astype(np.uint8)
    paper[100:104, 70:74] = ink
    inked = without_blanks(paper, STRIDE)

    assert inked.rows.tolist() == list(range(80, 128))
    assert inked.columns.tolist() == list(range(32, 112))
    assert np.array_equal(inked.pixels, paper[80:128, 32:112])


def reconsidered(frames):
    probabilities = np.zeros((len(frames), len(CHARACTER_OF)), np.float32)
    for row, options in zip(probabilities, frames, strict=True):
        for character, chance in options.items():
            row[CLASS_OF[character]] = chance
        row[BLANK] = 1 - row.sum()
    recognised = Frames(probabilities, probabilities.argmax(axis=1), struck=np.zeros(len(frames), bool))
    places = Places.of([slice(0, len(frames))], len(frames))
    classes, confidence, _, is_doubted, is_edge = best_path(Host(), recognised, places)
    for stretch in stretches_with(is_doubted, is_edge):
        spelling.settle([readings(probabilities[stretch])], classes[stretch], confidence[stretch])
    return "".join(CHARACTER_OF[index] for index in classes)


def spaced(*options):
    """A frame for each option, with blank frames around it. A plain character is certain."""
    frames = [{}]
    for option in options:
        frames += [{option: 1} if isinstance(option, str) else option, {}]
    return frames


def test_a_close_call_goes_to_the_common_word():
    assert reconsidered(spaced({"c": 0.6, "e": 0.4}, *"ach")) == "each"


def test_a_figure_never_loses_a_close_call_to_a_word():
    assert reconsidered(spaced({"1": 0.6, "t": 0.4}, {"0": 0.6, "o": 0.4})) == "10"


def test_a_clear_reading_is_never_corrected():
    assert reconsidered(spaced({"c": 0.999, "e": 0.001}, *"ach")) == "cach"


def test_a_close_call_goes_to_a_word_that_only_the_dictionary_has():
    assert reconsidered(spaced("c", {"n": 0.6, "h": 0.4}, *"evelure")) == "chevelure"


def test_a_close_call_goes_to_the_well_formed_date():
    assert reconsidered(spaced(*"05/08", {".": 0.6, "/": 0.4}, *"20")) == "05/08/20"


def test_a_close_call_inside_a_code_goes_to_the_digit():
    assert reconsidered(spaced(*"R5", {"O": 0.6, "0": 0.4}, *"93")) == "R5093"


def settled(looks, frame_count):
    classes = np.zeros(frame_count, int)
    confidence = np.zeros(frame_count)
    spelling.settle(looks, classes, confidence)
    return "".join(CHARACTER_OF[index] for index, _ in groupby(classes)), confidence[0]


def test_two_looks_outvote_one_and_the_figure_stays_in_doubt():
    first, second, third = ({text: Reading(0.95, (0, 2))} for text in ("15", "16", "16"))
    text, confidence = settled([first, second, third], frame_count=4)

    assert text == "16"
    assert confidence < 0.85


def test_a_doubled_letter_survives_in_neighbouring_frames():
    assert settled([{"(iii)": Reading(0.9, (1, 3, 4, 4, 6))}], frame_count=7)[0] == "(iii)"


def test_a_reading_with_more_letters_than_there_are_frames_is_passed_over():
    narrow, wide = {"m": Reading(0.3, (0,))}, {"iii": Reading(0.9, (0, 1, 2))}

    assert settled([narrow, wide], frame_count=3)[0] == "m"


def test_two_dotted_strokes_are_an_umlaut_only_where_that_makes_a_word():
    assert list(map(spelling.with_umlaut, ["zuriick.", "(iii)", "(ii)", "viii", "Hawaii"])) == [
        "zurück.",
        "(iii)",
        "(ii)",
        "viii",
        "Hawaii",
    ]


@pytest.mark.parametrize("make_finder", [FastOcr, CarefulOcr])
@pytest.mark.parametrize("make_recogniser", [FastOcr, CarefulOcr])
def test_each_engine_reads_the_lines_that_either_finds(make_finder, make_recogniser):
    pixels = scan_of(page_with(SENTENCES[:2]))[150:450]
    found = make_finder().find_lines(pixels, 0)

    assert texts(make_recogniser().read_lines(pixels, found)) == sorted(SENTENCES[:2])


def test_careful_weights_come_from_a_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match="holds no"):
        weight_files(str(tmp_path))
    (tmp_path / "latin_rec.onnx").write_bytes(b"not a model")

    with pytest.raises(Exception, match="latin_rec"):
        CarefulOcr(str(tmp_path))._recogniser  # noqa: B018


@pytest.mark.parametrize(("runtime", "other_library"), [("onnx", "torch"), ("torch", "onnxruntime")])
def test_the_fast_tier_loads_with_one_runtime_and_none_of_the_pipelines_libraries(runtime, other_library):
    absent = ["ray", "pymupdf", "pydantic", "pyarrow", other_library]
    program = f"""
import sys
sys.modules.update(dict.fromkeys({absent}))
from pagemill.models.ocr.fast import FastOcr
FastOcr({runtime!r})
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
