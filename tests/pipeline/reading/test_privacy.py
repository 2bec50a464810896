"""The libraries that read a page report to nobody and download nothing."""

import os
import subprocess
import sys

import numpy as np

from pagemill.models.ocr.careful import CarefulOcr
from pagemill.models.ocr.strips import Line

# Stops before ONNX Runtime loads, so that nothing is sent even if the setting is missing.
AT_IMPORT = """
import os, sys

def report(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), os.environ.get("HF_HUB_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)

sys.addaudithook(report)
from pagemill.models.ocr.fast import FastOcr
FastOcr("onnx")
"""


def test_telemetry_is_off_before_onnx_runtime_loads():
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    done = subprocess.run([sys.executable, "-c", AT_IMPORT], env=environment, capture_output=True, text=True)

    assert done.stdout.split() == ["1", "1"], done.stderr


def test_the_careful_tier_silences_onnx_runtime_before_its_sessions_and_never_asks_for_a_download(monkeypatch):
    import onnxruntime
    from rapidocr.utils.download_file import DownloadFile

    events = []
    create = onnxruntime.InferenceSession.__init__

    def noted(*arguments, **options):
        events.append("session")
        create(*arguments, **options)

    monkeypatch.setattr(onnxruntime, "disable_telemetry_events", lambda: events.append("off"))
    monkeypatch.setattr(onnxruntime.InferenceSession, "__init__", noted)
    monkeypatch.setattr(DownloadFile, "run", lambda *_: events.append("download"))
    paper = np.full((64, 256), 255, np.uint8)
    CarefulOcr().read_lines(paper, [Line.between(np.array([10, 32]), np.array([200, 32]), 20)])

    assert events == ["off", "session"]
