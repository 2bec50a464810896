import subprocess
import sys

import cv2
import numpy as np
import pytest

from examples.make import scan_of
from pagemill.models.ocr import spelling
from pagemill.models.ocr.alphabet import ALPHABET, CLASS_OF
from pagemill.models.ocr.careful import CarefulOcr, weight_files
from pagemill.models.ocr.fast import FastOcr, main_angle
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


def test_white_text_on_black_is_read(ocr):
    assert texts(ocr.read(255 - scan_of(page_with(size=12)))) == sorted(SENTENCES)


def test_headlines_and_a_number_down_the_edge_are_read_with_the_body(ocr):
    page = page_with()
    write(page, ["NOTICE"], top=330, size=80)
    page.insert_text((560, 700), "82504862", fontsize=14, rotate=90)

    assert texts(ocr.read(scan_of(page))) == sorted([*SENTENCES, "NOTICE", "82504862"])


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
    clear, smudged = (
        ocr.read_lines(pixels, [ocr.read(sharp)[0].line])[0] for pixels in (sharp, cv2.blur(sharp, (11, 11)))
    )

    assert smudged.confidence < 0.7 < 0.95 < clear.confidence


def reconsidered(frames):
    chances = np.zeros((len(frames), len(ALPHABET) + 1), np.float32)
    for row, options in zip(chances, frames, strict=True):
        for character, chance in options.items():
            row[CLASS_OF[character]] = chance
        row[0] = 1 - row.sum()
    classes, sure = chances.argmax(axis=1), chances.max(axis=1)
    spelling.reconsider(chances, classes, sure)
    return "".join(ALPHABET[index - 1] for index in classes if index)


def spaced(*options):
    return [frame for option in options for frame in ({}, {option: 1} if isinstance(option, str) else option)] + [{}]


def test_a_close_call_goes_to_the_common_word():
    assert reconsidered(spaced({"c": 0.6, "e": 0.4}, *"ach")) == "each"


def test_a_figure_never_loses_a_close_call_to_a_word():
    assert reconsidered(spaced({"1": 0.6, "t": 0.4}, {"0": 0.6, "o": 0.4})) == "10"


def test_a_clear_reading_is_never_corrected():
    assert reconsidered(spaced({"c": 0.999, "e": 0.001}, *"ach")) == "cach"


def test_two_dotted_strokes_are_an_umlaut_only_where_that_makes_a_word():
    assert list(map(spelling.with_umlaut, ["zuriick.", "(iii)", "(ii)", "viii", "Hawaii"])) == [
        "zurück.",
        "(iii)",
        "(ii)",
        "viii",
        "Hawaii",
    ]


def test_the_careful_tier_finds_and_reads_lines_by_itself():
    careful, pixels = CarefulOcr(), scan_of(page_with(SENTENCES[:2]))[150:450]

    assert texts(careful.read_lines(pixels, careful.find_lines(pixels, 0))) == sorted(SENTENCES[:2])


def test_careful_weights_come_from_a_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match="holds no"):
        weight_files(str(tmp_path))
    (tmp_path / "latin_rec.onnx").write_bytes(b"not a model")

    with pytest.raises(Exception, match="latin_rec"):
        CarefulOcr(str(tmp_path))._recogniser  # noqa: B018


def test_the_fast_tier_loads_without_the_pipelines_libraries():
    absent = "import sys; sys.modules.update(dict.fromkeys(['ray', 'pymupdf', 'pydantic', 'pyarrow', 'torch']))"
    subprocess.run([sys.executable, "-c", f"{absent}; from pagemill.models.ocr.fast import *; FastOcr()"], check=True)


def test_the_torch_runtime_reads_pages_in_shared_strips_as_onnx_runtime_reads_them_alone(ocr):
    pictures = [scan_of(page_with(SENTENCES[count:]), skew=count) for count in range(3)] + [
        np.full((300, 300), 250, np.uint8)
    ]

    for together, picture in zip(FastOcr("torch").read_many(pictures), pictures, strict=True):
        alone = ocr.read(picture)
        assert texts(together) == texts(alone)
        assert np.allclose(*(sorted(read.line[:4] for read in lines) for lines in (together, alone)), atol=8)
