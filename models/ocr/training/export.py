"""Ship a checkpoint in int8: `python -m pagemill.models.ocr.training.export NETWORK WORK`."""

import sys
import tempfile
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnxruntime import quantization

from pagemill.models.ocr.network_runtime import WEIGHTS
from pagemill.models.ocr.networks import fold_norms
from pagemill.models.ocr.training.recipes import RECIPES

CALIBRATION_BATCHES = 8
# Among the inputs of a QLinearConv.
WEIGHT = 3
WEIGHT_ZERO_POINT = 5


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
    shift_zero_points(WEIGHTS / f"{name}.onnx")


def shift_zero_points(path: Path) -> None:
    """The same function, with every weight and its zero point one higher.

    ONNX Runtime gives weights whose zero point is 0 to a kernel that does not use Arm's int8 matrix instructions.
    """
    model = onnx.load(path)
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    convolutions = [node for node in model.graph.node if node.op_type == "QLinearConv"]
    for name in {node.input[index] for node in convolutions for index in (WEIGHT, WEIGHT_ZERO_POINT)}:
        tensors[name].CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensors[name]) + 1, name))
    onnx.checker.check_model(model)
    onnx.save(model, path)


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
