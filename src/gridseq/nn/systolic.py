"""A systolic array (Kung and Leiserson, 1978) whose cells are one small network."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn.functional import pad, rms_norm

from gridseq.nn.devices import arrays
lazy from gridseq.nn import blocks_numba, lanes, noise, systolic_numba

PASSED, KEPT = range(2)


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
        if self.training and columns.is_cpu:
            with torch.autocast("cpu", enabled=False):
                return self._run_in_kernels(columns.float())
        return torch.stack([held[0, :, PASSED].clone() for held in self.registers(columns)], 1)

    def _run_in_kernels(self, columns: Tensor) -> Tensor:
        """In torch, the cells are bound by memory and by the cost of calls."""
        (batch, steps, dim), group = columns.shape, lanes.FOLDED
        padded = pad(columns, (0, 0, 0, systolic_numba.SPARE, 0, -batch % group))
        items = padded.unflatten(0, (-1, group)).permute(3, 0, 2, 1)  # (dim, groups, cells, group)
        flat = items.reshape(dim, -1)
        own, shown = (torch.addmm(x.bias[:, None], x.weight, flat) for x in (self.own, self.shown))
        shape = steps + 1, 2 * self.register, flat.shape[1]
        held, jitter = (noise.gaussian(shape, self.noise * x, flat.device) for x in (1, 0.5))
        held[0] = 0
        layers = self.draft, self.hear, self.think, self.fill
        matrices = [self.recall.weight, *(layer.weight for layer in layers)]
        biases = [flat.new_zeros(len(matrices[0]), 1), *(layer.bias[:, None] for layer in layers)]
        out = _Steps.apply(held, jitter, own, shown, *matrices, *biases)
        return out.view(-1, *items.shape[1:]).permute(1, 3, 2, 0).flatten(0, 1)[:batch, :steps]


class _Steps(torch.autograd.Function):
    """`systolic_numba` states the arguments."""

    @staticmethod
    def forward(
        ctx: Any, held: Tensor, jitter: Tensor, own: Tensor, shown: Tensor, *rest: Tensor
    ) -> Tensor:
        weights = arrays(*rest[: len(rest) // 2]), arrays(*rest[len(rest) // 2 :])
        out = own.new_zeros(held.shape[1] // 2, own.shape[1])
        room = systolic_numba.make_room(len(out), len(own) // 4)
        ctx.given = arrays(own, shown, held, jitter), weights, room
        systolic_numba.forward(*ctx.given, out.numpy())
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor | None, ...]:
        (own, _, held, _), weights, _ = ctx.given
        d_own, d_shown, d_held = (d_out.new_zeros(x.shape) for x in (own, own, held[0]))
        d_matrices, d_biases = (blocks_numba.folded(*x) for x in weights)
        systolic_numba.backward(
            *ctx.given, *arrays(d_out, d_held), arrays(d_own, d_shown), (d_matrices, d_biases)
        )
        return None, None, d_own, d_shown, *map(blocks_numba.unfolded, d_matrices + d_biases)
