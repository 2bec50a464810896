import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import torch

from examples.make import pdf_of, scan_of
from pagemill.models.ocr import strips
from pagemill.models.ocr.device import decoding
from pagemill.models.ocr.fast import FastOcr
from pagemill.models.ocr.host import Host
from pagemill.models.ocr.jpeg import Jpeg
from pagemill.models.ocr.network_runtime import Crop
from pagemill.models.ocr.strips import Line
from pagemill.models.ocr.torch_runtime import TorchRuntime
from pagemill.pipeline.reading.reader import Reader, ReaderOptions
from pagemill.pipeline.types.outages import outage_behind
from tests.documents import SENTENCES, page_with, saved, write
from tests.pretend_gpu import PretendGpu


@pytest.fixture
def gpu():
    with PretendGpu() as device:
        yield device


@pytest.fixture
def ocr(gpu):
    return FastOcr(TorchRuntime(gpu))


@pytest.fixture(scope="module")
def slip():
    """Two lines on so little paper that the finder has little to do."""
    return scan_of(page_with(SENTENCES[:2]), dpi=100, skew=0)[100:190]


@pytest.fixture
def nvjpeg(gpu, monkeypatch):
    """Stands in for torchvision's decoder, by its documented contract. It lists the size of each batch."""
    batches = []

    def decode_jpeg(encoded, mode, device):
        assert all(data.device.type == "cpu" and data.dtype == torch.uint8 and data.dim() == 1 for data in encoded)
        batches.append(len(encoded))
        return [torch.from_numpy(cv2.imdecode(data.numpy(), mode)).to(device)[None] for data in encoded]

    module = SimpleNamespace(decode_jpeg=decode_jpeg, ImageReadMode=SimpleNamespace(GRAY=cv2.IMREAD_GRAYSCALE))
    monkeypatch.setitem(sys.modules, "torchvision.io", module)
    monkeypatch.setattr(decoding, "has_nvjpeg", lambda device: True)
    return batches


def jpeg_of(pixels, *options):
    return Jpeg.of(cv2.imencode(".jpg", pixels, options)[1].tobytes())


def texts(lines):
    return sorted(line.text for line in lines)


def word_ends(lines):
    ordered = sorted(lines, key=lambda read: read.text)
    return np.array([line.part(word.start, word.end)[:4] for line, words in ordered for word in words])


def awkward_pages():
    upright = scan_of(page_with(SENTENCES[:2]), skew=0)[:600]
    square = np.pad(upright, ((500, 550), (0, 0)), constant_values=247)
    slanted = cv2.warpAffine(square, cv2.getRotationMatrix2D((825, 825), 9, 1), (1650, 1650), borderValue=247)
    with_extras = page_with(SENTENCES[:2])
    write(with_extras, ["NOTICE"], top=330, size=80)
    with_extras.insert_text((560, 700), "82504862", fontsize=14, rotate=90)
    return {
        "upright": upright,
        "skewed": scan_of(page_with(SENTENCES[2:4]), dpi=150, skew=-2.5),
        "slanted": slanted,
        "sideways": np.rot90(upright),
        "upside down": np.rot90(upright, 2),
        "white on black": 255 - upright,
        "headline and margin note": scan_of(with_extras, dpi=300),
        "small print": scan_of(page_with(SENTENCES[:2], size=5), dpi=300, skew=0),
    }


def test_a_mixed_batch_gives_the_words_and_boxes_that_the_cpu_finds_page_by_page(ocr):
    pages = awkward_pages()
    on_cpu = FastOcr("onnx")

    for (name, page), together in zip(pages.items(), ocr.read_many(list(pages.values())), strict=True):
        alone = on_cpu.read(page)
        assert texts(together) == texts(alone) != [], name
        frame = max(line.height for line, _ in alone) * strips.FRAME / strips.HEIGHT
        assert np.abs(word_ends(together) - word_ends(alone)).max() < 2 * frame, name


def test_blank_paper_of_any_size_has_no_lines(ocr):
    assert ocr.read_many([np.full(shape, 235, np.uint8) for shape in [(1, 1), (3, 900), (900, 3)]]) == [[], [], []]


@pytest.mark.parametrize(
    "line",
    [
        Line(90, 40, 600, 44, height=24),
        Line(600, 44, 90, 40, height=24),
        Line(90, 40, 600, 40, height=24, sag=(0, 6, -4, 0)),
        Line(90, 50, 600, 50, height=70, sag=(0, 5, 0)),
        Line(-20, 2, 900, 88, height=100),
    ],
    ids=["straight", "reversed", "curved", "large", "past the edges"],
)
def test_the_recogniser_is_shown_the_pixels_that_it_learnt_on(ocr, slip, line):
    black = np.zeros((50, 1000), np.uint8)
    _, held, _ = ocr.runtime.hold([black, slip, black])
    lines = [line, Line(90, 70, 300, 70, height=20)]
    nudge = np.array([[1.25, 0, 1], [0, 0.92, 0.5]])
    strip, spans = ocr.runtime.cut([Crop(held, line) for line in lines])
    expected, expected_spans = Host().cut([Crop(slip, line) for line in lines])
    cut, nudged = ocr.runtime.fetched([strip, ocr.runtime.warped(strip, nudge, 640)])

    assert spans == expected_spans
    assert np.abs(cut - expected).mean() < 0.01
    assert np.abs(nudged - Host().warped(cut, nudge, 640)).mean() < 0.005


def test_half_precision_reads_the_same_words(slip):
    with PretendGpu(torch.float16) as gpu:
        assert texts(FastOcr(TorchRuntime(gpu)).read(slip)) == sorted(SENTENCES[:2])


def test_more_pages_cost_no_more_waits_and_hardly_more_operations(ocr, gpu, slip):
    worn = cv2.blur(slip, (3, 3))  # so that some words are doubted, and looked at again
    costs = []
    for count in (1, 4):
        gpu.reset()
        ocr.read_many([worn] * count)
        costs.append((gpu.waits, gpu.operations))
    (waits_for_one, operations_for_one), (waits, operations) = costs

    assert waits == waits_for_one <= 9
    assert operations <= operations_for_one + 2 * 3  # each page is sent, and put in its place


def test_less_comes_back_from_the_device_than_went_up(ocr, gpu):
    page = scan_of(page_with())
    gpu.reset()
    ocr.read(page)

    assert 0 < gpu.fetched_bytes < page.nbytes / 20


def test_memory_does_not_grow_with_the_number_of_pages(ocr, gpu, slip):
    ocr.runtime.batch_pixels = 2 * slip.size
    largest = []
    for count in (2, 5):
        gpu.reset()
        ocr.read_many([slip] * count)
        largest.append(gpu.largest_bytes)

    assert largest[0] == largest[1]


def test_a_sliver_that_padding_would_make_huge_is_refused_before_it_fills_the_card(ocr):
    with pytest.raises(ValueError, match="too long and thin"):
        ocr.read(np.full((1, 3_000_000), 235, np.uint8))


def test_a_batch_that_runs_out_of_memory_is_split_and_every_page_is_read(ocr, gpu, slip):
    ocr.read(slip)
    gpu.most_bytes = gpu.largest_bytes
    pages = ocr.read_many([slip, np.full_like(slip, 240), slip])

    assert list(map(texts, pages)) == [sorted(SENTENCES[:2]), [], sorted(SENTENCES[:2])]


def test_a_card_too_full_for_one_page_is_the_machines_fault(ocr, gpu, slip):
    gpu.most_bytes = 1000
    with pytest.raises(torch.OutOfMemoryError) as raised:
        ocr.read_many([slip, slip])

    assert "no document is to blame: CUDA out of memory" in outage_behind(raised.value).message


def test_plain_jpegs_are_decoded_on_the_device_in_one_call_and_the_rest_on_the_host(ocr, nvjpeg, slip):
    jpeg = jpeg_of(slip)
    first_line_only = jpeg._replace(shape=(50, slip.shape[1]))
    pages = ocr.decode_and_read([jpeg, slip, jpeg._replace(is_plain=False), first_line_only])

    assert nvjpeg == [2]
    assert [len(page.lines) for page in pages] == [2, 2, 2, 1]
    assert np.array_equal(pages[3].pixels, pages[2].pixels[:50])


def test_a_jpegs_header_gives_its_size_and_whether_the_device_can_decode_it(slip):
    colour = jpeg_of(cv2.cvtColor(slip, cv2.COLOR_GRAY2BGR), cv2.IMWRITE_JPEG_PROGRESSIVE, 1)
    said_to_be_rgb = colour.encoded[:2] + b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00" + colour.encoded[2:]

    assert (colour.shape, colour.is_plain) == (slip.shape, True)
    assert not Jpeg.of(said_to_be_rgb).is_plain
    assert [Jpeg.of(bad) for bad in (b"", b"\x89PNG\r\n", colour.encoded[:40])] == [None, None, None]


def test_the_reader_sends_a_tasks_scans_to_the_device_still_compressed(ocr, gpu, nvjpeg, tmp_path):
    scans = [scan_of(page_with([sentence]), skew=0)[200:400] for sentence in SENTENCES[:3]]
    path = saved(pdf_of(scans), tmp_path / "scans.pdf")
    reader = Reader(ReaderOptions(runtime="onnx"))
    reader._scans.fast = ocr
    reader.read_ahead([(path, 1), (path, 2), (path, 3)])
    gpu.reset()

    assert [reader.read_scan(path, number).page.text.strip() for number in (1, 2, 3)] == list(SENTENCES[:3])
    assert (nvjpeg, gpu.operations) == ([3], 0)
