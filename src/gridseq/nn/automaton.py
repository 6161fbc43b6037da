"""A neural automaton with stacks, after Joulin and Mikolov (2015), and with queues.

What the automaton knows between two symbols is its *view*: its state, then what each memory
offers. That is a stack's top, a queue's front, or zeros if the memory is empty. One step is

    own = state @ enter[symbol, :S] + bias[symbol]
    read = offers @ enter[symbol, S:]
    hidden = relu(own + read) in its first half, and own * (1 + read) in its second
    state, values, action logits = leave @ hidden + offset[symbol]

Without memories, all of `hidden` is relu(own). The state and each value are normalised. Each
memory then pushes its value, pops, or stays. In training these actions have chances, and a memory
is the blend of what it might hold.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn.functional import one_hot, pad, rms_norm

from gridseq.nn.devices import arrays, without_denormals
lazy from gridseq.nn import automaton_numba

PUSH, POP, STAY = range(3)
EPSILON = 1e-6
TABLE_GAIN = 5.0  # a symbol's actions must settle sooner than the weights around them
OVERRULE = 1e4  # before normalising, a term of this size leaves nothing of the others


class Layout(NamedTuple):
    state: int
    """The numbers in the state, S."""
    stacks: int
    queues: int
    value: int
    """The numbers in one entry of a memory, D."""
    depth: int
    """The entries that a blended memory keeps. Prediction has no such limit."""

    @property
    def memories(self) -> int:
        return self.stacks + self.queues

    @property
    def view(self) -> int:
        return self.state + self.memories * self.value


class Weights(NamedTuple):
    """V symbols, a view of Z numbers, H hidden units, and O = Z + two logits for each memory."""

    enter: Tensor  # (V, Z, H)
    bias: Tensor  # (V, H)
    leave: Tensor  # (O, H)
    offset: Tensor  # (V, O)


class Automaton(nn.Module):
    """The automaton's weights, and its run in training.

    Args:
        symbols: How many there are. Each has a matrix of its own.
        hidden: The width of the layer between two views.
        steered: Whether actions depend on the view. If not, the symbol alone sets them, and a
            step reads only the memories that it pops, as in a visibly pushdown automaton.
        noise, action_noise: The spread of the noise on views and on action logits, in training.
            It leaves only discrete algorithms working, and those hold at any length.
        single_entry: A symbol that pushes the first stack sets the state, whatever that was. What
            is nested is then read alike in any surroundings (Alur et al., 2005).
    """

    def __init__(
        self,
        symbols: int,
        layout: Layout,
        hidden: int,
        steered: bool = False,
        noise: float = 0.0,
        action_noise: float = 0.0,
        single_entry: bool = False,
    ) -> None:
        super().__init__()
        self.layout, self.steered = layout, steered
        self.noise, self.action_noise = noise, action_noise
        outputs = layout.view + 2 * layout.memories * steered
        # The symbols' matrices lie side by side, so that the optimizer sees one.
        enter = torch.randn(layout.view, symbols * hidden) / 2 / layout.view**0.5
        self.enter = nn.Parameter(enter)
        self.bias = nn.Parameter(0.1 * torch.randn(symbols, hidden))
        self.leave = nn.Parameter(torch.randn(outputs, hidden) / hidden**0.5)
        self.table = nn.Parameter(0.05 * torch.randn(symbols, layout.memories, 2))
        self.entry = nn.Parameter(torch.randn(symbols, layout.state)) if single_entry else None

    @torch.no_grad()
    def incline(self, memories: slice, actions: Tensor, logit: float) -> None:
        """Favour one action (V,) for each symbol in these memories, and disfavour the others."""
        signs = 2 * one_hot(actions, 3)[:, None, :STAY] - 1
        self.table[:, memories] += logit / TABLE_GAIN * signs

    def weights(self) -> Weights:
        layout = self.layout
        leave: Tensor = self.leave
        enter = self.enter.unflatten(1, self.bias.shape).transpose(0, 1)
        logits = TABLE_GAIN * self.table
        if layout.memories and not self.steered:
            pops = _chances(logits)[..., POP].repeat_interleave(layout.value, 1)
            enter = enter * pad(pops, (layout.state, 0), value=1)[..., None]
            leave = pad(leave, (0, 0, 0, 2 * layout.memories))
        offset = pad(logits.flatten(1), (layout.view, 0))
        if self.entry is not None:
            entries = OVERRULE * self.entry * (_chances(logits)[:, :1, PUSH] > 0.5)
            offset = offset + pad(entries, (0, offset.shape[1] - layout.state))
        return Weights(enter, self.bias, leave, offset)

    def forward(self, symbols: Tensor, lengths: Tensor) -> Tensor:
        """symbols (B, T) -> the view after each (B, T, Z), with blended memories.

        Views past a sequence's length (B,) mean nothing.
        """
        layout, weights = self.layout, self.weights()
        noise = self.enter.new_zeros(*symbols.shape, len(weights.leave))
        if self.training:
            noise.normal_()
            noise[..., : layout.view] *= self.noise
            noise[..., layout.view :] *= self.action_noise
        if symbols.is_cpu:
            return _Kernels.apply(layout, symbols, lengths, noise, *weights)
        return run_in_torch(layout, weights, symbols, noise)[0]


def run_in_torch(
    layout: Layout,
    weights: Weights,
    symbols: Tensor,
    noise: Tensor | None = None,
    hard: bool = False,
) -> tuple[Tensor, Tensor]:
    """The automaton in torch operations, for any device. `hard` takes the likeliest actions.

    symbols (B, T), noise (B, T, O) -> views (B, T, Z), and the actions' chances (B, T, M, 3).
    """
    if noise is None:
        noise = weights.leave.new_zeros(*symbols.shape, len(weights.leave))
    batch, memories, stacks = len(symbols), layout.memories, layout.stacks
    view = noise.new_zeros(batch, layout.view)
    depth = min(layout.depth, symbols.shape[1])
    entries = noise.new_zeros(batch, memories, depth, layout.value)  # the newest comes first
    held = torch.zeros_like(entries[:, stacks:])  # the chance that a queue still holds each entry
    is_stack = (torch.arange(memories, device=view.device) < stacks)[:, None, None]
    views, actions = [], []
    for symbol, jitter in zip(symbols.unbind(1), noise.unbind(1), strict=True):
        out = _hidden(layout, weights, symbol, view) @ weights.leave.T + weights.offset[symbol]
        state = rms_norm(out[:, : layout.state], [layout.state], eps=EPSILON)
        values = out[:, layout.state : layout.view].view(batch, memories, 1, layout.value)
        values = rms_norm(values, [layout.value], eps=EPSILON)
        chances = _chances((out + jitter)[:, layout.view :].view(batch, memories, 2))
        if hard:
            chances = one_hot(chances.argmax(-1), 3).to(chances.dtype)
        push, pop, _ = chances[..., None, None].unbind(2)

        entries = _blend(entries, values, push, pop * is_stack)
        held = _blend(held, torch.ones_like(values[:, stacks:]), push[:, stacks:], pop[:, stacks:])
        fronts = ((held - pad(held, (0, 0, -1, 1))) * entries[:, stacks:]).sum(2)
        view = torch.cat([state, entries[:, :stacks, 0].flatten(1), fronts.flatten(1)], 1)
        view = view + jitter[:, : layout.view]
        views.append(view)
        actions.append(chances)
    return torch.stack(views, 1), torch.stack(actions, 1)


def _chances(logits: Tensor) -> Tensor:
    """The logits of pushing and popping (..., 2) -> the chances of these and of staying."""
    return pad(logits, (0, 1)).softmax(-1)


def _hidden(layout: Layout, weights: Weights, symbol: Tensor, view: Tensor) -> Tensor:
    terms = view[..., None] * weights.enter[symbol]
    own = terms[:, : layout.state].sum(1) + weights.bias[symbol]
    read = terms[:, layout.state :].sum(1)
    if not layout.memories:
        return own.relu()
    half = own.shape[1] // 2
    return torch.cat([(own + read)[:, :half].relu(), (own * (1 + read))[:, half:]], 1)


def _blend(entries: Tensor, values: Tensor, push: Tensor, pop: Tensor) -> Tensor:
    """entries (B, M, depth, D), values (B, M, 1, D), chances (B, M, 1, 1) -> the new entries."""
    pushed = torch.cat([values, entries[:, :, :-1]], 2)
    popped = pad(entries, (0, 0, -1, 1))
    return push * pushed + pop * popped + (1 - push - pop) * entries


class _Kernels(torch.autograd.Function):
    """`run_in_torch` without the cost of some hundred calls a symbol."""

    @staticmethod
    def forward(
        ctx: Any, layout: Layout, symbols: Tensor, lengths: Tensor, noise: Tensor, *weights: Tensor
    ) -> Tensor:
        ctx.given = tuple(layout), arrays(*weights), *arrays(symbols, lengths)
        ctx.tape = automaton_numba.forward(*ctx.given, *arrays(noise))
        return torch.from_numpy(ctx.tape[0])[:, 1:]

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_views: Tensor) -> tuple[Tensor | None, ...]:
        with without_denormals():  # once a rule is learned, gradients vanish along the input
            gradients = automaton_numba.backward(*ctx.given, ctx.tape, *arrays(d_views))
        return None, None, None, None, *map(torch.from_numpy, gradients)
