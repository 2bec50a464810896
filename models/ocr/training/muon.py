"""The Muon optimiser: momentum, made orthogonal before each step.

Muon is by Keller Jordan, Yuchen Jin, Vlado Boza, You Jiacheng, Franz Cesista, Laker Newhouse and Jeremy Bernstein
(2024, https://github.com/KellerJordan/Muon). The method and its Newton-Schulz coefficients are theirs. The scale that
matches AdamW's step is Moonshot's, as the documentation of `torch.optim.Muon` gives it.

torch's own does this with bfloat16 `addmm`, which on Arm CPUs costs eight times the rest of a step.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
WEIGHT_DECAY = 0.05
NEWTON_SCHULZ_STEPS = 4
LINEAR, CUBIC, QUINTIC = 3.4445, -4.775, 2.0315


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that push every singular value towards 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = (matrix / (matrix.norm() + 1e-7)).bfloat16().contiguous()
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = LINEAR * matrix + (QUINTIC * (gram @ gram) + CUBIC * gram) @ matrix
    return matrix


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], rate: float) -> None:
        super().__init__(matrices, {"lr": rate})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonalised(matrix.grad.lerp(momentum, MOMENTUM))
            # This scale makes a step as large as AdamW's, so both share one learning rate.
            size = 0.2 * max(matrix.shape) ** 0.5
            matrix.mul_(1 - group["lr"] * WEIGHT_DECAY)
            matrix.add_(direction, alpha=-group["lr"] * size)
