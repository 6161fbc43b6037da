"""Rules along the lines of a grid, and rules that change its shape."""

import math

import numpy as np
import pytest
import torch
from helpers import matrix_pairs, pairs
from hypothesis import given
from hypothesis import strategies as st

import gridseq
from gridseq import GridseqError
from gridseq.models.predictor import make_codec
from gridseq.nn.line_heads import CUES, MOVES, Head, line_cues, spread, walk


def train(data, recipe, steps, **settings):
    settings |= {"variants": [{}], "retries": [], "hold_out": False, "validation": 20}
    return gridseq.train(data, recipe=recipe, steps=steps, settings=settings, quiet=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rule",
    [
        lambda x: x.repeat(2, 0).repeat(2, 1),
        lambda x: np.tile(x, (1, 2)),
        lambda x: np.pad(x, 1, constant_values=7),
    ],
    ids=["enlarge", "tile", "frame"],
)
def test_picks_hold_at_larger_sizes_and_copy_symbols_that_they_never_saw(rule):
    model = train(matrix_pairs(rule, 200, 2, 6), "picks", 120)
    inputs, outputs = zip(*matrix_pairs(rule, 5, 20, 30, symbols=12), strict=True)
    assert model.predict(inputs, guess=True) == list(outputs)


def test_picks_crop_to_the_content():
    model = train(pairs("crop", 5, 100) + pairs("crop", 7, 100), "picks", 120)
    assert model.evaluate(pairs("crop", 30, 20)).overall.exact == 1


@given(st.integers(0, 999))
def test_a_sure_head_spreads_where_it_walks(seed):
    torch.manual_seed(seed)
    real = torch.arange(6)[None] < 5
    cues = line_cues(real, real & (torch.rand(1, 6) < 0.5))
    shapes = (1, CUES), (1, 2, CUES, 2 * len(MOVES) + 1), (1, 2)
    head = Head(*(1e3 * torch.randn(shape) for shape in shapes))
    head.actions[..., 2, -1] += 3e3  # it tends to stop on the last line
    ((picks, score),) = walk(head, cues)
    if picks and score > -1e-3:
        copied, timing = spread(head, cues, torch.tensor([len(picks)]))
        expected = (torch.tensor(picks)[:, None] == torch.arange(6)).float()
        torch.testing.assert_close(copied[0, 0], expected, atol=1e-2, rtol=0)
        assert math.isclose(timing, 0, abs_tol=1e-2)


@pytest.mark.slow
def test_the_read_head_learns_along_columns():
    def rule(x):
        return np.concatenate([x, x])

    model = gridseq.train(matrix_pairs(rule, 300, 2, 7), recipe="lines", workers=1, quiet=True)
    assert model.codec.along == "columns"
    assert model.evaluate(matrix_pairs(rule, 5, 20, 30)).overall.exact == 1


def test_lines_of_unequal_length_are_no_answer():
    codec = make_codec({"name": "lines", "backwards": True, "line": {"name": "text"}})
    grid = [[1, 2], [2, 2]]
    codec.fit([gridseq.Example(grid, grid)])
    ids = codec.encode([grid], [grid])["target"].tolist()
    assert codec.decode(grid, ids) == grid
    with pytest.raises(GridseqError, match="do not make a matrix"):
        codec.decode(grid, [ids[0], ids[1][1:]])


@pytest.mark.slow
def test_a_few_examples_teach_a_move_of_colours_that_they_lack():
    model = gridseq.train(matrix_pairs(np.rot90, 4, 3, 5, symbols=3), workers=1, quiet=True)
    assert model.predict([[[7, 8, 1], [0, 9, 2]]]) == [[[1, 2], [8, 9], [7, 0]]]


def test_sweeps_learn_a_running_sum_from_the_bottom():
    def rule(x):
        return x[::-1].cumsum(0)[::-1] % 3

    model = train(matrix_pairs(rule, 300, 2, 8, symbols=3), "sweeps", 250)
    assert model.evaluate(matrix_pairs(rule, 10, 20, 40, symbols=3)).overall.exact == 1
