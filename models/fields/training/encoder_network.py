"""The encoder in torch: the first layers of a pretrained BERT, with embeddings for layout and heads for spans."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from pagemill.models.fields.encoder import MOST_PIECES, TRAITS

WIDTH = 384
HEADS = 12
EPSILON = 1e-12
PRIOR = -1.0  # of each of a span's three scores: most candidates are not the value


class _Layer(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor], number: int) -> None:
        super().__init__()

        def loaded(module: nn.Module, *names: str) -> nn.Module:
            for part in ("weight", "bias"):
                stacked = torch.cat([weights[f"encoder.layer.{number}.{name}.{part}"] for name in names])
                getattr(module, part).data.copy_(stacked)
            return module

        projections = [f"attention.self.{name}" for name in ("query", "key", "value")]
        self.project = loaded(nn.Linear(WIDTH, 3 * WIDTH), *projections)
        self.mix = loaded(nn.Linear(WIDTH, WIDTH), "attention.output.dense")
        self.first_norm = loaded(nn.LayerNorm(WIDTH, EPSILON), "attention.output.LayerNorm")
        self.widen = loaded(nn.Linear(WIDTH, 4 * WIDTH), "intermediate.dense")
        self.narrow = loaded(nn.Linear(4 * WIDTH, WIDTH), "output.dense")
        self.second_norm = loaded(nn.LayerNorm(WIDTH, EPSILON), "output.LayerNorm")

    def forward(self, states: Tensor, lengths: Sequence[int] | None) -> Tensor:
        projected = self.project(states).float()
        if lengths is None:
            attended = _attended(projected)
        else:
            attended = torch.cat([_attended(passage) for passage in projected.split(lengths)])
        states = self.first_norm(states + self.mix(attended))
        return self.second_norm(states + self.narrow(_gelu(self.widen(states).float())))


def _gelu(values: Tensor) -> Tensor:
    """The sigmoid approximation, whose gradient a CPU works out several times as fast."""
    return values * torch.sigmoid(1.702 * values)


@torch.autocast("cpu", enabled=False)  # small products are faster in float32
def _attended(projected: Tensor) -> Tensor:
    query, key, value = projected.view(-1, 3, HEADS, WIDTH // HEADS).permute(1, 2, 0, 3).unbind()
    weights = (query * (WIDTH // HEADS) ** -0.5 @ key.transpose(1, 2)).softmax(dim=-1)
    return (weights @ value).transpose(0, 1).reshape(-1, WIDTH)


class EncoderNetwork(nn.Module):
    """`weights` are a BERT's, and `rows` are those of its pieces that are kept. Their embeddings do not learn."""

    def __init__(self, weights: Mapping[str, Tensor], rows: Sequence[int], layers: int, outputs: int) -> None:
        super().__init__()
        self.pieces = nn.Embedding.from_pretrained(weights["embeddings.word_embeddings.weight"][list(rows)])
        positions = weights["embeddings.position_embeddings.weight"][:MOST_PIECES]
        self.positions = nn.Embedding.from_pretrained(positions + weights["embeddings.token_type_embeddings.weight"][0])
        self.traits = nn.Embedding.from_pretrained(torch.zeros(TRAITS, WIDTH), freeze=False)
        self.norm = nn.LayerNorm(WIDTH, EPSILON)
        self.norm.load_state_dict({part: weights[f"embeddings.LayerNorm.{part}"] for part in ("weight", "bias")})
        self.layers = nn.ModuleList(_Layer(weights, number) for number in range(layers))
        self.heads = nn.Linear(WIDTH, 3 * outputs)
        nn.init.zeros_(self.heads.weight)
        nn.init.constant_(self.heads.bias, PRIOR)

    def forward(self, pieces: Tensor, traits: Tensor, lengths: Sequence[int] | None = None) -> Tensor:
        """Several passages may come end to end, with their `lengths`. That spares the work on padding."""
        if lengths is None:
            positions = torch.arange(pieces.shape[0])
        else:
            positions = torch.cat([torch.arange(length) for length in lengths])
        states = self.norm(self.pieces(pieces) + self.positions(positions) + self.traits(traits).sum(dim=1))
        states = functional.dropout(states, 0.1, self.training)
        for layer in self.layers:
            states = layer(states, lengths)
        return self.heads(functional.dropout(states, 0.1, self.training)).float()
