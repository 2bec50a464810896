"""Train one network: `python -m pagemill.models.ocr.training.train recogniser|line_finder WORK --steps N`."""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from pagemill.models.ocr import lines, strips
from pagemill.models.ocr.alphabet import CLASS_OF
from pagemill.models.ocr.networks import Conv, LineFinder, Recogniser
from pagemill.models.ocr.training import page_samples
from pagemill.models.ocr.training.line_samples import LineSamples, Sample
from pagemill.models.ocr.training.muon import Muon

Batch = tuple[Tensor, ...]
STRIP_WIDTH = 12288  # fixed, so that the matrix kernels are planned once
PATCHES = 8
WARM_UP = 100


def line_batches(work: Path, random: Random) -> Iterator[Batch]:
    source = LineSamples(work, random)
    while True:
        samples: list[Sample] = []
        room = STRIP_WIDTH - strips.GAP
        while (room := room - (sample := source.sample(longest=26)).crop.shape[1] - strips.GAP) >= 0:
            samples.append(sample)
        strip, spans = strips.join([sample.crop for sample in samples])
        struck = torch.zeros(STRIP_WIDTH // strips.FRAME)
        for sample, span in zip(samples, spans, strict=True):
            first, last = (max(0, round(column / strips.FRAME)) for column in sample.struck)
            struck[span][first:last] = 1
        yield (
            functional.pad(torch.from_numpy(strip), (0, STRIP_WIDTH - strip.shape[1]))[None, None],
            torch.tensor([[span.start, span.stop - span.start] for span in spans]),
            torch.tensor([CLASS_OF[character] for sample in samples for character in sample.text]),
            torch.tensor([len(sample.text) for sample in samples]),
            struck,
        )


def line_loss(scores: Tensor, spans: Tensor, labels: Tensor, lengths: Tensor, struck: Tensor) -> Tensor:
    frames = scores[0, 0]
    steps = torch.arange(int(spans[:, 1].max()), device=frames.device)
    by_line = frames[:, :-1].log_softmax(-1)[(spans[:, 0] + steps[:, None]).clamp(max=len(frames) - 1)]
    spelling = functional.ctc_loss(by_line, labels, spans[:, 1], lengths, reduction="sum", zero_infinity=True)
    return spelling / lengths.sum() + 0.3 * functional.binary_cross_entropy_with_logits(frames[:, -1], struck)


def page_batches(work: Path, random: Random) -> Iterator[Batch]:
    source = page_samples.PageSamples(work, random)
    recent = [source.sample() for _ in range(8 * PATCHES)]
    while True:
        # Drawing a patch costs more than learning from it, so each serves about twice.
        recent = recent[PATCHES // 2 :] + [source.sample() for _ in range(PATCHES // 2)]
        patches, truths = zip(*random.sample(recent, PATCHES), strict=True)
        pixels = np.stack([lines.network_input(patch) for patch in patches])
        yield torch.from_numpy(pixels)[:, None], torch.from_numpy(np.stack(truths))


def page_loss(scores: Tensor, truth: Tensor) -> Tensor:
    cells = scores.unflatten(3, (2, 4)).transpose(2, 3).flatten(1, 2)
    masks = functional.binary_cross_entropy_with_logits(cells[..., :2], truth[..., :2])
    weight = truth[..., page_samples.CORE] * (truth[..., page_samples.KNOWN] > 0.9)
    offset, size = ((cells[..., 2:] - truth[..., 2:4]).abs() * weight[..., None]).sum((0, 1, 2)) / (weight.sum() + 1)
    return 2 * masks + 0.5 * offset + 0.25 * size


RECIPES: dict[str, tuple[Callable[[], nn.Module], Callable[[Path, Random], Iterator[Batch]], Callable[..., Tensor]]] = {
    "recogniser": (Recogniser, line_batches, line_loss),
    "line_finder": (LineFinder, page_batches, page_loss),
}


class Batches(IterableDataset[Batch]):
    def __init__(self, name: str, work: Path, seed: int) -> None:
        self.name, self.work, self.seed = name, work, seed

    def __iter__(self) -> Iterator[Batch]:
        cv2.setNumThreads(1)
        worker = get_worker_info()
        return RECIPES[self.name][1](self.work, Random(f"{self.seed}/{worker.id if worker else 0}"))


def _optimisers(network: nn.Module, rate: float) -> list[torch.optim.Optimizer]:
    matrices = {f"{name}.weight" for name, module in network.named_modules() if isinstance(module, Conv)}
    parameters = dict(network.named_parameters())
    return [
        Muon([parameters[name] for name in sorted(matrices)], rate),
        torch.optim.AdamW([parameters[name] for name in parameters if name not in matrices], rate, weight_decay=0),
    ]


def train(options: argparse.Namespace) -> None:
    torch.manual_seed(options.seed)
    torch.set_num_threads(options.threads)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    precision = torch.float32 if options.float32 else torch.bfloat16
    make_network, _, loss_of = RECIPES[options.network]
    network = make_network().to(device)
    if options.start:
        network.load_state_dict(torch.load(options.start, map_location=device))
    optimisers = _optimisers(network, options.rate)

    def share_of_rate(step: int) -> float:
        return min((step + 1) / WARM_UP, 1, (1 - step / options.steps) / max(options.decay, 1e-9))

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimiser, share_of_rate) for optimiser in optimisers]
    batches = DataLoader(Batches(options.network, options.work, options.seed), None, num_workers=options.workers)
    started, losses = time.monotonic(), []
    for step, batch in zip(range(1, options.steps + 1), batches, strict=False):
        pixels, *truth = (tensor.to(device) for tensor in batch)
        with torch.autocast(device, precision, enabled=device == "cuda" and not options.float32):
            loss = loss_of(network(pixels.to(precision)), *truth)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        losses.append(loss.item())
        if step % 250 == 0 or step == options.steps:
            print(f"step {step}  loss {np.mean(losses[-250:]):.4f}  {time.monotonic() - started:.0f} s", flush=True)
            torch.save(network.state_dict(), options.work / f"{options.network}.pt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=RECIPES)
    parser.add_argument("work", type=Path, help="holds the corpus and harvested lines, and gets the checkpoint")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--decay", type=float, default=0.6, help="the last share of steps, over which the rate falls")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--workers", type=int, default=0, help="processes that draw samples; a GPU needs many")
    parser.add_argument("--float32", action="store_true", help="faster on CPUs that have no bfloat16 instructions")
    train(parser.parse_args())


if __name__ == "__main__":
    main()
