"""Train one network: `python -m pagemill.models.ocr.training.train NETWORK WORK --steps N`."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from pagemill.models.ocr.networks import Conv, LargeRecogniser, Recogniser
from pagemill.models.ocr.training.muon import Muon
from pagemill.models.ocr.training.recipes import RECIPES, Batch, Recipe

WARM_UP_STEPS = 100
CHECKPOINT_STEPS = 250


class Batches(IterableDataset[Batch]):
    def __init__(self, recipe: Recipe, work: Path, seed: int) -> None:
        self.recipe = recipe
        self.work = work
        self.seed = seed

    def __iter__(self) -> Iterator[Batch]:
        cv2.setNumThreads(1)
        worker = get_worker_info()
        worker_id = worker.id if worker else 0
        return self.recipe.batches(self.work, Random(f"{self.seed}/{worker_id}"))


def _optimisers(network: nn.Module, rate: float) -> list[torch.optim.Optimizer]:
    matrices = {f"{name}.weight" for name, module in network.named_modules() if isinstance(module, Conv)}
    parameters = dict(network.named_parameters())
    return [
        Muon([parameters[name] for name in sorted(matrices)], rate),
        torch.optim.AdamW([parameters[name] for name in parameters if name not in matrices], rate, weight_decay=0),
    ]


def _starting_network(recipe: Recipe, options: argparse.Namespace) -> nn.Module:
    if options.grow:
        seed = Recogniser()
        seed.load_state_dict(torch.load(options.grow, map_location="cpu"))
        return LargeRecogniser(seed)
    network = recipe.make_network()
    if options.start:
        network.load_state_dict(torch.load(options.start, map_location="cpu"))
    return network


def train(options: argparse.Namespace) -> None:
    torch.manual_seed(options.seed)
    torch.set_num_threads(options.threads)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    precision = torch.float32 if options.float32 else torch.bfloat16
    recipe = RECIPES[options.network]
    network = _starting_network(recipe, options).to(device)
    optimisers = _optimisers(network, options.rate)

    def share_of_rate(step: int) -> float:
        rising = (step + 1) / WARM_UP_STEPS
        falling = (1 - step / options.steps) / max(options.decay, 1e-9)
        return min(rising, 1, falling)

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimiser, share_of_rate) for optimiser in optimisers]
    batches = DataLoader(Batches(recipe, options.work, options.seed), batch_size=None, num_workers=options.workers)
    started = time.monotonic()
    losses = []
    for step, batch in zip(range(1, options.steps + 1), batches, strict=False):
        pixels, *truth = (tensor.to(device) for tensor in batch)
        with torch.autocast(device, precision, enabled=device == "cuda" and not options.float32):
            loss = recipe.loss(network(pixels.to(precision)), *truth)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        losses.append(loss.item())
        if step % CHECKPOINT_STEPS == 0 or step == options.steps:
            recent_loss = np.mean(losses[-CHECKPOINT_STEPS:])
            print(f"step {step}  loss {recent_loss:.4f}  {time.monotonic() - started:.0f} s", flush=True)
            torch.save(network.state_dict(), options.work / f"{options.network}.pt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=RECIPES)
    parser.add_argument("work", type=Path, help="holds the corpus and harvested lines, and gets the checkpoint")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--grow", type=Path, help="the recogniser's weights, to make the large one from")
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--decay", type=float, default=0.6, help="the last share of steps, over which the rate falls")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--workers", type=int, default=0, help="processes that draw samples; a GPU needs many")
    parser.add_argument("--float32", action="store_true", help="faster on CPUs that have no bfloat16 instructions")
    train(parser.parse_args())


if __name__ == "__main__":
    main()
