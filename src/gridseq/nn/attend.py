"""Scaled dot-product attention, by whichever way is faster on the device.

In bfloat16 on a CPU, torch's fused kernel is several times slower than plain matrix products.
There, attention is computed in blocks that fit the cache. Products also win for a single query.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

BLOCK = 1 << 20  # scores worked on at once
KEPT = 1 << 22  # up to this many weights are kept for the backward pass, and more are made again
CAUSAL_ROWS = 128  # a block of causal queries skips the keys after its last one

Index = tuple[slice, slice, slice]


def attend(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None = None,
    causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """q (B, heads, T, D), and k and v (B, heads, S, D) -> (B, heads, T, D).

    `mask` broadcasts to (B, heads, T, S). It is true where a query may look, or is added to the
    scores. Every query must be left some key.
    """
    scale = scale or q.shape[3] ** -0.5
    if q.is_cpu and q.shape[2] == 1 and mask is None and not causal:
        return (q * scale @ k.mT).softmax(-1) @ v
    if not (q.is_cpu and q.dtype == torch.bfloat16):
        return scaled_dot_product_attention(q, k, v, mask, is_causal=causal, scale=scale)
    if mask is not None:
        mask = torch.where(mask, 0, -torch.inf) if mask.dtype == torch.bool else mask
        mask = mask.to(q.dtype).expand(*q.shape[:3], k.shape[2])
    return InBlocks.apply((q * scale).contiguous(), k.contiguous(), v.contiguous(), mask, causal)


def _blocks(
    q: Tensor, k: Tensor, bias: Tensor | None, causal: bool
) -> Iterator[tuple[Index, Index, Tensor]]:
    """Each block's queries, its keys, and the attention weights between them."""
    batch, heads, length, _ = q.shape
    most = CAUSAL_ROWS if causal else max(CAUSAL_ROWS, BLOCK // (heads * k.shape[2]))
    rows = -(-length // max(1, round(length / most)))
    count = max(1, BLOCK // (heads * rows * k.shape[2]))
    future = q.new_full((rows, rows), -torch.inf).triu(1) if causal else None
    for top in range(0, length, rows):
        end = min(top + rows, length)
        for first in range(0, batch, count):
            examples = slice(first, first + count), slice(None)
            asking, seen = (*examples, slice(top, end)), (*examples, slice(end if causal else None))
            scores = q[asking] @ k[seen].mT
            if bias is not None:
                scores += bias[*asking, seen[2]]
            if future is not None:
                scores[..., top:] += future[: end - top, : end - top]
            yield asking, seen, torch.softmax(scores, -1, out=scores)


class InBlocks(torch.autograd.Function):
    """softmax(q k' + bias) v, where `bias` is (B, heads, T, S) or None."""

    @staticmethod
    def forward(
        ctx: Any, q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None, causal: bool
    ) -> Tensor:
        ctx.save_for_backward(q, k, v, bias)
        ctx.causal, ctx.kept, out = causal, [], torch.empty_like(q)
        for asking, seen, weights in _blocks(q, k, bias, causal):
            out[asking] = weights @ v[seen]
            if q.shape[:3].numel() * k.shape[2] <= KEPT:
                ctx.kept.append((asking, seen, weights))
        return out

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor | None, ...]:
        (q, k, v, bias), d_out = ctx.saved_tensors, d_out.contiguous()
        d_q, d_k, d_v = torch.empty_like(q), torch.zeros_like(k), torch.zeros_like(v)
        d_bias = bias.new_zeros(bias.shape) if ctx.needs_input_grad[3] else None
        kept, ctx.kept = ctx.kept, []
        for asking, seen, weights in kept or _blocks(q, k, bias, ctx.causal):
            d_v[seen].add_(weights.mT @ d_out[asking])
            d_scores = torch._softmax_backward_data(
                d_out[asking] @ v[seen].mT, weights, -1, q.dtype
            )
            d_q[asking] = d_scores @ k[seen]
            d_k[seen].add_(d_scores.mT @ q[asking])
            if d_bias is not None:
                d_bias[*asking, seen[2]] = d_scores
        return d_q, d_k, d_v, d_bias, None
