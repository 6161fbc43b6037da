"""`gridseq benchmark`, on a suite that is small enough for a test."""

import pytest

import gridseq
from gridseq.experiments import suite
from gridseq.tasks import TASKS
from gridseq.tasks.sampling import set_drawer

SMALL = """
about = "Two tasks"
examples = 1500
tests = ["41-90"]
count = 25
published = "by token"
tasks.reverse.published."41-90" = 51.5
tasks.parity = {}
"""


def test_a_suite_is_learned_from_files_and_its_runs_are_kept(tmp_path, monkeypatch, cli):
    small = tmp_path / "small.toml"
    small.write_text(SMALL)
    options = {"only": ["reverse"], "recipes": ["pushdown"], "workers": 1, "quiet": True}
    result = gridseq.benchmark(str(small), tmp_path, **options)
    race, refused = result.rows
    score = race.runs[0].scores["41-90"]
    assert (score.exact, score.count, score.smallest, score.size) == (1, 25, 42, 90)
    assert "nest" in refused.refusal
    assert "51.5%" in str(result) and "pushdown cannot take reverse" in str(result)

    monkeypatch.setattr("gridseq.selection.run.Course", None)  # training again would fail
    assert gridseq.benchmark(str(small), tmp_path, **options) == result
    cli("benchmark", small, "--out", tmp_path, "--only", "reverse", "--save", tmp_path / "a.csv")
    assert "reverse,race,0,tokens,1,40,42-46,42,46,False,3,1.0" in (tmp_path / "a.csv").read_text()


@pytest.mark.parametrize(
    ("options", "message"), [({"only": ["pariti"]}, "parity"), ({"recipes": ["lsmt"]}, "lstm")]
)
def test_a_misspelt_name_is_refused_before_anything_is_written(options, message, tmp_path):
    with pytest.raises(gridseq.GridseqError, match=message):
        gridseq.benchmark("chomsky", tmp_path, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", suite.suite_names())
def test_every_test_set_lies_above_the_trained_sizes(name):
    design = suite.load_suite(name)
    for task, entry in design.tasks.items():
        tests = entry.tests or design.tests
        assert set(entry.published) <= set(tests)
        for test in tests:
            smallest = test.partition("-")[0] if test[0].isdigit() else test
            assert set_drawer(TASKS[task], smallest)[1] > TASKS[task].sizes[-1]
