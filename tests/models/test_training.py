import numpy as np
import pytest
import torch

from examples.make import scan_of
from pagemill.models.fields.ranker import Rankers
from pagemill.models.fields.training.fitting import LINEAR, Recipe, fit
from pagemill.models.fields.training.training_set import Question
from pagemill.models.ocr import strips
from pagemill.models.ocr.fast import FastOcr
from pagemill.models.ocr.network_runtime import WEIGHTS
from pagemill.models.ocr.networks import Conv, LargeRecogniser, Recogniser, SmallRecogniser
from pagemill.models.ocr.onnx_runtime import Network
from pagemill.models.ocr.training.muon import Muon
from tests.documents import page_with


@pytest.mark.parametrize(("kernel", "stride", "dilation"), [((8, 6), (4, 2), (1, 1)), ((3, 3), (1, 1), (2, 2))])
def test_a_convolution_trained_as_a_matrix_product_has_the_true_gradient(kernel, stride, dilation):
    torch.manual_seed(1)
    layer, pixels = Conv(2, 3, kernel, stride, dilation).eval(), torch.randn(1, 2, 16, 12, requires_grad=True)
    standard = layer.folded()(pixels)
    layer.training = True
    as_product = layer(pixels)

    assert torch.allclose(as_product, standard, atol=1e-4)
    assert torch.allclose(
        *(torch.autograd.grad(out.square().sum(), pixels)[0] for out in (as_product, standard)), atol=1e-3
    )


@pytest.mark.parametrize(
    ("name", "network"),
    [("small_recogniser", SmallRecogniser), ("recogniser", Recogniser), ("large_recogniser", LargeRecogniser)],
)
def test_a_shipped_int8_recogniser_agrees_with_its_torch_weights(name, network):
    pixels = scan_of(page_with())
    strip, _ = strips.join([strips.cut(pixels, read.line) for read in FastOcr().read(pixels)])
    strip = strip[:, : strip.shape[1] // 8 * 8]
    exact = network().eval()
    exact.load_state_dict(torch.load(WEIGHTS / f"{name}.pt"))

    wanted = exact(torch.from_numpy(strip)[None, None])[0, 0].argmax(dim=1).numpy()
    assert np.mean(Network(name, 1)(strip)[0].argmax(axis=1) == wanted) > 0.97


def test_a_newly_grown_recogniser_reads_exactly_as_its_seed():
    torch.manual_seed(1)
    seed, strip = Recogniser().eval(), torch.randn(1, 1, 32, 64)

    assert torch.equal(LargeRecogniser(seed).eval()(strip), seed(strip))


def test_muon_finds_a_matrix():
    torch.manual_seed(1)
    matrix, target = torch.zeros(8, 5, requires_grad=True), torch.randn(8, 5)
    optimiser = Muon([matrix], rate=0.05)
    for _ in range(300):
        optimiser.zero_grad()
        (matrix - target).square().sum().backward()
        optimiser.step()

    assert (matrix - target).abs().max() < 0.15


@pytest.mark.parametrize("recipe", [Recipe(dropout=0), LINEAR], ids=["hidden layer", "linear"])
def test_a_ranker_learns_both_the_right_candidate_and_when_there_is_none(tmp_path, recipe):
    cued = ["bias", "cue"]
    plain = ["bias"]
    rankers = Rankers(tmp_path)
    questions = [Question(f"a{n}", [plain, cued], {"law": [1]}) for n in range(20)]
    questions += [Question(f"b{n}", [plain], {"law": []}) for n in range(20)]
    fit("places", questions, recipe, rankers, tmp_path)

    low, high = rankers["places"].odds([plain, [*cued, "never seen"]])["law"]
    assert low < 0.2 < 5 < high
