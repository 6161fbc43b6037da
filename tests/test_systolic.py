"""The systolic array, and what it learns."""

import pytest
import torch
from helpers import QUICK, pairs, train_family
from hypothesis import given
from hypothesis import strategies as st

import gridseq
from gridseq.nn.systolic import SystolicArray


def test_an_output_depends_on_its_own_column_and_the_earlier_ones_alone():
    torch.manual_seed(0)
    array, columns = SystolicArray(3, 2, 16, noise=0.0), torch.randn(1, 6, 3)
    slopes = torch.autograd.functional.jacobian(lambda x: array(x)[0, :, 0], columns)
    assert (slopes.abs().sum((1, 3)) > 0).equal(torch.ones(6, 6).tril().bool())


@given(st.integers(0, 99), st.sampled_from([1, 16, 50]), st.integers(1, 9))
def test_the_kernels_give_the_values_and_gradients_of_torch(seed, batch, width):
    torch.manual_seed(seed)
    array, probe = SystolicArray(3, 4, 16, noise=0.0), torch.randn(batch, width, 4)
    columns = torch.randn(batch, width, 3, requires_grad=True)
    fused, plain = (
        (out, *torch.autograd.grad(out, [columns, *array.parameters()], probe))
        for out in (array.train()(columns), array.eval()(columns))
    )
    torch.testing.assert_close(fused, plain, atol=2e-3, rtol=2e-3)


def test_the_kernels_add_as_much_noise_as_torch_does():
    torch.manual_seed(0)
    array, columns = SystolicArray(3, 4, 16, noise=0.3), torch.randn(1, 5, 3).repeat(2000, 1, 1)
    fused = torch.cat([array(few) for few in columns.split(100)]).std(0).mean()
    plain = torch.stack([held[0, :, 0] for held in array.registers(columns)], 1).std(0).mean()
    assert fused.item() == pytest.approx(plain.item(), rel=0.03)


@pytest.mark.slow
def test_binary_products_hold_at_several_times_the_trained_length():
    data = [pair for size in range(3, 15) for pair in pairs("binary-multiplication", size, 300)]
    backwards = {"codec.reverse_input": True, "codec.reverse_output": True}
    settings = backwards | {"variants": [{}], "retries": [], "hold_out": False, "split_at": "*"}
    settings |= {"learning_rate": 0.005, "mastery": 0.6}
    options = QUICK | {"settings": settings}
    longer = pairs("binary-multiplication", 50, 30)
    # Which start finds the rule so soon differs between CPUs.
    starts = (
        gridseq.train(data, recipe="s2g-systolic", steps=600, seed=n, **options)
        for n in range(1, 6)
    )
    model = next((each for each in starts if each.evaluate(longer).overall.exact > 0.8), None)
    assert model
    assert "".join(model.explain("011*01").steps.columns["writes"][:4]) == "0011"


def test_an_input_that_would_take_too_long_is_refused():
    with pytest.raises(gridseq.GridseqError, match="up to 5,000 symbols"):
        train_family("grid-systolic", steps=1).predict(["1" * 5001])
