"""`reproduce`, the experiments' data, and the bundled models."""

import json
import re
import shlex
from pathlib import Path

import pytest
from helpers import pairs, stories, train_family
from run_docs import ROOT, blocks, exchanges

import gridseq
from gridseq.core.example import Example
from gridseq.evaluation.scoring import forced_cell_accuracy
from gridseq.experiments.designs import experiment_names, load_experiment
from gridseq.experiments.schedule import schedule
from gridseq.models.builtin import FOLDER, builtin_commands
from gridseq.recipes import load_recipe
from gridseq.selection.offers import make_offers
from gridseq.selection.readings import Reading
from gridseq.tasks import TASKS
from gridseq.training.request import make_request
from gridseq.views.experiments import MEASURES

BUILT_IN = [name for name in TASKS if (FOLDER / name).is_dir()]
QUICKLY = ["--steps", 2, "--count", 5]


@pytest.mark.parametrize("scale", ["cpu", "paper"])
@pytest.mark.parametrize("name", experiment_names())
def test_every_row_has_a_recipe_and_all_its_published_figures(name, scale):
    experiment = load_experiment(name)
    assert set(experiment.measures) <= set(MEASURES)
    for job in schedule(experiment, None, scale, [], "data" if name == "babi" else None):
        assert list(job.variants)[-1] == "default"
        kind = TASKS[job.design.source].kind if job.design.source else "story"
        for label, row in job.design.rows.items():
            lengths = {measure: len(figures) for measure, figures in row.published.items()}
            assert lengths == dict.fromkeys(experiment.measures, len(job.design.sets))
            request = make_request(**job.variants[label])
            recipe = request.apply(load_recipe(request.recipe, kind, job.design.source, scale))
            assert recipe.training.optimizer == ("adam" if scale == "paper" else "muon")


def test_the_instruction_table_shares_the_arithmetic_tables_runs():
    (part,), (whole,) = (
        schedule(load_experiment(name), "runs", "cpu", ["program"])
        for name in ("instructions", "arithmetic")
    )
    assert part.folder == whole.folder
    assert all(whole.variants[label] == options for label, options in part.variants.items())


def test_reproduce_states_its_cost_and_figures_and_keeps_its_runs(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("gridseq.selection.assessment.default_sets", lambda _: ["5"])  # for speed
    command = ["reproduce", "addition", "--out", tmp_path, *QUICKLY, "--seeds", "0,1", "--only"]
    status, out, err = cli(*command, "lstm")
    assert status == 0
    assert err.startswith("Cost: about")
    assert re.search(r"lstm +\d+\.\d ± \d+\.\d \(100\).* \(96\).* \(3\)", out)
    assert "(96)" in (tmp_path / "cpu/addition.html").read_text(encoding="utf-8")

    weights = tmp_path / "cpu/addition/lstm-seed1/model.safetensors"
    saved = weights.stat().st_mtime_ns
    assert "Already finished: 2 runs" in cli(*command, "lstm,aligned-cnn", "--dry-run")[1]
    assert cli(*command, "lstm")[1] == out
    assert weights.stat().st_mtime_ns == saved
    assert "other options" in cli(*command, "lstm", "--steps", 3)[2]


def test_the_sudoku_table_scores_training_puzzles_and_teacher_forced_cells(tmp_path):
    data = tmp_path / "puzzles.jsonl"
    data.write_text("".join(json.dumps(r) + "\n" for r in gridseq.generate("sudoku", 50, 60)))
    result = gridseq.reproduce("sudoku", only=["row"], data=data, steps=2, count=3, quiet=True)
    (run,) = result.tables[0].rows["row"].runs
    assert {key: list(x) for key, x in run.scores.items()} == {
        "exact": ["training", "test"],
        "forced": ["training", "test"],
    }
    assert "teacher forcing" in str(result)


def test_the_babi_table_counts_parameters_and_failed_tasks(tmp_path):
    for part, seed in (("train", 0), ("test", 1)):
        lines = []
        for story, answer in stories(30, seed):
            *facts, question = story.replace(". ", ".\n").split("\n")
            lines += [f"{n} {x}" for n, x in enumerate([*facts, f"{question}\t{answer}\t1"], 1)]
        (tmp_path / f"qa1_where_{part}.txt").write_text("\n".join(lines))
    result = gridseq.reproduce("babi", only=["textcnn"], data=tmp_path, steps=1, quiet=True)
    (run,) = result.tables[0].rows["textcnn"].runs
    assert run.scores["parameters"]["test"] == pytest.approx(run.parameters / 1e6, abs=1e-4)
    assert run.scores["failed"] == {"test": 1}
    assert "(37.8 ± 0.4)" in str(result)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sudoko"], "Did you mean 'sudoku'"),
        (["babi"], "needs --data"),
        (["addition", "--data", "x.csv"], "takes no --data"),
        (["addition", "--only", "lstn"], "Did you mean 'lstm'"),
        (["addition", "--scale", "gpu"], "unknown scale"),
        (["addition", "--minutes", "-1"], "minutes"),
    ],
)
def test_reproduce_refuses_mistakes_before_it_writes(cli, tmp_path, arguments, message):
    status, _, err = cli("reproduce", *arguments, "--out", tmp_path / "runs")
    assert (status, message in err, (tmp_path / "runs").exists()) == (2, True, False)


def test_teacher_forcing_shows_the_network_the_right_answer():
    model = train_family("transformer", steps=40)
    inputs = [[[c % 5 for c in row] for row in x] for x, _ in pairs("transpose", 3, 10)]
    own = [Example(x, y) for x, y in zip(inputs, model.predict(inputs, guess=True), strict=True)]
    assert forced_cell_accuracy(model, own) == 1
    changed = [Example(e.input, [[(c + 1) % 5 for c in row] for row in e.output]) for e in own]
    assert model.run_forced(changed) != model.run_forced(own)


def test_each_task_has_a_bundled_model_of_todays_default_recipe():
    assert sorted(builtin_commands()) == sorted(f"builtin:{name}" for name in BUILT_IN)
    assert sum(path.stat().st_size for path in FOLDER.glob("*/*")) < 10_000_000
    for name in BUILT_IN:
        model = gridseq.load(f"builtin:{name}")
        request, recipe = model.summary.request, model.config.recipe
        assert request == make_request(seed=request.seed)
        offered = [
            offer.recipe for offer in make_offers([Reading(model.kind.name)], model.task, request)
        ]
        assert (recipe.codec, recipe.network) in [(r.codec, r.network) for r in offered]
        assert recipe.training.steps == offered[0].training.steps


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_bundled_model_has_learned_its_task(name):
    model = gridseq.load(f"builtin:{name}")
    score = model.evaluate(sizes=model.config.trained_sizes[-1:], count=40).overall
    assert score.exact >= (0.6 if name == "program" else 0.9)


def test_each_bundled_model_answers_its_example_in_the_docs(cli):
    (code,) = (code for kind, code in blocks(ROOT / "docs/tutorial.md") if kind == "console")
    assert len(exchanges(code)) == len(BUILT_IN)
    for command, printed in exchanges(code):
        assert cli(*shlex.split(command)[1:])[:2] == (0, printed)


def test_bundled_models_work_in_every_command(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("predict", "builtin:addition", "999+1")[:2] == (0, "1000\n")
    assert "100%" in cli("eval", "builtin:addition", "--sizes", 9, "--count", 5)[1]
    assert 'Answer: "46"' in cli("explain", "builtin:addition", "12+34")[1]
    assert cli("report", "builtin:addition")[1] == "addition.html\n"
    assert Path("addition.html").exists()
    assert "Did you mean 'builtin:sudoku'" in cli("predict", "builtin:sudoko", "1")[2]
