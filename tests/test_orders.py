import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gridseq import GridseqError, flatten, is_invariant, register_order, unflatten

INVARIANT = ["diagonal", "counter-diagonal", "triangle"]
OTHERS = ["row", "column", "snake", "zigzag", "morton", "hilbert", "box"]
WHOLE = [*INVARIANT[:2], *OTHERS]


def test_the_papers_example():
    assert flatten([[2, 3, 4], [0, 5, 5], [7, 0, 3]]) == [2, 3, 5, 0, 4, 5, 3, 0, 7]


@pytest.mark.parametrize(
    ("order", "start"),
    [
        ("row", [0, 1, 2, 3, 4, 5]),
        ("column", [0, 4, 8, 12, 1, 5]),
        ("counter-diagonal", [0, 4, 5, 1, 8, 9]),
        ("snake", [0, 1, 2, 3, 7, 6]),
        ("zigzag", [0, 1, 4, 8, 5, 2]),
        ("morton", [0, 1, 4, 5, 2, 3]),
        ("box", [0, 1, 4, 5, 2, 3]),
    ],
)
def test_known_beginnings(order, start):
    assert flatten(np.arange(16).reshape(4, 4), order)[:6].tolist() == start


@pytest.mark.parametrize("n", [2, 4, 8, 16])
def test_hilbert_moves_one_cell_at_a_time(n):
    path = np.stack([flatten(index, "hilbert") for index in np.indices((n, n))])
    assert (abs(np.diff(path)).sum(0) == 1).all()


def test_box_order_reads_sudoku_boxes():
    i, j = np.indices((9, 9))
    assert flatten(i // 3 * 3 + j // 3, "box").tolist() == [b for b in range(9) for _ in range(9)]


@given(st.sampled_from(WHOLE), st.integers(1, 9), st.integers(1, 9), st.integers(0, 2))
def test_round_trip_for_every_array_type(order, rows, cols, batch_axes):
    x = np.arange(2**batch_axes * rows * cols).reshape((2,) * batch_axes + (rows, cols))
    for value in (x, torch.from_numpy(x), x.tolist()):
        sequence = flatten(value, order, pad=-1)
        restored = unflatten(sequence, order, shape=(rows, cols))
        assert type(sequence) is type(restored) is type(value)
        assert np.shape(sequence)[-1] == max(rows, cols) ** 2
        assert np.array_equal(restored, x)


@given(st.integers(1, 12))
def test_triangle_halves_a_symmetric_matrix(n):
    x = np.arange(n * n).reshape(n, n)
    sequence = flatten(x + x.T, "triangle")
    assert len(sequence) == n * (n + 1) // 2
    assert np.array_equal(unflatten(sequence, "triangle"), x + x.T)


@given(st.integers(1, 4), st.integers(2, 5))
def test_tensors_of_any_dimension(dims, n):
    x = np.arange(n**dims).reshape((n,) * dims)
    sequence, corner = flatten(x, dims=dims), flatten(x[(slice(n - 1),) * dims], dims=dims)
    assert np.array_equal(unflatten(sequence, dims=dims), x)
    assert np.array_equal(sequence[: len(corner)], corner)


@pytest.mark.parametrize("order", INVARIANT + OTHERS)
def test_stated_invariance(order):
    assert is_invariant(order) == (order in INVARIANT)


def test_a_users_order():
    register_order("shells", lambda i, j, n: np.maximum(i, j))
    assert flatten([[1, 2], [3, 4]], "shells") == [1, 2, 3, 4]
    assert is_invariant("shells")
    assert not is_invariant(lambda i, j, n: i + j)


def test_gradients_are_kept():
    x = torch.zeros(2, 3, requires_grad=True)
    (flatten(x, pad=0.0) * torch.arange(9)).sum().backward()
    assert x.grad.tolist() == [[0, 1, 4], [3, 2, 5]]


def test_lists_keep_their_symbols():
    assert flatten([[1, "red"]], pad=None) == [1, "red", None, None]


def test_jax_arrays():
    jnp = pytest.importorskip("jax.numpy")
    x = jnp.arange(6).reshape(2, 3)
    sequence = flatten(x, pad=-1)
    assert type(sequence) is type(x)
    assert (unflatten(sequence, shape=(2, 3)) == x).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: flatten([[1, 2, 3]]), "not square"),
        (lambda: flatten([[1, 2], [3]]), "differ in length"),
        (lambda: flatten([[1]], "diagnal"), "Did you mean 'diagonal'"),
        (lambda: flatten([[1, 2], [3, 4]], "triangle"), "symmetric"),
        (lambda: flatten(np.zeros((1, 2), int), pad=0.5), "cannot hold"),
        (lambda: unflatten([1, 2, 3]), "3 cells"),
        (lambda: unflatten([1, 2, 3, 4], shape=(3, 1)), "does not pad"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(GridseqError, match=message):
        call()


def test_orders_tasks_and_data_need_no_torch():
    code = (
        "import sys, gridseq, gridseq.cli, gridseq.data; gridseq.flatten([[1]]); gridseq.catalog();"
        "list(gridseq.generate('transpose', 2, 1)); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
