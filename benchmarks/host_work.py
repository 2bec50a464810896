"""Count what the host's CPU does for a page, by stage, apart from what a GPU does or would do.

All the time inside the fast tier's networks and torch's other operations is the device's, so a machine with no GPU
can tell the two apart as well. What it costs the host to launch an operation on a GPU is not counted.
"""

from collections.abc import Sequence

from benchmarks.meter import DEVICE, Meter
from pagemill.models.ocr import cascade, ctc, recognition
from pagemill.models.ocr.fast import FastOcr
from pagemill.models.ocr.jpeg import Jpeg

GOAL = 1000  # pages a second
DECODING = "decoding"
WORD_BOXES = "word boxes"
MODEL_STAGES = ("finding lines", "cutting lines", "best path", "doubtful words", "words", WORD_BOXES, "steering")
PIPELINE_STAGES = ("PDF", "ink and careful tier", "handwriting", "layout")


def watch_model(meter: Meter, ocr: FastOcr) -> None:
    meter.watch("steering", ocr, "read_many", "decode_and_read")
    meter.watch(DECODING, Jpeg, "decoded")
    meter.watch(DECODING, ocr.runtime, "hold")
    meter.watch("finding lines", ocr.runtime, "resized", "find")
    meter.watch("cutting lines", ocr.runtime, "cut")
    meter.watch("best path", recognition, "best_path")
    meter.watch("best path", ocr.runtime, "recognise", "recognise_quickly")
    meter.watch("doubtful words", cascade, "recognise")
    meter.watch("doubtful words", recognition, "reconsider")
    meter.watch("words", ctc, "decode_strip")
    if ocr.batches_pages:
        from benchmarks.device_work import watch_torch

        watch_torch(meter)
    else:
        from pagemill.models.ocr.onnx_runtime import Network

        meter.watch(DEVICE, Network, "__call__")


def watch_pipeline(meter: Meter) -> None:
    from pagemill.pipeline.reading import reader, scans
    from pagemill.pipeline.reading.handwriting.reading import HandwritingReader

    meter.watch("PDF", reader.Reader, "read_ahead", "read_scan")
    meter.watch("ink and careful tier", scans.ScanReader, "read")
    meter.watch(WORD_BOXES, scans, "tokens_of")
    meter.watch("handwriting", HandwritingReader, "read")
    meter.watch("layout", reader, "lay_out")


def report(meter: Meter, pages: int) -> str:
    milliseconds = {stage: 1000 * seconds / pages for stage, seconds in meter.seconds.items()}

    def rows(stages: Sequence[str]) -> list[str]:
        return [f"  {stage:<34}{milliseconds.get(stage, 0):7.1f}" for stage in stages]

    def total(title: str, stages: Sequence[str]) -> str:
        spent = sum(milliseconds.get(stage, 0) for stage in stages)
        return f"{title:<36}{spent:7.1f}   {spent * GOAL / 1000:.0f} cores for {GOAL:,} pages/s"

    lines = [f"The host's CPU milliseconds a page, over {pages} pages", *rows(MODEL_STAGES)]
    lines.append(total("The model alone", MODEL_STAGES))
    if "PDF" in milliseconds:
        lines += [*rows(PIPELINE_STAGES), total("With the pipeline", MODEL_STAGES + PIPELINE_STAGES)]
    lines.append(total("Besides, decoding on the host", [DECODING]))
    lines.append(f"{'Not counted: inside the runtime':<36}{milliseconds[DEVICE]:7.1f}")
    if meter.counts:
        counts = ", ".join(f"{count / pages:.3g} {name}" for name, count in meter.counts.items())
        lines.append(f"The device, a page: {counts}")
    return "\n".join(lines)
