"""Ship a checkpoint in int8: `python -m pagemill.models.ocr.training.export NETWORK WORK`."""

import sys
import tempfile
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import onnx
import torch
from onnxruntime import quantization

from pagemill.models.ocr.network_runtime import WEIGHTS
from pagemill.models.ocr.networks import fold_norms
from pagemill.models.ocr.training.recipes import RECIPES

CALIBRATION_BATCHES = 8


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, pictures: list[np.ndarray]) -> None:
        self._inputs = ({"pixels": picture} for picture in pictures)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)


def export(name: str, work: Path) -> None:
    recipe = RECIPES[name]
    network = recipe.make_network().eval()
    network.load_state_dict(torch.load(work / f"{name}.pt", map_location="cpu"))
    halved = {key: value.half() if value.dim() > 1 else value for key, value in network.state_dict().items()}
    torch.save(halved, WEIGHTS / f"{name}.pt")
    fold_norms(network)

    batches = islice(recipe.batches(work, Random(0)), CALIBRATION_BATCHES)
    examples = [pixels for pixels, *_ in batches]
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder) / "float.onnx"
        axes = {"pixels": {0: "batch", 2: "height", 3: "width"}}
        torch.onnx.export(network, (examples[0],), exact, input_names=["pixels"], dynamic_axes=axes, dynamo=False)
        quantization.quantize_static(
            exact,
            WEIGHTS / f"{name}.onnx",
            Calibration([example.numpy() for example in examples]),
            quant_format=quantization.QuantFormat.QOperator,
            per_channel=True,
            reduce_range=True,  # 8-bit weights overflow on x86 processors without VNNI
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            extra_options={"CalibMovingAverage": True},
        )
    onnx.checker.check_model(WEIGHTS / f"{name}.onnx")


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
