"""The placement scan and its adjoint as Triton kernels. `placement.py` states the recursion.

One program scans one sequence. A shift by a row or column is a store, a barrier and a load.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor


@triton.jit
def _states(
    actions: tl.tensor, q_all: tl.tensor, r_all: tl.tensor,
    length: tl.tensor, rows: tl.tensor, cols: tl.tensor, ROWS: tl.constexpr, COLS: tl.constexpr,
) -> None:  # fmt: skip
    i, j = tl.arange(0, ROWS)[:, None], tl.arange(0, COLS)[None, :]
    inside, cell = (i < rows) & (j < cols), i * cols + j
    q = ((i == 0) & (j == 0)).to(q_all.dtype.element_ty)
    r = (i == 0).to(q_all.dtype.element_ty)
    left = length
    while left > 0:
        left -= 1
        t = tl.program_id(0).to(tl.int64) * length + left
        q_now, r_now = q_all + t * rows * cols + cell, r_all + t * rows + i
        tl.store(q_now, q, inside)
        tl.store(r_now, r, i < rows)
        tl.debug_barrier()
        update, push = tl.load(actions + 3 * t), tl.load(actions + 3 * t + 1)
        skip = tl.load(actions + 3 * t + 2)
        pushed = push * tl.load(r_now - 1, (i > 0) & (i < rows), 0.0)
        moved = update * tl.load(q_now - 1, inside & (j > 0), 0.0)
        q = skip * q + tl.where(j == 0, pushed, moved)
        r = (update + skip) * r + pushed


@triton.jit
def _adjoints(
    actions: tl.tensor, q_all: tl.tensor, r_all: tl.tensor, d_weights: tl.tensor,
    d_actions: tl.tensor, dq_all: tl.tensor, dr_all: tl.tensor,
    length: tl.tensor, rows: tl.tensor, cols: tl.tensor, ROWS: tl.constexpr, COLS: tl.constexpr,
) -> None:  # fmt: skip
    i, j = tl.arange(0, ROWS)[:, None], tl.arange(0, COLS)[None, :]
    inside, cell = (i < rows) & (j < cols), i * cols + j
    b = tl.program_id(0).to(tl.int64)
    dq_rows, dr_rows = dq_all + b * rows * cols + i * cols, dr_all + b * rows + i
    dq = tl.zeros((ROWS, COLS), q_all.dtype.element_ty)
    dr = tl.zeros((ROWS, 1), q_all.dtype.element_ty)
    left = length
    while left > 0:
        t = (b + 1) * length - left
        left -= 1
        tl.store(dq_rows + j, dq, inside)
        tl.store(dr_rows, dr, i < rows)
        tl.debug_barrier()
        right = tl.load(dq_rows + j + 1, inside & (j + 1 < cols), 0.0)
        below = tl.load(dq_rows + cols, i + 1 < rows, 0.0) + tl.load(dr_rows + 1, i + 1 < rows, 0.0)
        tl.debug_barrier()
        q = tl.load(q_all + t * rows * cols + cell, inside, 0.0)
        r = tl.load(r_all + t * rows + i, i < rows, 0.0)
        given = tl.load(d_weights + t * rows * cols + cell, inside, 0.0)
        written, stayed = tl.sum(given * q), tl.sum(dr * r)
        tl.store(d_actions + 3 * t, written + tl.sum(right * q) + stayed)
        tl.store(d_actions + 3 * t + 1, written + tl.sum(below * r))
        tl.store(d_actions + 3 * t + 2, tl.sum(dq * q) + stayed)
        update, push = tl.load(actions + 3 * t), tl.load(actions + 3 * t + 1)
        skip = tl.load(actions + 3 * t + 2)
        dq = (update + push) * given + skip * dq + update * right
        dr = (update + skip) * dr + push * below


def _launch(kernel: Any, tensors: list[Tensor], shape: torch.Size) -> None:
    batch, length, rows, cols = shape
    blocks = triton.next_power_of_2(rows), triton.next_power_of_2(cols)
    kernel[(batch,)](*tensors, length, rows, cols, *blocks)


class TritonScan(torch.autograd.Function):
    """actions (B, T, 3) -> weights (B, T, rows, cols)."""

    @staticmethod
    def forward(ctx: Any, actions: Tensor, rows: int, cols: int) -> Tensor:
        actions = actions.contiguous()
        q = actions.new_empty(*actions.shape[:2], rows, cols)
        r = actions.new_empty(q.shape[:3])
        _launch(_states, [actions, q, r], q.shape)
        ctx.save_for_backward(actions, q, r)
        return q * actions[..., :2].sum(-1)[..., None, None]

    @staticmethod
    def backward(ctx: Any, d_weights: Tensor) -> tuple[Tensor, None, None]:
        actions, q, r = ctx.saved_tensors
        d_actions = torch.empty_like(actions)
        scratch = [q.new_empty(q[:, 0].shape), r.new_empty(r[:, 0].shape)]
        _launch(_adjoints, [actions, q, r, d_weights.contiguous(), d_actions, *scratch], q.shape)
        return d_actions, None, None
