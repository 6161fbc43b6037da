"""What the kernels are built from: lanes, and the noise of training."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numba import TypingError, njit
from scipy import stats

from gridseq.nn import lanes
from gridseq.nn.lanes import FOLDED, LANES
from gridseq.nn.noise import gaussian

CPU = torch.device("cpu")


@njit
def use_everything(x, start, out):
    a, b = lanes.get(x, 0, start), lanes.get_repeated(x, 1, start)
    total = lanes.splat(2)
    total += lanes.where_positive(a, b) - 3 * a
    lanes.put(total / lanes.sqrt(b * b + 0.5), out, 0, start)
    lanes.add_folded(a, out, 1)


@given(st.integers(0, 99), st.integers(0, 5))
def test_lanes_compute_what_numpy_does_and_touch_nothing_else(seed, start):
    x, out = np.random.default_rng(seed).standard_normal((2, 2, LANES + 5), np.float32)
    a, b = x[0, start : start + LANES], np.resize(x[1, start : start + FOLDED], LANES)
    expected = out.copy()
    expected[0, start : start + LANES] = (2 + b * (a > 0) - 3 * a) / np.sqrt(b * b + 0.5)
    expected[1, :FOLDED] += a.reshape(-1, FOLDED).sum(0)
    use_everything(x, start, out)
    np.testing.assert_allclose(out, expected, atol=1e-5)


def test_a_matrix_that_lanes_would_misread_does_not_compile():
    out = np.zeros((2, LANES), np.float32)
    for wrong in (out.astype(np.float64), np.asfortranarray(out)):
        with pytest.raises(TypingError):
            use_everything(wrong, 0, out)


def test_noise_is_gaussian_and_follows_from_the_seed():
    torch.manual_seed(0)
    first, second = (gaussian((3, 33_333), 0.5, CPU).flatten() for _ in range(2))
    assert stats.kstest(first / 0.5, stats.norm.cdf).pvalue > 0.01
    assert torch.stack([first, second, first.roll(1)]).corrcoef()[0, 1:].abs().max() < 0.02
    torch.manual_seed(0)
    assert gaussian((3, 33_333), 0.5, CPU).flatten().equal(first)
