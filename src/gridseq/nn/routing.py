"""Reordering a grid's rows by what they say, so that later layers find each in a fixed place."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from gridseq.nn.transformer import Stack


class RowRouter(nn.Module):
    """Each row is summarised, the summaries attend to each other, and each route picks a row."""

    def __init__(self, dim: int, rows: int, routes: int, width: int) -> None:
        super().__init__()
        self.find = nn.Linear(2 * dim, width)
        self.places = nn.Embedding(rows + 1, width)
        self.stack = Stack(2, width, 4, 2 * width)
        self.pick = nn.Linear(width, routes)
        self.gist = nn.Linear(width, width)

    def forward(self, grid: Tensor) -> tuple[Tensor, Tensor]:
        """grid (B, rows, cols, D) -> (B, routes, cols, D), and the whole grid's gist (B, 1, width).

        The grid must end in a blank column, so that further blank ones change nothing.
        """
        pairs = torch.cat([grid, pad(grid, (0, 0, -1, 1))], -1)
        summaries = pad(self.find(pairs).amax(2), (0, 0, 1, 0))  # place 0 stands for no row
        x = self.stack(summaries + self.places.weight)[0]
        weights = self.pick(x).softmax(1)[:, 1:]
        return torch.einsum("brk,brcd->bkcd", weights, grid), self.gist(x[:, :1])
