"""Position signals: sinusoids for sequences, and coordinates for the cells of a matrix."""

import torch
from torch import Tensor, nn

from gridseq.limits import MATRIX_SIDE


def sinusoids(end: int, width: int, device: torch.device | None = None, start: int = 0) -> Tensor:
    """(end - start, width)."""
    channel = torch.arange(width, device=device)
    angles = torch.arange(start, end, device=device)[:, None] * 1e-4 ** (channel // 2 * 2 / width)
    return torch.where(channel % 2 == 0, angles.sin(), angles.cos())


def binary_code(index: Tensor, bits: int) -> Tensor:
    """Integers (...) -> their binary digits as -1 and 1, (..., bits)."""
    return (index[..., None] >> torch.arange(bits, device=index.device) & 1) * 2.0 - 1.0


class Coordinates(nn.Module):
    """Query and key channels that let an output cell attend to input cells by row and column.

    A key is the binary code of its cell's row and column. Each half of a query is a learned
    mixture of the codes of the output cell's views: its row or its column, counted from either
    edge, moved cyclically by up to `reach`. The weights belong to views and not to bits, so a
    larger matrix only lengthens the code, and no size is built in.
    """

    def __init__(self, heads: int, reach: int = 2) -> None:
        super().__init__()
        self.reach = reach
        self.views = nn.Parameter(0.1 * torch.randn(heads, 2, 4 * (2 * reach + 1)))
        self.gain = nn.Parameter(torch.full((heads,), 2.0))

    def forward(
        self, source: Tensor, source_shape: Tensor, target: Tensor, target_shape: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Cells (B, S or T, 2) and shapes (B, 2) -> queries and keys (B, heads, T or S, C)."""
        # Looking at the sides would stall a GPU. Spare bits change no attention weight.
        longest = int(source_shape.max()) if source.is_cpu else min(source.shape[1], MATRIX_SIDE)
        bits = max(1, (longest - 1).bit_length())
        edges = torch.cat([target, target_shape[:, None] - 1 - target], -1)  # (B, T, 4)
        moves = torch.arange(-self.reach, self.reach + 1, device=target.device)
        views = (edges[..., None] + moves).flatten(2)[:, :, None]  # (B, T, 1, V)
        codes = binary_code(views % source_shape[:, None, :, None], bits)  # (B, T, 2, V, bits)
        weights = self.views.softmax(-1) * self.gain[:, None, None]
        queries = torch.einsum("hav,btavc->bhtac", weights, codes).flatten(3)
        keys = binary_code(source, bits).flatten(2)[:, None]
        return queries, keys.expand(-1, len(self.gain), -1, -1)
