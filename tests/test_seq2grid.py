import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import torch
from helpers import pairs, recurrence
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import one_hot

import gridseq
from gridseq.nn import Seq2Grid, write_grid
from gridseq.nn.controllers import CONTROLLERS
from gridseq.nn.convolutions import Bottleneck
from gridseq.nn.placement import placement_weights, scan_in_torch

shapes = st.tuples(st.integers(1, 3), st.integers(1, 14), st.integers(1, 4), st.integers(1, 6))
seeds = st.integers(0, 1000)


def inputs(batch, length, seed, device="cpu"):
    torch.manual_seed(seed)
    actions = torch.randn(batch, length, 3, dtype=torch.float64).softmax(-1)
    tokens = torch.randn(batch, length, 2, dtype=torch.float64)
    return actions.to(device).requires_grad_(), tokens.to(device).requires_grad_()


def assert_matches_recurrence(write, shape, seed, device="cpu"):
    given = inputs(*shape[:2], seed, device)
    grids = [f(*given, *shape[2:]) for f in (write, recurrence)]
    probe = torch.randn_like(grids[0])
    torch.testing.assert_close(*grids)
    torch.testing.assert_close(*(torch.autograd.grad(grid, given, probe) for grid in grids))


def through(scan):
    return lambda a, x, rows, cols: torch.einsum("btij,btd->bijd", scan(a, rows, cols), x)


@given(shapes, seeds)
def test_values_and_gradients_match_the_recurrence(shape, seed):
    assert_matches_recurrence(write_grid, shape, seed)
    assert_matches_recurrence(through(scan_in_torch), shape, seed)


@given(shapes, seeds)
def test_the_gather_matches_the_recurrence(shape, seed):
    actions, tokens = inputs(*shape[:2], seed)
    choices = actions.argmax(-1)
    hard = one_hot(choices, 3).double()
    expected = recurrence(hard, tokens, *shape[2:])
    for form in (choices, hard):
        grid = write_grid(form, tokens, *shape[2:])
        assert grid.equal(expected)
        gradients = [
            torch.autograd.grad(g.sum(), tokens, retain_graph=True) for g in (grid, expected)
        ]
        torch.testing.assert_close(*gradients)


def check_triton(device):
    from gridseq.nn.scan_triton import TritonScan

    for shape in [(1, 1, 1, 1), (2, 7, 3, 5), (2, 9, 4, 2)]:
        assert_matches_recurrence(through(TritonScan.apply), shape, 0, device)


@pytest.mark.slow
def test_the_triton_kernel_in_its_interpreter():
    pytest.importorskip("triton")
    command = [sys.executable, "-c", "import test_seq2grid as t; t.check_triton('cpu')"]
    environment = os.environ | {"TRITON_INTERPRET": "1"}
    assert subprocess.run(command, env=environment, cwd=Path(__file__).parent).returncode == 0


@pytest.mark.parametrize("name", ["_states", "_adjoints"])
def test_the_triton_kernels_compile_for_a_gpu(name, tmp_path, monkeypatch):
    """The interpreter takes code that the compiler refuses. Compiling needs no device."""
    triton = pytest.importorskip("triton")
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    kernel = getattr(import_module("gridseq.nn.scan_triton"), name)
    sizes, blocks = dict.fromkeys(["length", "rows", "cols"], "i32"), {"ROWS": 4, "COLS": 8}
    types = dict.fromkeys(kernel.arg_names, "*fp32") | sizes | dict.fromkeys(blocks, "constexpr")
    source = triton.compiler.ASTSource(kernel, types, blocks)
    target = triton.backends.compiler.GPUTarget("cuda", 90, 32)
    assert triton.compile(source, target).asm["cubin"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_on_a_gpu():
    check_triton("cuda")
    assert_matches_recurrence(write_grid, (2, 7, 3, 5), 0, "cuda")


@pytest.mark.slow
def test_gradcheck_and_opcheck():
    actions, tokens = inputs(2, 5, 0)
    assert torch.autograd.gradcheck(lambda a, x: write_grid(a, x, 2, 3), (actions, tokens))
    results = torch.library.opcheck(torch.ops.gridseq.placement_scan, (actions, 2, 3))
    assert set(results.values()) == {"SUCCESS"}


def test_long_soft_sequences_hold_no_denormals():
    weights = placement_weights(torch.full((1, 3000, 3), 1 / 3), 3, 5)
    assert weights[weights > 0].min() > torch.finfo(torch.float32).tiny


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_padding_changes_nothing(controller):
    torch.manual_seed(0)
    layer, tokens = Seq2Grid(4, 3, 5, controller, width=8, layers=2), torch.randn(2, 9, 4)
    mask = torch.arange(9) < torch.tensor([[9], [4]])
    grid, actions = layer(tokens, mask, return_actions=True)
    torch.testing.assert_close(grid[1:], layer(tokens[1:, :4]))
    assert actions[1, 4:].tolist() == [[0, 0, 1]] * 5


def test_actions_given_by_the_caller():
    actions = one_hot(torch.tensor([[0, 0, 2, 1, 0]]), 3).float()
    grid = Seq2Grid(1, 2, 3)(torch.arange(1.0, 6).view(1, 5, 1), actions=actions)
    assert grid[0, ..., 0].tolist() == [[5, 4, 0], [2, 1, 0]]


def test_hard_actions_pass_gradients_to_the_controller():
    layer = Seq2Grid(4, 2, 3, hard=True)
    grid, actions = layer(torch.randn(2, 6, 4), return_actions=True)
    grid.square().sum().backward()
    assert set(actions.flatten().tolist()) == {0, 1}
    assert layer.choose.weight.grad.abs().sum() > 0


def test_it_behaves_like_any_layer():
    torch.manual_seed(0)
    layer, twin, tokens = Seq2Grid(4, 2, 3), Seq2Grid(4, 2, 3), torch.randn(2, 6, 4)
    expected = layer(tokens)
    twin.load_state_dict(layer.state_dict())
    torch.testing.assert_close(twin.double()(tokens.double()).float(), expected)
    with torch.autocast("cpu", torch.bfloat16):
        half = layer(tokens)
    assert half.dtype == torch.bfloat16
    torch.testing.assert_close(half.float(), expected, atol=0.05, rtol=0.05)
    compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")(tokens)
    torch.testing.assert_close(compiled, expected)
    weight = layer.choose.weight
    torch.testing.assert_close(
        *(torch.autograd.grad(y.sum(), weight) for y in (compiled, expected))
    )


def test_wrong_shapes_are_named():
    with pytest.raises(ValueError, match=r"\(2, 5, 2\)"):
        write_grid(torch.zeros(2, 5, 2), torch.zeros(2, 5, 4), 2, 2)


@pytest.mark.parametrize("piece", [1, 4, 7])
def test_answering_in_pieces_changes_nothing(monkeypatch, piece):
    model = gridseq.load("builtin:add-or-sub")
    texts = [text for text, _ in pairs("add-or-sub", 20, 12)]
    whole = model.answers(texts)
    for module in ("grids", "scan"):
        monkeypatch.setattr(f"gridseq.networks.{module}.PIECE", piece)
    for before, after in zip(whole, model.answers(texts), strict=True):
        assert (after.output, after.confidence) == (before.output, pytest.approx(before.confidence))


@pytest.mark.parametrize("attention", [False, True])
def test_blocks_that_leave_lower_rows_out_give_the_same_top_row(attention):
    torch.manual_seed(0)
    blocks = [Bottleneck(8, 2, attention).eval() for _ in range(3)]
    whole = part = torch.randn(2, 4, 5, 8)
    for done, block in enumerate(blocks):
        whole, part = block(whole), block(part, rows=3 - done)
    torch.testing.assert_close(part, whole[:, :1])
