"""Fine-tune the encoder, with the rankers' loss: a softmax over a question's spans and "none"."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pagemill.models.fields.encoder import tokens_of
from pagemill.models.fields.training.encoder_network import EncoderNetwork
from pagemill.models.fields.training.span_questions import Document
from pagemill.models.fields.vocabulary import UNKNOWN, Vocabulary

RATE = 1.5e-4
NEW_LAYERS_RATE = 1.5e-3  # for the heads and the embeddings of layout, which start from nothing
WARM_UP = 0.06  # of the steps
HIDDEN_PIECES = 0.05  # so that it goes by the sentence, and not by a name or a number that it has seen
BATCH_PIECES = 700


class Example(NamedTuple):
    """A document as tensors. `firsts`, `lasts`, `outputs`, `questions` and `right` have an entry for each span."""

    pieces: Tensor
    traits: Tensor
    lengths: list[int]
    firsts: Tensor
    lasts: Tensor
    outputs: Tensor
    questions: Tensor
    right: Tensor

    @classmethod
    def of(cls, document: Document, vocabulary: Vocabulary, outputs: Sequence[str]) -> "Example":
        tokens = [tokens_of(passage, vocabulary) for passage in document.passages]
        lengths = [len(own.pieces) for own in tokens]
        starts = np.cumsum([0, *lengths])
        rows = []
        for number, question in enumerate(document.questions):
            for span, is_right in zip(question.spans, question.right, strict=True):
                first, last = starts[span.passage] + np.array(tokens[span.passage].bounds(span.words))
                rows.append((first, last, outputs.index(question.output), number, is_right))
        pieces = torch.from_numpy(np.concatenate([own.pieces for own in tokens]))
        traits = torch.from_numpy(np.concatenate([own.traits for own in tokens]))
        return cls(pieces, traits, lengths, *torch.tensor(rows).T)


def span_scores(network: EncoderNetwork, example: Example) -> Tensor:
    pieces = example.pieces
    if network.training:
        pieces = pieces.masked_fill(torch.rand(len(pieces)) < HIDDEN_PIECES, UNKNOWN)
    with torch.autocast("cpu", torch.bfloat16):
        opens, fills, closes = network(pieces, example.traits, example.lengths).chunk(3, dim=1)
    firsts, lasts, outputs = example.firsts, example.lasts, example.outputs
    running = fills.cumsum(dim=0)
    inside = running[lasts, outputs] - running[firsts, outputs] + fills[firsts, outputs]
    return opens[firsts, outputs] + inside / (lasts - firsts + 1) + closes[lasts, outputs]


def losses(scores: Tensor, example: Example) -> Tensor:
    """One for each question."""
    odds = scores.clamp(-30, 30).exp()
    nothing = torch.zeros(int(example.questions[-1]) + 1)
    total = 1 + nothing.index_add(0, example.questions, odds)
    right = nothing.index_add(0, example.questions, odds * example.right)
    return total.log() - torch.where(right > 0, right, 1).log()


def fine_tune(network: EncoderNetwork, epochs: Sequence[Sequence[Example]]) -> None:
    """`epochs` has the examples for each pass."""
    new = [*network.heads.parameters(), *network.traits.parameters()]
    pretrained = [*network.norm.parameters(), *network.layers.parameters()]
    groups = [{"params": pretrained, "lr": RATE}, {"params": new, "lr": NEW_LAYERS_RATE}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    batches = _batches(epochs)

    def share_of_rate(step: int) -> float:
        done = (step + 1) / (len(batches) + 1)
        return min(done / WARM_UP, 1 - done)

    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, share_of_rate)
    network.train()
    for batch in batches:
        for example in batch:
            losses(span_scores(network, example), example).sum().backward()
        torch.nn.utils.clip_grad_norm_([*pretrained, *new], 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    network.eval()


def _batches(epochs: Sequence[Sequence[Example]]) -> list[list[Example]]:
    shuffler = random.Random(1)
    batches: list[list[Example]] = [[]]
    for examples in epochs:
        for example in shuffler.sample(examples, len(examples)):
            if sum(len(other.pieces) for other in batches[-1]) >= BATCH_PIECES:
                batches.append([])
            batches[-1].append(example)
    return batches
