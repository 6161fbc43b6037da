"""What `train` decides and says."""

import json
from random import Random

import numpy as np
import pytest
import torch
from helpers import QUICK, matrix_pairs, pairs, sums
from hypothesis import given
from hypothesis import strategies as st

import gridseq
from gridseq import GridseqError
from gridseq.core.example import Example
from gridseq.data.renaming import Renaming
from gridseq.evaluation.statistics import auroc, wilson
from gridseq.models.batching import cut
from gridseq.recipes import Training
from gridseq.tasks import TASKS
from gridseq.training.streams import ListStream, TaskStream, draw_bucket
from gridseq.views.text import percent

ONE_LOOP = {"most_loops": 1, "validation": 10}


@pytest.mark.slow
def test_addition_holds_far_past_its_training():
    adder = gridseq.train("addition", steps=2000, seed=1, quiet=True)
    assert adder.config.trained_sizes == [1, 2, 3, 4, 5]
    (score,) = adder.evaluate(sizes=[30], count=100).results
    assert not score.seen
    assert score.exact > 0.9


def test_eval_agrees_with_scoring_predictions(adder):
    data = pairs("addition", 300, 40) + [(a, b + "0") for a, b in sums(10)]
    outputs = adder.predict([a for a, _ in data], guess=True)
    right = [output == b for output, (_, b) in zip(outputs, data, strict=True)]
    assert adder.evaluate(data).overall.exact == sum(right) / len(data)


def test_predictions_never_come_from_the_task(monkeypatch):
    untrained = gridseq.train("independent-set", size=9, steps=1, settings=ONE_LOOP, quiet=True)
    data = pairs("independent-set", 9, 50)
    assert all(untrained.task.label(graph) == label for graph, label in data)
    monkeypatch.setattr(type(untrained.task), "label", lambda *_: pytest.fail("asked for a label"))
    guesses = untrained.predict([graph for graph, _ in data], guess=True)
    assert sum(guess == label for guess, (_, label) in zip(guesses, data, strict=True)) < 5


def test_largest_sizes_are_held_out_and_then_trained_on():
    model = gridseq.train(matrix_pairs(np.flipud, 300, 2, 5), steps=10, **QUICK)
    first, second = model.summary.stages
    assert [(s.size, s.seen) for s in first.results][-2:] == [(4, True), (5, False)]
    assert all(score.seen for score in second.results)
    assert (model.summary.steps, model.verdict.trained_on_unseen) == (10, True)
    assert model.config.trained_sizes[-1] == 5


@given(st.integers(1, 5), st.integers(1, 4))
def test_buckets_are_of_like_length_and_favour_no_example(buckets, batch):
    examples = [Example("x" * n) for n in Random(0).sample(range(99), buckets * batch)]
    stream = ListStream(examples, [])  # asked for all of them, it gives each once
    drawn = (draw_bucket(stream, Random(n), batch, buckets, {}) for n in range(60))
    found = {tuple(len(e.input) for e in bucket) for bucket in drawn}
    assert {len(bucket) for bucket in found} == {batch}
    joined = [length for bucket in sorted(found) for length in sorted(bucket)]
    assert joined == sorted(len(example.input) for example in examples)


@pytest.mark.parametrize("hard_cases", [True, False])
def test_hard_cases_add_operands_that_nearly_cancel(hard_cases):
    task = TASKS["add-or-sub"]
    stream = TaskStream(task, task.sizes, 0, Training(hard_cases=hard_cases))
    cancelling = [e for e in stream.draw(Random(0), 500, {}) if len(e.output) < e.size - 2]
    assert (len(cancelling) > 20) == hard_cases


def test_a_test_file_is_kept_out_of_training(tmp_path):
    data = sums(100)
    (tmp_path / "test.csv").write_text("".join(f"{a},{b}\n" for a, b in data[:30]))
    model = gridseq.train(data, test=tmp_path / "test.csv", steps=2, **QUICK)
    assert [stage.overall.count for stage in model.summary.stages] == [30]
    assert "Left out 30 examples" in str(model.summary)


def test_the_summary_is_plain_about_failure(rough_model):
    assert "Too few examples: 40" in str(rough_model.summary)
    assert "has not learned the rule" in repr(rough_model)


def test_a_budget_of_minutes_ends_the_run():
    model = gridseq.train(sums(100), minutes=0.005, settings={"steps": 1}, quiet=True)
    assert model.summary.steps > 2


def test_training_and_loading_leave_the_callers_random_state(tmp_path):
    state = torch.get_rng_state()
    gridseq.train(sums(30), tmp_path, steps=2, **QUICK)
    gridseq.load(tmp_path)
    assert torch.get_rng_state().equal(state)


def test_metrics_go_to_json_lines_and_tensorboard(tmp_path):
    gridseq.train(sums(30), tmp_path, steps=3, tensorboard=True, **QUICK)
    records = [json.loads(line) for line in (tmp_path / "metrics.jsonl").read_text().splitlines()]
    assert records[-1]["step"] == 3
    assert any((tmp_path / "tensorboard").iterdir())


def test_a_recipe_file_extends_a_built_in_one(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "s2g-scan"\n[network]\nrows = 2\n')
    model = gridseq.train(sums(30), recipe=tmp_path / "mine.toml", steps=2, **QUICK)
    assert (model.config.recipe.name, model.network.layer.rows) == ("mine", 2)


def test_an_input_larger_than_any_scored_is_flagged(adder):
    small, large = adder.answers(["1+1", "1" * 2000 + "+1"], guess=True)
    assert not small.flags
    assert "larger than any" in large.flags[0]


def test_predict_raises_where_answers_marks(adder):
    with pytest.raises(GridseqError, match=r"item 2: .* symbol '\*' \(at position 2\)"):
        adder.predict(["1+1", "2*3"])
    assert [p.output for p in adder.answers(["12+34", "2*3", "20+2"])] == ["46", None, "22"]


def test_batches_are_cut_by_tokens():
    lengths = [10] * 50 + [5000] + [20] * 50
    groups = list(cut(lengths, 400))
    assert sorted(i for group in groups for i in group) == list(range(101))
    assert all(len(g) == 1 or len(g) * max(lengths[i] for i in g) <= 400 for g in groups)


def test_statistics():
    assert wilson(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert auroc([0.9, 0.5], [0.5, 0.1]) == 0.875
    assert percent(0.99999) != "100%"


def test_renaming_changes_a_story_and_its_answer_alike_but_never_into_a_test_question():
    from random import Random

    story = Example("Mary went to the office.\nWhere is Mary?", "office", groups=("qa1",))
    test = Example("John went to the garden.\nWhere is John?", "garden")
    entities = {"qa1": ["mary john sandra", "office garden"]}
    rename = Renaming(entities, {"mary", "john", "office", "garden"}, [test])
    found = [rename(story, Random(n)) for n in range(30)]
    assert {(e.input.lower(), e.output) for e in found} == {
        (f"{who} went to the {where}.\nwhere is {who}?", where)
        for who, where in [("mary", "office"), ("mary", "garden"), ("john", "office")]
    }


@pytest.mark.slow
def test_one_very_long_example_trains_without_a_quadratic_grid():
    data = sums(5) + pairs("addition", 30_000, 1)
    settings = {"batch": 20, "width": 8, "layers": 1}
    model = gridseq.train(data, recipe="s2g-scan", steps=1, settings=settings, quiet=True)
    assert model.config.largest_scored > 59_000
    assert model.codec.answer_limits(model.encode(["12+34"])["source"]) < 50


def test_compare_refuses_two_recipes_with_one_name():
    with pytest.raises(GridseqError, match="two recipes are named mine"):
        gridseq.compare("addition", recipes=["a/mine.toml", "b/mine.toml"])
