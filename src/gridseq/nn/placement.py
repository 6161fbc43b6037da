"""Where each token of a sequence lands in the grid, without building the grid step by step.

The final grid is linear in the tokens. Going backwards from the last token, q[i, j] is the
chance that what now sits at (0, 0) ends at (i, j), and r[i] the chance that exactly i pushes are
still to come. Stepping back over a token with chances (update, push, skip):

    q'[i, j] = skip * q[i, j] + update * q[i, j-1] + (push * r[i-1] if j == 0)
    r'[i]    = (update + skip) * r[i] + push * r[i-1]

A token lands with weight (update + push) * q. The tag-cat project uses this recursion too.
"""

import os
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.library import custom_op
from torch.nn.functional import pad

lazy from gridseq.nn import scan_numba
lazy from gridseq.nn.scan_triton import TritonScan

UPDATE, PUSH, SKIP = range(3)


def placement_weights(actions: Tensor, rows: int, cols: int) -> Tensor:
    """actions (B, T, 3) -> the weight of each token in each cell, (B, T, rows, cols)."""
    actions = actions.to(torch.promote_types(actions.dtype, torch.float32))
    if actions.device.type == "cpu":
        return (_forward_op if torch.compiler.is_compiling() else _Scan.apply)(actions, rows, cols)
    if actions.is_cuda and os.environ.get("GRIDSEQ_TRITON") == "1":  # not yet run on a GPU
        return TritonScan.apply(actions, rows, cols)
    return scan_in_torch(actions, rows, cols)


def scan_in_torch(actions: Tensor, rows: int, cols: int) -> Tensor:
    """The scan in torch operations, for any device."""
    r = pad(actions.new_ones(len(actions), 1, 1), (0, 0, 0, rows - 1))  # (B, rows, 1)
    q = pad(r, (0, cols - 1))
    weights = []
    for step in reversed(actions[..., None, None].unbind(1)):
        update, push, skip = step.unbind(1)
        weights.append((update + push) * q)
        pushed = push * pad(r[:, :-1], (0, 0, 1, 0))
        q = skip * q + torch.cat([pushed, update * q[..., :-1]], -1)
        r = (update + skip) * r + pushed
    return torch.stack(weights[::-1], 1)


def landing_cells(choices: Tensor) -> tuple[Tensor, Tensor]:
    """Chosen actions (B, T) -> each token's row and column, (B, T) each; row -1 if skipped."""
    push, written = choices == PUSH, choices != SKIP
    pushes, writes = push.cumsum(1), written.cumsum(1)
    # A row ends just before the next push, or with the last token.
    total = writes[:, -1:]
    ends = torch.cat([torch.where(push, writes - 1, total)[:, 1:], total], 1)
    row_end = ends.flip(1).cummin(1).values.flip(1)
    return torch.where(written, pushes[:, -1:] - pushes, -1), row_end - writes


def _scan(actions: Tensor, rows: int, cols: int) -> Tensor:
    weights = actions.new_empty(*actions.shape[:2], rows, cols)
    scan_numba.forward(actions.detach().contiguous().numpy(), weights.numpy())
    return weights


def _scan_backward(actions: Tensor, d_weights: Tensor) -> Tensor:
    d_actions = actions.new_empty(actions.shape)
    given = (x.detach().contiguous().numpy() for x in (actions, d_weights))
    scan_numba.backward(*given, d_actions.numpy())
    return d_actions


class _Scan(torch.autograd.Function):
    """The kernels, called directly. Only a compiled graph needs the slower operator below."""

    @staticmethod
    def forward(ctx: Any, actions: Tensor, rows: int, cols: int) -> Tensor:
        ctx.save_for_backward(actions)
        return _scan(actions, rows, cols)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_weights: Tensor) -> tuple[Tensor, None, None]:
        return _scan_backward(ctx.saved_tensors[0], d_weights), None, None


_forward_op = custom_op("gridseq::placement_scan", _scan, mutates_args=(), device_types="cpu")
_backward_op = custom_op(
    "gridseq::placement_scan_backward", _scan_backward, mutates_args=(), device_types="cpu"
)
_forward_op.register_fake(lambda x, rows, cols: x.new_empty(*x.shape[:2], rows, cols))
_backward_op.register_fake(lambda actions, d_weights: actions.new_empty(actions.shape))
_forward_op.register_autograd(
    lambda ctx, d_weights: (_backward_op(*ctx.saved_tensors, d_weights), None, None),
    setup_context=lambda ctx, inputs, output: ctx.save_for_backward(inputs[0]),
)
