"""A systolic array (Kung and Leiserson, 1978) whose cells are one small network."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn.functional import rms_norm

from gridseq.nn.devices import arrays
lazy from gridseq.nn import blocks_numba, systolic_numba

PASSED, KEPT = range(2)
BLOCK = 128  # the cells of all examples that the kernels take at a time


def normalise(x: Tensor) -> Tensor:
    return rms_norm(x.float(), x.shape[-1:], eps=1e-6)


def gate(x: Tensor) -> Tensor:
    """(..., 2 H) -> (..., H): one half scales the other."""
    gate, value = x.chunk(2, -1)
    return gate.relu() * value


class SystolicArray(nn.Module):
    """A row of cells, one for each column of the input. Cell 0 gives an output at each step.

    A cell has two registers: one that it keeps, and one that it passes to the cell before it. At
    step t, it first joins its own column, column t and what it kept into a *draft*. From the draft
    and what it was passed, it then fills both registers anew. So every column meets every other,
    and what they make moves towards cell 0.

    Args:
        dim: The width of a column.
        register: The numbers in a register; a draft has twice as many. Few, with noise on them,
            force a discrete algorithm, and make each half of a step a small table to learn.
        hidden: The width of a cell's network.
        noise: The spread of the noise on the registers, in training. A draft gets half of it.
    """

    def __init__(self, dim: int, register: int, hidden: int, noise: float) -> None:
        super().__init__()
        self.register, self.noise = register, noise
        self.own = nn.Linear(dim, 4 * hidden)
        self.shown = nn.Linear(dim, 4 * hidden)
        self.recall = nn.Linear(register, 2 * hidden, bias=False)
        self.draft = nn.Linear(hidden, 2 * register)
        self.hear = nn.Linear(3 * register, 2 * hidden)
        self.think = nn.Linear(hidden, 2 * hidden)
        self.fill = nn.Linear(hidden, 2 * register)

    def _noisy(self, x: Tensor, spread: float) -> Tensor:
        return x.add(torch.randn_like(x), alpha=spread) if self.training else x

    def registers(self, columns: Tensor) -> Iterator[Tensor]:
        """columns (B, W, dim) -> after each step t, the registers (W - t, B, 2, register).

        Later cells are left out, since nothing that they hold could reach cell 0 in time.
        """
        columns = columns.transpose(0, 1)
        own_add, own_times = (x.contiguous() for x in self.own(columns).chunk(2, -1))
        shown_add, shown_times = self.shown(columns).chunk(2, -1)
        held = torch.zeros(len(columns) + 1, columns.shape[1], 2, self.register).to(columns.device)
        for add, times in zip(shown_add.unbind(), shown_times.unbind(), strict=True):
            passed, kept = held[1:, :, PASSED], held[:-1, :, KEPT]
            met = torch.addcmul(own_add[: len(kept)] + add, own_times[: len(kept)], times)
            draft = normalise(self.draft(gate(met + self.recall(kept))))
            x = gate(self.hear(torch.cat([self._noisy(draft, self.noise / 2), passed], -1)))
            held = normalise(self.fill(x + gate(self.think(x))).unflatten(-1, (2, -1)))
            yield held
            held = self._noisy(held, self.noise)

    def forward(self, columns: Tensor) -> Tensor:
        """columns (B, W, dim) -> what cell 0 passes on after each step, (B, W, register)."""
        size = min(BLOCK, blocks_numba.ONE_THREAD // self.think.weight.numel())
        if self.training and columns.is_cpu and len(columns) <= size:
            return self._run_in_kernels(columns, size - size % len(columns))
        return torch.stack([held[0, :, PASSED].clone() for held in self.registers(columns)], 1)

    def _run_in_kernels(self, columns: Tensor, size: int) -> Tensor:
        """Narrow cells are bound by memory and by calls to torch."""
        (batch, steps, _), columns = columns.shape, columns.transpose(0, 1)
        own, shown = self.own(columns).flatten(0, 1).T, self.shown(columns).mT
        items = batch * (steps + 1) * (steps + 2) // 2
        held, jitter = torch.randn(2, 2 * self.register, items).mul_(self.noise)
        held[:, : (steps + 1) * batch] = 0
        layers = self.draft, self.hear, self.think, self.fill
        matrices = [self.recall.weight, *(layer.weight for layer in layers)]
        biases = [torch.empty(0), *(layer.bias for layer in layers)]
        return _Steps.apply(size, held, jitter / 2, own.float(), shown.float(), *matrices, *biases)


class _Steps(torch.autograd.Function):
    """`systolic_numba` states the arguments."""

    @staticmethod
    def forward(
        ctx: Any, size: int, held: Tensor, jitter: Tensor, own: Tensor, shown: Tensor, *rest: Tensor
    ) -> Tensor:
        weights = arrays(*rest[: len(rest) // 2]), arrays(*rest[len(rest) // 2 :])
        ctx.given = arrays(own, shown, held, jitter), weights, size
        out = held.new_empty(len(shown), len(held) // 2, shown.shape[2])
        systolic_numba.forward(*ctx.given, out.numpy())
        return out.permute(2, 0, 1).contiguous()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor | None, ...]:
        given, weights, _ = ctx.given
        d_given, *d_weights = (tuple(map(np.zeros_like, x)) for x in (given[:2], *weights))
        systolic_numba.backward(
            *ctx.given, *arrays(d_out.permute(1, 2, 0)), *d_given, (*d_weights,)
        )
        return None, None, None, *map(torch.from_numpy, d_given + d_weights[0] + d_weights[1])
