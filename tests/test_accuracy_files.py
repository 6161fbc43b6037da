"""Accuracy by size as a file, and progress while answers are worked out."""

import csv
import sys

import pytest

from gridseq.evaluation.scores import Score
from gridseq.views.accuracy import Panel

EVAL = ("eval", "builtin:addition", "--count", 5)


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<?xml"), ("a.png", b"\x89PNG")])
def test_eval_draws_and_replaces_only_its_own_chart(cli, write, name, start):
    path = write(name, "mine")
    assert "--overwrite" in cli(*EVAL, "--sizes", 8, "--save", path)[2]
    assert cli(*EVAL, "--sizes", "8,carries:200", "--save", path, "--overwrite")[0] == 0
    assert path.read_bytes().startswith(start)
    assert cli(*EVAL, "--sizes", 8, "--save", path)[0] == 0


def test_saving_spares_the_input_and_files_of_other_kinds(cli, write, tmp_path):
    data, other = write("sums.csv", "1+1,2\n20+2,23\n"), write("notes.txt", "mine")
    for target in (data, other):
        assert cli(*EVAL, "--data", data, "--save", target, "--overwrite")[0] == 2
        assert cli("compare", data, "--save", target, "--overwrite")[0] == 2
    assert (data.read_text(), other.read_text()) == ("1+1,2\n20+2,23\n", "mine")
    assert cli(*EVAL, "--data", data, "--save", tmp_path / "a.csv")[0] == 0
    found = [(r["size"], r["exact"], r["trained_to"]) for r in rows(tmp_path / "a.csv")]
    assert found == [("1", "1.0", "5"), ("2", "0.0", "5")]


@pytest.mark.slow
def test_compare_gives_the_whole_trained_range_though_it_scores_other_sizes(cli, tmp_path):
    command = "compare transpose --recipes coordinates --size 2-4 --sizes 6 --seeds 0,1 --steps 1"
    cli(*command.split(), "--count", 3, "--save", tmp_path / "a.csv")
    found = [(r["seed"], r["trained_from"], r["trained_to"]) for r in rows(tmp_path / "a.csv")]
    assert found == [("0", "2", "4"), ("1", "2", "4")]


def test_sizes_trained_on_only_after_scoring_are_not_shaded():
    score = Score.model_construct(smallest=8, size=9, seen=False)
    assert Panel("", "", range(1, 10), {"": {0: [score]}}).trained_range() == (1, 7)
    assert Panel("", "", [4, 12], {"": {0: [score]}}).trained_range() == (4, 12)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(cli, monkeypatch, is_terminal):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr("gridseq.views.meter.QUIET_SECONDS", 0)
    _, out, err = cli("predict", "builtin:addition", "1+1", "2+2")
    assert (out, "Answered 2 of 2" in err) == ("2\n4\n", is_terminal)
    assert ("Answered 5 of 5" in cli(*EVAL, "--sizes", 8)[2]) == is_terminal
