"""The automaton's kernels against their plain twin, and what its recipes learn."""

import pytest
import torch
from helpers import QUICK, pairs, train_family
from hypothesis import given
from hypothesis import strategies as st

import gridseq
from gridseq import Example, GridseqError
from gridseq.models.predictor import make_codec
from gridseq.nn.automaton import POP, PUSH, STAY, Automaton, Layout, _Kernels, run_in_torch
from gridseq.nn.automaton_numba import transduce
from gridseq.nn.devices import arrays


@pytest.mark.parametrize(
    "layout",
    [Layout(5, 0, 0, 1, 9), Layout(4, 2, 0, 3, 9), Layout(3, 0, 1, 2, 9), Layout(6, 1, 2, 2, 3)],
)
def test_the_kernels_give_the_views_and_gradients_of_the_plain_twin(layout):
    torch.manual_seed(0)
    automaton = Automaton(4, layout, hidden=19, steered=True)
    symbols, lengths = torch.randint(4, (3, 7)), torch.tensor([7, 4, 6])
    weights = automaton.weights()
    noise = 0.5 * torch.randn(3, 7, len(weights.leave))
    real = (torch.arange(7) < lengths[:, None])[..., None]
    d_views = torch.randn(3, 7, layout.view)
    found = []
    for views in (
        _Kernels.apply(layout, symbols, lengths, noise, *weights),
        run_in_torch(layout, weights, symbols, noise)[0],
    ):
        found.append([views * real, *torch.autograd.grad(views * real, weights, d_views)])
    torch.testing.assert_close(*found, rtol=1e-3, atol=1e-3)


def test_gradients_that_vanish_become_zeros_and_not_denormals():
    torch.manual_seed(0)
    layout, symbols = Layout(5, 0, 0, 1, 9), torch.randint(4, (1, 7))
    weights = Automaton(4, layout, hidden=19, steered=True).weights()
    views = _Kernels.apply(layout, symbols, torch.tensor([7]), torch.zeros(1, 7, 5), *weights)
    gradients = torch.autograd.grad(views, weights, 1e-37 * torch.randn(1, 7, 5))
    sizes = torch.cat([each.flatten() for each in gradients]).abs()
    assert sizes[sizes > 0].min() >= torch.finfo().tiny
    assert torch.tensor(1e-39) * 2 > 0, "torch's setting is put back"


@given(st.integers(0, 999))
def test_prediction_takes_the_steps_of_the_plain_twin_with_sure_actions(seed):
    torch.manual_seed(seed)
    layout = Layout(4, 1, 1, 2, depth=40)
    weights = Automaton(6, layout, hidden=8, steered=True).weights()
    matrix, bias, read = torch.randn(3, layout.view), torch.zeros(3), torch.randint(3, (12,))
    head = arrays(matrix, bias, 3 + torch.arange(3))
    written = transduce(tuple(layout), arrays(*weights), head, read.numpy(), 10, -1)[0]
    heard = torch.cat([read, 3 + torch.from_numpy(written[:-1])])
    views = run_in_torch(layout, weights, heard[None], hard=True)[0][0, len(read) - 1 :]
    assert (views @ matrix.T).argmax(1).tolist() == written.tolist()


def test_with_a_single_entry_what_is_nested_is_read_alike_after_anything():
    torch.manual_seed(0)
    automaton = Automaton(4, Layout(5, 1, 0, 3, 9), hidden=12, single_entry=True).eval()
    automaton.incline(slice(1), torch.tensor([PUSH, POP, STAY, STAY]), 15.0)
    symbols = torch.tensor([[2, 2, 0, 3, 2, 1], [3, 3, 0, 3, 2, 1]])
    first, second = automaton(symbols, torch.tensor([6, 6]))[..., :5]
    alike = (first - second).abs().amax(1) < 0.01
    assert alike.tolist() == [False, False, True, True, True, False]


def rows(task, longest, each=60):
    return [pair for size in range(2, longest + 1) for pair in pairs(task, size, each)]


@pytest.mark.slow
def test_the_race_finds_parity_which_then_holds_at_any_length():
    model = gridseq.train(rows("parity", 20), workers=1, quiet=True)
    assert (model.config.recipe.name, model.verdict.level) == ("automaton", "holds at unseen sizes")
    assert model.evaluate(pairs("parity", 20_000, 10)).overall.precision == 1
    steps = model.explain("0110").steps
    assert steps.columns["reads"][:4] == list("0110") and steps.columns["writes"][-1] == "0"


def test_noise_that_lives_on_has_a_price_once_the_schedule_is_over():
    model = train_family("automaton", steps=1)
    batch, losses = model.encode(["12+3"] * 50, ["5"] * 50), []
    for progress in (0.5, 0.9, 1.0):
        torch.manual_seed(0)
        losses.append(model.network.train().loss(batch, progress).item())
    assert losses[0] == losses[1] < losses[2]


@pytest.mark.slow
def test_stacks_sort_and_show_what_they_hold():
    model = gridseq.train(rows("bucket-sort", 16, 200), recipe="many-stacks", steps=600, **QUICK)
    assert model.evaluate(pairs("bucket-sort", 40, 50)).overall.exact > 0.9
    assert "stack" in " ".join(model.explain("3102").steps.columns)


@pytest.mark.parametrize("marks", ["()", "ba", "><"])
def test_nesting_is_found_by_counting_whatever_the_symbols(marks):
    renamed = str.maketrans("()", marks)
    codec = make_codec({"name": "nested-text"})
    codec.fit([Example(x.translate(renamed), y) for x, y in rows("brackets", 20, 5)])
    assert codec.pairs == [tuple(marks)]


@pytest.mark.parametrize(
    ("recipe", "data", "reason"),
    [
        ("pushdown", rows("parity", 9), "no two symbols of the inputs nest"),
        ("automaton", rows("reverse", 20, 5), "answers from a small set"),
        ("s2g-systolic", rows("duplicate", 9), "much more than it reads"),
    ],
)
def test_a_recipe_says_why_it_cannot_represent_the_pairs(recipe, data, reason):
    with pytest.raises(GridseqError, match=reason):
        gridseq.train(data, recipe=recipe, quiet=True)


def test_a_small_budget_on_sums_still_goes_to_the_grid():
    model = gridseq.train(pairs("addition", 3, 200), steps=5, **QUICK)
    assert model.config.recipe.name == "s2g-scan"
