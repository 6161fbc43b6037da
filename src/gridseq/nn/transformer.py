"""Transformer stacks over embedded sequences: an encoder, or with a `Context`, a decoder."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, cast

import torch
from torch import Tensor, nn

from gridseq.nn.attention import Attention, Cache
from gridseq.nn.positions import Codes, Relative, sinusoids


@dataclass
class Context:
    """What a decoder attends to, and what it keeps between calls while it decodes."""

    memory: Tensor
    """The encoder's output, (B, S, D)."""
    mask: Tensor | None = None
    """(B, 1, 1, S), true for real tokens."""
    codes: Codes | None = None
    """Position channels for cross-attention."""
    places: int = 0
    """The length of the key/value cache; 0 for none."""
    start: int = 0
    """How many cached places precede this call's input."""
    positions: Tensor | None = None
    """Each output's position, (B, T), where those are drawn at random."""
    record: list[Tensor] | None = None
    caches: dict[tuple[str, int], Cache] = field(default_factory=dict)

    def cache(self, role: str, depth: int) -> Cache | None:
        return self.caches.setdefault((role, depth), Cache(self.places)) if self.places else None


class Layer(nn.Module):
    """Self-attention, cross-attention and a feed-forward part, the first two optional."""

    def __init__(
        self,
        width: int,
        heads: int,
        hidden: int,
        pre_norm: bool = True,
        own: bool = True,
        cross: bool = False,
        relative: Relative | None = None,
    ) -> None:
        super().__init__()
        self.pre_norm = pre_norm
        self.own = Attention(width, heads, relative) if own else None
        self.cross = Attention(width, heads) if cross else None
        self.feed = nn.Sequential(
            nn.Linear(width, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, width)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(1 + own + cross))

    def forward(
        self, x: Tensor, mask: Tensor | None = None, context: Context | None = None, depth: int = 0
    ) -> Tensor:
        """x (B, T, D) -> (B, T, D). With a `context`, self-attention is causal."""
        parts: list[Callable[[Tensor], Tensor]] = []
        own, cross, c = self.own, self.cross, context
        if own and c:
            parts.append(lambda y: own.causal(y, c.cache("own", depth), c.start))
        elif own:
            parts.append(lambda y: own(y, mask))
        if cross and c:
            cache = c.cache("cross", depth)
            parts.append(lambda y: cross.cross(y, c.memory, c.mask, cache, c.codes, c.record))
        parts.append(self.feed)
        for part, norm in zip(parts, self.norms, strict=True):
            x = x + part(norm(x)) if self.pre_norm else norm(x + part(x))
        return x

    def first(self, x: Tensor, mask: Tensor | None) -> Tensor:
        """What a pre-norm encoder layer gives its first place, (B, 1, D), in time linear in T."""
        assert self.own and self.pre_norm
        y = self.norms[0](x)
        x = x[:, :1] + self.own.cross(y[:, :1], y, mask)
        return x + self.feed(self.norms[1](x))


class Stack(nn.Module):
    """`depth` layers in a row. Further arguments are those of `Layer`."""

    def __init__(
        self, depth: int, width: int, heads: int, hidden: int, pre_norm: bool = True, **parts: Any
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            Layer(width, heads, hidden, pre_norm, **parts) for _ in range(depth)
        )
        self.norm = nn.LayerNorm(width) if pre_norm else nn.Identity()

    def forward(
        self, x: Tensor, mask: Tensor | None = None, context: Context | None = None
    ) -> tuple[Tensor, Tensor | None]:
        """x (B, T, D) -> (B, T, D), and no ponder cost."""
        for depth, layer in enumerate(self.layers):
            x = layer(x, mask, context, depth)
        return self.norm(x), None

    def first(self, x: Tensor, mask: Tensor | None) -> Tensor:
        """The encoder's output at its first place, (B, 1, D). The last layer skips the others."""
        *earlier, last = cast("list[Layer]", self.layers)
        for layer in earlier:
            x = layer(x, mask)
        return self.norm(last.first(x, mask))


class UniversalStack(nn.Module):
    """One layer applied up to `depth` times, each place halting on its own (Dehghani et al.)."""

    def __init__(
        self, depth: int, width: int, heads: int, hidden: int, pre_norm: bool = True, **parts: Any
    ) -> None:
        super().__init__()
        self.depth = depth
        self.layer = Layer(width, heads, hidden, pre_norm, **parts)
        self.norm = nn.LayerNorm(width)
        self.halt = nn.Linear(width, 1)
        nn.init.constant_(self.halt.bias, -1.0)

    def forward(
        self, x: Tensor, mask: Tensor | None = None, context: Context | None = None
    ) -> tuple[Tensor, Tensor]:
        """x (B, T, D) -> the halting-weighted state (B, T, D), and the ponder cost (B, T)."""
        out = torch.zeros_like(x)
        left, cost = torch.ones_like(x[..., :1]), torch.zeros_like(x[..., :1])
        for depth, signal in enumerate(sinusoids(self.depth, x.shape[-1], x.device)):
            running = left > 0
            x = torch.where(running, self.layer(x + signal, mask, context, depth), x)
            state = self.norm(x)
            chance = self.halt(state).sigmoid()
            halts = (chance > left - 0.01) | (depth == self.depth - 1)
            share = torch.where(halts, left, chance)
            out, cost, left = out + share * state, cost + running + halts * left, left - share
        return out, cost[..., 0]


def key_mask(real: Tensor | None) -> Tensor | None:
    """(B, S), true for real tokens -> the form that attention takes."""
    return None if real is None else real[:, None, None, :]
