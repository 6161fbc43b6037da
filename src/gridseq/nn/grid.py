"""`write_grid`: the grid that a sequence of actions builds."""

import torch
from torch import Tensor

from gridseq.nn.placement import landing_cells, placement_weights


def write_grid(actions: Tensor, tokens: Tensor, rows: int, cols: int) -> Tensor:
    """Write tokens into a grid, as in Kim, Nam, Kim and Jung's sequence-to-grid module.

    Args:
        actions: (B, T, 3) chances of top-list update, new-list push and no-op; or (B, T)
            integers that choose one of them.
        tokens: (B, T, D) embeddings.
        rows, cols: The grid's size. What is shifted past an edge is lost.

    Returns:
        (B, rows, cols, D), with the newest token at [0, 0].
    """
    expected = (*tokens.shape[:2], 3) if actions.is_floating_point() else tokens.shape[:2]
    if tokens.ndim != 3 or actions.shape != expected or min(rows, cols) < 1:
        raise ValueError(
            "write_grid takes actions (B, T, 3), tokens (B, T, D) and a positive size; got "
            f"{tuple(actions.shape)}, {tuple(tokens.shape)} and {rows} x {cols}"
        )
    batch, length, dim = tokens.shape
    if length == 0:
        return tokens.new_zeros(batch, rows, cols, dim)
    if not actions.is_floating_point():
        return _gather(actions, tokens, rows, cols)
    if _is_constant_one_hot(actions):
        return _gather(actions.argmax(-1), tokens, rows, cols)
    weights = placement_weights(actions, rows, cols).flatten(2).to(tokens.dtype)
    return torch.bmm(weights.mT, tokens).view(batch, rows, cols, dim)


def _is_constant_one_hot(actions: Tensor) -> bool:
    # Looking at values would stall a GPU and break a compiled graph.
    if actions.requires_grad or not actions.is_cpu or torch.compiler.is_compiling():
        return False
    return bool(((actions == 0) | (actions == 1)).all() and (actions.sum(-1) == 1).all())


def _gather(choices: Tensor, tokens: Tensor, rows: int, cols: int) -> Tensor:
    """Linear in T: each cell takes one token, or the zero vector that stands before them."""
    batch, length, dim = tokens.shape
    row, col = landing_cells(choices)
    cell = torch.where((row >= 0) & (row < rows) & (col < cols), row * cols + col, rows * cols)
    numbers = torch.arange(1, batch * length + 1, device=tokens.device).view(batch, length)
    source = cell.new_zeros(batch, rows * cols + 1).scatter(1, cell, numbers)[:, :-1]
    table = torch.cat([tokens.new_zeros(1, dim), tokens.flatten(0, 1)])
    return table.index_select(0, source.flatten()).view(batch, rows, cols, dim)
