"""Attention in blocks, against torch's own."""

from unittest.mock import patch

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import scaled_dot_product_attention

from gridseq.nn import attend as module
from gridseq.nn.attend import InBlocks, attend

sizes = st.integers(1, 12)


def with_gradients(out, leaves):
    probe = torch.linspace(-1, 1, out.numel()).view(out.shape).to(out.dtype)
    return [x.double() for x in (out, *torch.autograd.grad(out, leaves, probe))]


@given(sizes, sizes, sizes, st.sampled_from(["plain", "causal", "bias"]), sizes, st.booleans())
def test_any_cut_into_blocks_gives_the_same_values_and_gradients(
    batch, length, keys, kind, block, keeps
):
    torch.manual_seed(0)
    keys = length if kind == "causal" else keys
    shapes = [(length, 4), (keys, 4), (keys, 4), (length, keys)][: 3 + (kind == "bias")]
    leaves = [torch.randn(batch, 2, *s, dtype=torch.double, requires_grad=True) for s in shapes]
    arguments = [*leaves, None][:4]
    with patch.multiple(module, BLOCK=20 * block, CAUSAL_ROWS=3, KEPT=keeps * 10**6):
        ours = with_gradients(InBlocks.apply(*arguments, kind == "causal"), leaves)
    plain = scaled_dot_product_attention(*arguments, is_causal=kind == "causal", scale=1.0)
    torch.testing.assert_close(ours, with_gradients(plain, leaves))


@given(sizes, sizes, st.booleans())
def test_a_single_query(batch, keys, causal):
    torch.manual_seed(0)
    q, k, v = (torch.randn(batch, 2, length, 4) for length in (1, keys, keys))
    plain = scaled_dot_product_attention(q, k, v, is_causal=causal)
    torch.testing.assert_close(attend(q, k, v, causal=causal), plain)


@pytest.mark.parametrize("kind", ["plain", "causal", "padding", "bias"])
def test_bfloat16_is_close_to_float32(kind):
    torch.manual_seed(0)
    leaves = [torch.randn(3, 2, 300, 16, requires_grad=True) for _ in range(3)]
    mask = None
    if kind == "padding":
        mask = (torch.arange(300) < torch.tensor([[1], [170], [300]]))[:, None, None]
    if kind == "bias":
        leaves.append(mask := torch.randn(1, 2, 300, 300, requires_grad=True))
    half = attend(*(x.bfloat16() for x in leaves[:3]), mask, kind == "causal")
    full = attend(*leaves[:3], mask, kind == "causal")
    for ours, plain in zip(with_gradients(half, leaves), with_gradients(full, leaves), strict=True):
        assert (ours - plain).norm() < 0.03 * plain.norm()
