"""The CPU's GRU, against torch's own."""

import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from gridseq.nn.gru import scan

sizes = st.integers(1, 6)


@given(sizes, sizes, sizes, sizes, st.integers(1, 3))
def test_values_and_gradients_are_torchs(batch, length, dim, width, layers):
    torch.manual_seed(0)
    cell = nn.GRU(dim, width, layers, batch_first=True).double()
    x = torch.randn(batch, length, dim, dtype=torch.double, requires_grad=True)
    probe = torch.randn(batch, length, width, dtype=torch.double)
    ours, plain = (
        [out, *torch.autograd.grad(out, [x, *cell.parameters()], probe)]
        for out in (scan(cell, x), cell(x)[0])
    )
    torch.testing.assert_close(ours, plain)


def test_a_backward_pass_inside_autocast():
    torch.manual_seed(0)
    cell, x = nn.GRU(8, 8, 2, batch_first=True), torch.randn(4, 20, 8, requires_grad=True)
    with torch.autocast("cpu", torch.bfloat16):
        (half,) = torch.autograd.grad(scan(cell, x).sum(), x)
    (full,) = torch.autograd.grad(cell(x)[0].sum(), x)
    assert (half - full).norm() < 0.03 * full.norm()
