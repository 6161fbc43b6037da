"""The race, on tiny networks, and going on from a trained model."""

import subprocess
import time
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from helpers import GRIDSEQ, QUICK, matrix_pairs, same_weights, sums

import gridseq
from gridseq import GridseqError
from gridseq.selection import race
from gridseq.selection.candidates import admit
from gridseq.selection.jobs import Job
from gridseq.selection.plan import make_plan
from gridseq.training.checkpoint import read_checkpoint
from gridseq.training.loop import Trainer
from gridseq.training.request import make_request
from gridseq.training.stages import Stage

TINY = {"dim": 8, "controller_width": 8, "width": 16, "memory": 8, "layers": 2, "batch": 16}
SHORT = {"probe_steps": 30, "steps": 120, "least_cooldown": 30, "check_every": 30, "warmup": 5}


def random_labels(count=300):
    rng = Random(0)
    return [(text, str(rng.randrange(10))) for text, _ in sums(count)]


def names(data, **options):
    return [candidate.name for candidate in admit(make_plan(data, make_request(**options)))]


def test_the_recipe_that_learns_the_rule_wins():
    def rule(x):  # depends on five cells, which no move can give
        zero = np.pad(x == 0, 1)
        return (x == 0) | zero[:-2, 1:-1] | zero[2:, 1:-1] | zero[1:-1, :-2] | zero[1:-1, 2:]

    settings = SHORT | {"probe_steps": 120, "steps": 240, "learning_rate": 0.01, "retries": []}
    model = gridseq.train(matrix_pairs(rule, 600, 3, 6), settings=settings, quiet=True)
    assert model.config.recipe.name == "local"
    winner, other = model.summary.standings
    assert (winner.candidate, winner.fate, other.candidate) == ("local", "won", "coordinates")
    assert winner.choosing > 0.9 > other.choosing
    assert model.verdict.unseen.share > 0.8
    assert other.fate in str(model.summary)


def test_a_variant_that_reads_backwards_wins_where_the_rule_needs_it():
    rng = Random(0)
    texts = ["".join(rng.choices("abcd", k=rng.randint(2, 14))) for _ in range(1500)]
    settings = TINY | SHORT | {"rows": 1, "layers": 1, "learning_rate": 0.02, "retries": []}
    settings |= {"variants": [{}, {"codec.reverse_input": True}], "probe_steps": 60}
    data = [(text, text[::-1].upper()) for text in texts]
    model = gridseq.train(data, recipe="s2g-scan", settings=settings, quiet=True)
    assert model.summary.standings[0].candidate == "s2g-scan, reverse_input"
    assert model.predict(["abcd" * 20]) == ["DCBA" * 20]


def test_candidates_that_learn_nothing_are_dropped_and_the_model_answers_nothing():
    settings = TINY | SHORT | {"steps": 3000, "probe_steps": 60, "learning_rate": 0.01}
    settings |= {"variants": [{}, {}, {}], "retries": []}
    model = gridseq.train(random_labels(), recipe="s2g-scan", settings=settings, quiet=True)
    assert model.summary.steps < 1500
    assert model.verdict.level == "not learned"
    assert all(answer.output is None for answer in model.answers(x for x, _ in sums(100)))


def test_a_candidate_drops_out_only_if_it_cannot_represent_the_pairs():
    assert "looped" in names(matrix_pairs(np.fliplr, 60, 2, 4))
    assert "looped" not in names(matrix_pairs(np.transpose, 60, 2, 4))
    with pytest.raises(GridseqError, match="one label for each cell"):
        names(matrix_pairs(np.transpose, 60, 2, 4), recipe="looped")


def test_quick_heats_go_first_unless_a_budget_would_admit_only_them():
    def order(**options):
        return [offer.recipe.name for offer in make_plan(sums(200), make_request(**options)).offers]

    free, budgeted = order(), order(steps=1000)
    assert free.index("read-loops") < free.index("s2g-scan")
    assert budgeted.index("s2g-scan") < budgeted.index("read-loops")
    assert sorted(free) == sorted(budgeted)


def test_an_ambiguous_reading_is_a_candidate_too():
    rng = Random(0)
    bits = ["".join(rng.choices("01", k=16)) for _ in range(80)]
    assert {"coordinates", "s2g-scan, as text"} <= set(names([(b, b[::-1]) for b in bits]))
    assert "s2g-scan, as text" not in names([(b, b[::-1]) for b in bits], kind="matrix")
    people = [" ".join(rng.sample(["ann", "bo", "cy", "di", "ed"], 3)) for _ in range(80)]
    assert {"s2g-scan", "s2g-scan, by character"} <= set(names([(p, p.title()) for p in people]))


def test_a_diverging_candidate_does_not_end_the_race():
    settings = TINY | SHORT | {"variants": [{"learning_rate": 1e30}, {}], "retries": []}
    model = gridseq.train(sums(200), recipe="s2g-scan", settings=settings, quiet=True)
    assert [standing.fate for standing in model.summary.standings] == ["won", "diverged"]


def test_only_a_tasks_own_recipe_ends_the_race_at_its_goal():
    def enough(source, recipe):
        candidate = next(admit(make_plan(source, make_request(recipe=recipe))))
        return race.enough(Job(candidate, Stage("final", 1), "small"))

    assert enough("number-sequence", "s2g-scan") == 0.99
    assert enough("reverse", "s2g-scan") == enough(sums(200), "s2g-scan") == race.PERFECT


def test_weights_that_the_largest_sizes_spoil_are_not_saved(monkeypatch):
    def misleading(trainer, state):
        examples = draw(trainer, state)
        is_last = trainer.stage.name == "all sizes"
        return [replace(e, output=e.input) for e in examples] if is_last else examples

    draw = Trainer._draw
    monkeypatch.setattr(Trainer, "_draw", misleading)
    data = matrix_pairs(np.fliplr, 500, 2, 6) + matrix_pairs(np.flipud, 50, 2, 6)  # none is perfect
    model = gridseq.train(data, recipe="coordinates", steps=250, quiet=True)
    assert "all sizes" not in {record["stage"] for record in model.summary.history}
    assert model.evaluate(matrix_pairs(np.fliplr, 30, 4, 4)).overall.exact > 0.8


def test_a_budget_of_steps_covers_the_race_too():
    settings = TINY | {"probe_steps": 2, "variants": [{}, {}, {}], "retries": []}
    model = gridseq.train(sums(200), recipe="s2g-scan", steps=20, settings=settings, quiet=True)
    assert (len(model.summary.standings), model.summary.steps) == (3, 20)


def test_sizes_rise_as_they_are_mastered():
    settings = {"curriculum": True, "check_every": 10, "hold_out": False, "retries": []}
    data = matrix_pairs(np.fliplr, 600, 1, 8)
    model = gridseq.train(data, recipe="coordinates", steps=200, settings=settings, quiet=True)
    sizes = [record["size"] for record in model.summary.history]
    assert sizes == sorted(sizes)
    assert (sizes[0], sizes[-1]) == (3, 8)


@pytest.mark.slow
def test_any_number_of_workers_and_a_kill_give_the_same_winner_and_weights(tmp_path):
    (tmp_path / "sums.csv").write_text("".join(f"{a},{b}\n" for a, b in sums(300)))
    settings = TINY | SHORT | {"probe_steps": 100, "steps": 400, "checkpoint_seconds": 0.5}
    command = [*GRIDSEQ, "train", tmp_path / "sums.csv", "--recipe", "s2g-scan", "--resume"]
    command += [f"--set={key}={value}" for key, value in (settings | {"retries": []}).items()]

    def train(name, workers):
        arguments = [*command, "--out", tmp_path / name, "--workers", str(workers)]
        return subprocess.Popen(
            arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )

    with train("killed", 2) as process:
        assert any("Heat 2" in line or "Final" in line for line in process.stderr)
        time.sleep(0.7)
        process.kill()
        process.communicate(timeout=60)  # the pipes close only once its worker has ended too
    assert read_checkpoint(tmp_path / "killed").state.winner is None
    for name, workers in (("one", 1), ("killed", 2)):
        with train(name, workers) as process:
            assert "won" in process.communicate(timeout=250)[0]
    assert same_weights(tmp_path / "one", tmp_path / "killed")
    one, other = (gridseq.load(tmp_path / name).summary for name in ("one", "killed"))
    assert (one.standings, one.steps) == (other.standings, other.steps)


def test_few_examples_are_untested_and_answered_where_starts_agree(tmp_path):
    data = matrix_pairs(np.fliplr, 12, 3, 5, symbols=3)
    gridseq.train(data, tmp_path, recipe="coordinates", settings={"probe_steps": 100}, quiet=True)
    model = gridseq.load(tmp_path)
    assert (model.verdict.level, len(model.witnesses)) == ("untested", 2)
    assert model.predict([[[0, 1, 2, 2], [1, 1, 0, 2]]]) == [[[2, 2, 1, 0], [2, 0, 1, 1]]]
    model.witnesses[1].network.head.weight.data.neg_()
    with pytest.raises(GridseqError, match="disagree"):
        model.predict([[[0, 1, 2, 2], [1, 1, 0, 2]]])


def test_going_on_from_a_model_keeps_what_it_knew_and_takes_new_symbols(transposer):
    data = matrix_pairs(np.transpose, 200, 2, 5, symbols=12)
    settings = {"learning_rate": 1e-6}
    model = gridseq.train(
        data, from_model=transposer.folder, steps=2, settings=settings, quiet=True
    )
    assert model.predict([[[1, 2, 3], [4, 5, 6]]], guess=True) == [[[1, 4], [2, 5], [3, 6]]]
    assert model.config.trained_sizes == [*range(1, 11)]
    model = gridseq.train(data, from_model=transposer.folder, steps=100, quiet=True)
    assert model.predict([[[11, 10, 3], [4, 5, 6]]]) == [[[11, 4], [10, 5], [3, 6]]]


def test_going_on_from_a_model_refuses_what_does_not_fit(transposer):
    with pytest.raises(GridseqError, match="takes matrix data, not text"):
        gridseq.train("addition", from_model=transposer.folder, **QUICK)
    with pytest.raises(GridseqError, match="another folder"):
        gridseq.train("transpose", transposer.folder, from_model=transposer.folder, overwrite=True)


@pytest.mark.slow
def test_once_a_candidate_has_a_sure_lead_those_far_behind_get_no_further_heat(monkeypatch):
    monkeypatch.setattr("gridseq.selection.race.PERFECT", 2.0)  # so that nothing ends the race
    monkeypatch.setattr("gridseq.selection.race.CLEAR_LEAD", 2.0)
    settings = SHORT | {"probe_steps": 100, "variants": [{"clip": 1e-30}, {}], "retries": []}
    data = matrix_pairs(np.fliplr, 400, 2, 6)
    model = gridseq.train(data, recipe="coordinates", settings=settings, workers=1, quiet=True)
    winner, other = model.summary.standings
    assert (winner.choosing > 0.9, other.steps, other.fate) == (True, 100, "out after heat 1")
