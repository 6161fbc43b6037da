"""The paper's grid decoders: bottleneck blocks, their attention variant, and TextCNN.

Grids stay (B, rows, cols, channels), so that a 1 x 1 convolution is one matrix product.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, pad


class Normed(nn.Module):
    """A layer followed by batch norm over the last axis."""

    def __init__(self, layer: nn.Module, channels: int) -> None:
        super().__init__()
        self.layer, self.norm = layer, nn.BatchNorm1d(channels)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.layer(x)
        normed: Tensor = self.norm(y.flatten(0, -2))
        return normed.view(y.shape)


class Convolution(nn.Module):
    """(B, R, C, channels) -> (B, R', C', filters)."""

    def __init__(
        self, channels: int, filters: int, size: tuple[int, int], padding: int = 0
    ) -> None:
        super().__init__()
        self.size, self.padding = size, padding
        self.kernel = nn.Linear(size[0] * size[1] * channels, filters)

    def forward(self, x: Tensor) -> Tensor:
        weight = self.kernel.weight.unflatten(1, (*self.size, -1)).permute(0, 3, 1, 2)
        y = conv2d(x.permute(0, 3, 1, 2), weight, self.kernel.bias, padding=self.padding)
        return y.permute(0, 2, 3, 1)


class LocalAttention(nn.Module):
    """One head over each cell's 3 x 3 neighbourhood, with row and column offset embeddings."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.project = nn.Linear(channels, 3 * channels, bias=False)
        self.row_offsets = nn.Parameter(torch.randn(3, 1, channels // 2))
        self.column_offsets = nn.Parameter(torch.randn(1, 3, channels - channels // 2))

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.project(x).chunk(3, -1)
        offsets = [part.expand(3, 3, -1) for part in (self.row_offsets, self.column_offsets)]
        scores = torch.stack([(q * key).sum(-1) for key in _neighbours(k)], -1)
        scores = (scores + q @ torch.cat(offsets, -1).flatten(0, 1).T) * q.shape[-1] ** -0.5
        inside = torch.cat(_neighbours(torch.ones_like(x[:1, ..., :1])), -1) > 0
        weights = scores.masked_fill(~inside, -torch.inf).softmax(-1).split(1, -1)
        terms = [weight * value for weight, value in zip(weights, _neighbours(v), strict=True)]
        return sum(terms[1:], terms[0])


def _neighbours(x: Tensor) -> list[Tensor]:
    padded, (rows, cols) = pad(x, (0, 0, 1, 1, 1, 1)), x.shape[1:3]
    return [padded[:, i : i + rows, j : j + cols] for i in range(3) for j in range(3)]


class Bottleneck(nn.Module):
    """(B, R, C, channels) -> (B, R, C, 4 width), with a projected shortcut."""

    def __init__(self, channels: int, width: int, attention: bool = False) -> None:
        super().__init__()
        middle = LocalAttention(width) if attention else Convolution(width, width, (3, 3), 1)
        self.body = nn.Sequential(
            Normed(nn.Linear(channels, width, bias=False), width),
            nn.ReLU(),
            Normed(middle, width),
            nn.ReLU(),
            Normed(nn.Linear(width, 4 * width, bias=False), 4 * width),
        )
        self.shortcut = Normed(nn.Linear(channels, 4 * width, bias=False), 4 * width)

    def forward(self, x: Tensor, rows: int | None = None) -> Tensor:
        """With `rows`, only so many rows from the top are made."""
        *narrow, widen = self.body
        y = x
        for layer in narrow:
            y = layer(y)
        y = y[:, :rows]
        return (widen(y) + self.shortcut(x[:, :rows])).relu_()


class TextCNN(nn.Module):
    """Filters of several sizes, each pooled by its maximum (Kim, 2014)."""

    def __init__(self, channels: int, filters: int, sizes: Sequence[tuple[int, int]]) -> None:
        super().__init__()
        self.sizes = sizes
        self.banks = nn.ModuleList(Convolution(channels, filters, size) for size in sizes)

    def forward(self, x: Tensor, real: Tensor | None = None) -> Tensor:
        """x (B, R, C, channels), real columns (B, C) -> (B, filters * len(sizes))."""
        pooled = []
        for bank, (_, span) in zip(self.banks, self.sizes, strict=True):
            if real is None:
                found = bank(x).relu()
            else:  # one window starts at each real column, whatever else is in the batch
                found = bank(pad(x, (0, 0, 0, span - 1))).relu() * real[:, None, :, None]
            pooled.append(found.amax((1, 2)))
        return torch.cat(pooled, -1)
