"""For each network: its batches and its loss."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pagemill.models.ocr import lines, strips
from pagemill.models.ocr.alphabet import CLASS_OF
from pagemill.models.ocr.network_runtime import CLASS_SCORES, STRUCK_SCORE
from pagemill.models.ocr.networks import LargeRecogniser, LineFinder, Recogniser, SmallRecogniser
from pagemill.models.ocr.onnx_runtime import Network
from pagemill.models.ocr.training.line_samples import (
    ALL_PRINT,
    MOSTLY_CLEAN_PRINT,
    WIDENED_PRINT,
    LineSamples,
    Mix,
    Sample,
)
from pagemill.models.ocr.training.page_samples import PageSamples
from pagemill.models.ocr.training.page_truth import CORE, EASILY_MISSED, KNOWN, OFFSET, SIDEWAYS, SIZE
from pagemill.models.ocr.training.real_pages import RealPages

Batch = tuple[Tensor, ...]  # the network's input, and then what its loss takes besides the scores
STRIP_WIDTH = 12288  # fixed, so that the matrix kernels are planned once
LONGEST_LINE = 26  # characters
PATCHES = 8
REAL_PATCHES = 2
RECENT_STRIPS = 100
USES_OF_A_STRIP = 3

# Weights in the losses.
STRUCK_WEIGHT = 0.3
TEXT_WEIGHT = 0.15  # beside the agreement with a teacher
MASK_WEIGHT = 2
OFFSET_WEIGHT = 0.5
SIZE_WEIGHT = 0.25
EASILY_MISSED_WEIGHT = 3
HALF_HEEDED_LOSS = 6  # nats: a line that costs more is likelier to be illegible or mislabelled, and counts for less


class Recipe(NamedTuple):
    make_network: Callable[[], nn.Module]
    batches: Callable[[Path, Random], Iterator[Batch]]
    loss: Callable[..., Tensor]


def line_batches(work: Path, random: Random, mix: Mix = ALL_PRINT) -> Iterator[Batch]:
    source = LineSamples(work, random, mix)
    while True:
        samples = _fill_strip(source)
        strip, spans = strips.join([sample.crop for sample in samples])
        pixels = functional.pad(torch.from_numpy(strip), (0, STRIP_WIDTH - strip.shape[1]))
        first_frames = torch.tensor([span.start for span in spans])
        frame_counts = torch.tensor([span.stop - span.start for span in spans])
        labels = torch.tensor([CLASS_OF[character] for sample in samples for character in sample.text])
        lengths = torch.tensor([len(sample.text) for sample in samples])
        struck = torch.zeros(STRIP_WIDTH // strips.FRAME)
        for sample, span in zip(samples, spans, strict=True):
            first, last = (max(0, round(column / strips.FRAME)) for column in sample.struck)
            struck[span][first:last] = 1
        yield pixels[None, None], first_frames, frame_counts, labels, lengths, struck


def _fill_strip(source: LineSamples) -> list[Sample]:
    samples: list[Sample] = []
    width = strips.GAP
    while True:
        sample = source.sample(LONGEST_LINE)
        width += sample.crop.shape[1] + strips.GAP
        if width > STRIP_WIDTH:
            return samples
        samples.append(sample)


def line_loss(
    scores: Tensor, first_frames: Tensor, frame_counts: Tensor, labels: Tensor, lengths: Tensor, struck: Tensor
) -> Tensor:
    frames = scores[0, 0]
    steps = torch.arange(int(frame_counts.max()), device=frames.device)
    frames_by_line = (first_frames + steps[:, None]).clamp(max=len(frames) - 1)
    log_probabilities = frames[:, CLASS_SCORES].log_softmax(-1)[frames_by_line]
    losses = functional.ctc_loss(log_probabilities, labels, frame_counts, lengths, reduction="none", zero_infinity=True)
    text_loss = HALF_HEEDED_LOSS * torch.log1p(losses / HALF_HEEDED_LOSS).sum()
    struck_loss = functional.binary_cross_entropy_with_logits(frames[:, STRUCK_SCORE], struck)
    return text_loss / lengths.sum() + STRUCK_WEIGHT * struck_loss


def taught_batches(work: Path, random: Random) -> Iterator[Batch]:
    """Lines with the shipped recogniser's scores. Making a strip costs more than learning from it."""
    teacher = Network("recogniser")
    recent: deque[Batch] = deque(maxlen=RECENT_STRIPS)
    for pixels, *truth in line_batches(work, random, MOSTLY_CLEAN_PRINT):
        (scores,) = teacher(pixels[0, 0].numpy())
        recent.append((pixels, torch.from_numpy(scores[:, CLASS_SCORES]).softmax(-1), *truth))
        yield recent[-1]
        yield from random.choices(recent, k=USES_OF_A_STRIP - 1)


def taught_loss(scores: Tensor, taught: Tensor, *truth: Tensor) -> Tensor:
    """Learning the teacher's every frame also puts each character in the same frame, so their readings can be mixed."""
    disagreement = functional.cross_entropy(scores[0, 0, :, CLASS_SCORES], taught)
    return disagreement + TEXT_WEIGHT * line_loss(scores, *truth)


def page_batches(work: Path, random: Random) -> Iterator[Batch]:
    source = PageSamples(work, random)
    real_pages = RealPages(work, random)
    real_count = REAL_PATCHES if real_pages.pages else 0
    recent = [source.sample() for _ in range(8 * PATCHES)]
    while True:
        # Drawing a patch costs more than learning from it, so each serves about twice.
        fresh = [source.sample() for _ in range((PATCHES - real_count) // 2)]
        recent = recent[len(fresh) :] + fresh
        real = [real_pages.sample() for _ in range(real_count)]
        patches, truths = zip(*random.sample(recent, PATCHES - real_count), *real, strict=True)
        pixels = np.stack([lines.network_input(patch) for patch in patches])
        yield torch.from_numpy(pixels)[:, None], torch.from_numpy(np.stack(truths))


def page_loss(scores: Tensor, truth: Tensor) -> Tensor:
    cells = scores.unflatten(3, (lines.CELLS_PER_STEP, lines.FIGURES_PER_CELL)).transpose(2, 3).flatten(1, 2)
    masks = [CORE, SIDEWAYS]
    emphasis = 1 + EASILY_MISSED_WEIGHT * truth[..., EASILY_MISSED]
    mask_loss = functional.binary_cross_entropy_with_logits(cells[..., masks], truth[..., masks], emphasis[..., None])
    weight = truth[..., CORE] * (truth[..., KNOWN] > 0.9) * emphasis

    def mean_error(figure: int) -> Tensor:
        errors = (cells[..., figure] - truth[..., figure]).abs()
        return (errors * weight).sum() / (weight.sum() + 1)

    return MASK_WEIGHT * mask_loss + OFFSET_WEIGHT * mean_error(OFFSET) + SIZE_WEIGHT * mean_error(SIZE)


RECIPES = {
    "small_recogniser": Recipe(SmallRecogniser, taught_batches, taught_loss),
    "recogniser": Recipe(Recogniser, line_batches, line_loss),
    "large_recogniser": Recipe(LargeRecogniser, partial(line_batches, mix=WIDENED_PRINT), line_loss),
    "line_finder": Recipe(LineFinder, page_batches, page_loss),
}
