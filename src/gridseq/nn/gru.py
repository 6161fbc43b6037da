"""A GRU that trains sooner on a CPU, where torch has no fused kernel for one.

Each token takes one product, and one kernel for its gates. The weights' gradients are computed for
all tokens at once.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn.functional import linear

from gridseq.nn.devices import arrays, full_precision_on_cuda
lazy from gridseq.nn import gru_numba


def scan(cell: nn.GRU | nn.LSTM, x: Tensor) -> Tensor:
    """The outputs (B, T, width) of a one-way, batch-first `cell` for x (B, T, dim), from zeros."""
    if not (isinstance(cell, nn.GRU) and x.is_cpu):
        with full_precision_on_cuda():
            return cell(x)[0]
    x = x.transpose(0, 1)
    for inward, own, inward_bias, own_bias in cell.all_weights:
        x = Recurrence.apply(linear(x, inward, inward_bias).to(own.dtype), own, own_bias)
    return x.transpose(0, 1)


class Recurrence(torch.autograd.Function):
    """The input's share of the gates (T, B, 3 H), in torch's order -> the states (T, B, H).

    It keeps `gates` (T, B, 4, H): reset, keep, the proposal, and the state's share of that.
    """

    @staticmethod
    def forward(ctx: Any, given: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        (length, batch, _), width = given.shape, weight.shape[1]
        states, own = given.new_zeros(length + 1, batch, width), given.new_empty(batch, 3 * width)
        gates, turned = given.new_empty(length, batch, 4, width), weight.T.contiguous()
        shared = arrays(given, own, bias, gates, states)
        for t, state in enumerate(states[:-1]):
            torch.mm(state, turned, out=own)
            gru_numba.step(t, *shared)
        ctx.save_for_backward(weight, states, gates)
        return states[1:].clone()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        weight, states, gates = ctx.saved_tensors
        d_given, d_own = gates.new_empty(2, *gates.shape[:2], 3, gates.shape[3])
        d_state = torch.zeros_like(states[0])
        shared = arrays(gates, states, d_out, d_state, d_given, d_own)
        d_own = d_own.flatten(2)
        for t, d_step in reversed([*enumerate(d_own)]):
            gru_numba.step_back(t, *shared)
            d_state.addmm_(d_step, weight)
        d_weight = d_own.flatten(0, 1).T @ states[:-1].flatten(0, 1)
        return d_given.flatten(2), d_weight, d_own.sum((0, 1))
