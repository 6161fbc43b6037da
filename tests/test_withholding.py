"""The verdict, and which answers are withheld."""

import json
import math
from random import Random

import networkx as nx
import pytest
from helpers import QUICK, pairs, sums
from hypothesis import given
from hypothesis import strategies as st

import gridseq
from gridseq import Example, GridseqError
from gridseq.evaluation import patterns
from gridseq.evaluation.confidence import set_bar
from gridseq.evaluation.form import learn_form
from gridseq.evaluation.scoring import Outcome, summarise
from gridseq.evaluation.verdict import Tally, Verdict, reach_verdict
from gridseq.kinds import KINDS
from gridseq.models.predictor import Prediction
from gridseq.selection.tempering import demote_if_slipping
from gridseq.tasks import TASKS

TEXT = KINDS["text"]


def outcome(confidence, exact, length=1):
    answer = Prediction("x", "y" * length, confidence, log_probability=math.log(confidence))
    return Outcome(Example("x", "y"), answer, exact, float(exact), {})


def scores(right, count, size):
    outcomes = [outcome(1, n < right) for n in range(count)]
    return [summarise(outcomes, sizes=[size])] if count else []


def path(nodes):
    return [[int(abs(i - j) == 1) for j in range(nodes)] for i in range(nodes)]


@pytest.mark.parametrize(
    ("seen", "unseen", "chance", "level"),
    [
        ((100, 100), (200, 200), 0, "holds at unseen sizes"),
        ((100, 100), (186, 200), 0, "holds at seen sizes only"),
        ((100, 100), (3, 3), 0, "holds at seen sizes only"),
        ((60, 100), (200, 200), 0, "not learned"),
        ((95, 100), (200, 200), 0.95, "not learned"),
        ((0, 0), (0, 0), 0, "untested"),
    ],
)
def test_the_verdict_follows_from_the_counts(seen, unseen, chance, level):
    assert reach_verdict("size", scores(*seen, 5), scores(*unseen, 9), chance).level == level


@given(st.integers(0, 999), st.floats(0, 1))
def test_held_out_answers_that_pass_the_bar_are_nearly_all_right(seed, skill):
    rng = Random(seed)
    confidences = [round(1 - rng.random() ** 4, 2) or 0.01 for _ in range(400)]
    sample = [outcome(c, rng.random() < c ** (3 - 3 * skill)) for c in confidences]
    bar = set_bar([sample])
    given = [o.exact for o in sample if bar.passes(o.prediction)]
    assert given.count(False) <= 0.01 * len(given)


def test_a_long_answer_is_allowed_its_usual_doubt_but_not_a_coin_toss():
    bar = set_bar([[outcome(0.999, True, length=10)] * 200])
    assert bar.passes(outcome(0.999**1000, True, length=10_000).prediction)
    assert not bar.passes(outcome(0.4 * 0.999**100, True, length=1000).prediction)


def test_a_regularity_is_kept_only_if_larger_inputs_obey_it():
    rng = Random(0)

    def lists(low, high):
        terms = (rng.choices(range(1000), k=rng.randint(low, high)) for _ in range(3000))
        return ["+".join(map(str, numbers)) for numbers in terms]

    fixed = learn_form(TEXT, lists(2, 2), [text for text, _ in pairs("addition", 9, 100)])
    assert fixed.breach(TEXT, "1+2+3") == "it has 2 of '+', and training inputs had at most 1"
    assert not fixed.breach(TEXT, "9" * 1000 + "+1")
    growing = learn_form(TEXT, lists(2, 5), lists(5, 5))
    assert not growing.breach(TEXT, "+".join(["12"] * 500))
    assert all(growing.breach(TEXT, text) for text in ("1++2", "1+2+", "007+1", "12"))


def test_random_text_has_no_form_that_turns_its_like_away():
    rng = Random(0)
    texts = ["".join(rng.choices("ab1 (", k=rng.randint(1, 40))) for _ in range(3000)]
    form = learn_form(TEXT, texts, [])
    others = ["".join(rng.choices("ab1 (", k=40)) for _ in range(1000)]
    assert sum(bool(form.breach(TEXT, text)) for text in others) <= 10


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("addition", "4+5+6", "unfamiliar form"),
        ("addition", "+", "unfamiliar form"),
        ("add-or-sub", "What is the sum of 4 and 9?", "unfamiliar form"),
        ("number-sequence", "1 2 3 5 ", "ended with"),
        ("program", "print((321*654))", r"NNN\*NNN"),
        ("program", f"print(({'9' * 30}+1))", "seen sizes only"),
    ],
)
def test_an_unsupported_answer_is_withheld_with_its_reason(name, value, reason):
    model = gridseq.load(f"builtin:{name}")
    with pytest.raises(GridseqError, match=f"item 1: withheld: .*{reason}"):
        model.predict([value])
    (withheld,), (guessed,) = model.answers([value]), model.answers([value], guess=True)
    assert (withheld.output, withheld.guess) == (None, guessed.output)
    assert guessed.flags


def test_a_density_is_familiar_only_if_training_had_it():
    def breach(task, graph):
        rng = Random(0)
        trained = [TASKS[task].draw_training(rng, range(8, 17)).input for _ in range(500)]
        return learn_form(KINDS["graph"], trained, []).breach(KINDS["graph"], graph)

    dense = pairs("independent-set", "p0.9:25", 1)[0][0]
    for graph in (path(18), dense):
        assert "possible edges" in breach("paper-independent-set", graph)
        assert not breach("independent-set", graph)


def test_the_bundled_model_answers_structured_graphs():
    graphs = [path(20), nx.to_numpy_array(nx.wheel_graph(5), dtype=int).tolist()]
    answers = gridseq.load("builtin:independent-set").predict(graphs)
    assert answers == [[0, 1] * 10, [1, 0, 1, 0, 1]]


def test_the_command_leaves_a_withheld_line_empty(cli):
    status, out, err = cli("predict", "builtin:addition", "1+1", "4+5+6", "2+2")
    assert (status, out, "--guess" in err) == (2, "2\n\n4\n", True)
    row = json.loads(cli("predict", "builtin:addition", "4+5+6", "--json")[1])
    assert (row["output"], "withheld" in row["error"]) == (None, True)
    assert cli("predict", "builtin:addition", "4+5+6", "--guess")[:2] == (0, row["guess"] + "\n")


def test_eval_scores_every_guess_and_says_what_is_answered():
    data = [*sums(30), *[("4+5+6", "15")] * 9, ("2*3", "6")]
    evaluation = gridseq.load("builtin:addition").evaluate(data)
    overall = evaluation.overall
    assert (overall.count, overall.exact, overall.answered, overall.precision) == (
        40,
        0.75,
        0.75,
        1,
    )
    assert "Counted as wrong: item 40: the model never saw the symbol '*'" in str(evaluation)


def test_a_test_row_with_a_new_symbol_does_not_stop_training(tmp_path):
    (tmp_path / "test.csv").write_text("1+1,2\n1+x,2\n")
    model = gridseq.train(sums(60), test=tmp_path / "test.csv", steps=2, **QUICK)
    (table,) = model.summary.stages
    assert (table.overall.count, table.refused_count) == (2, 1)
    assert "line 2" in table.refused[0]


def test_clashing_clues_are_a_bad_input():
    with pytest.raises(GridseqError, match="column 3 has 7 twice"):
        gridseq.load("builtin:sudoku").predict([("007" + "0" * 33) * 2 + "0" * 9], guess=True)


def test_the_checker_withholds_an_invalid_answer():
    settings = {"most_loops": 1, "validation": 5}
    model = gridseq.train(pairs("sudoku", 30, 10), steps=1, settings=settings, quiet=True)
    (answer,) = model.answers([pairs("sudoku", 30, 1)[0][0]])
    assert (answer.output, "invalid" in answer.error) == (None, True)


def test_a_model_that_has_not_settled_is_not_trusted():
    model = gridseq.load("builtin:independent-set")
    model.network.options.most_loops = 4
    graphs = [graph for graph, _ in pairs("independent-set", 16, 40)]
    assert any("did not settle" in answer.error for answer in model.answers(graphs))


def test_the_report_leads_with_the_verdict(tmp_path):
    page = gridseq.load("builtin:program").report(tmp_path / "report.html").read_text("utf-8")
    assert page.index("Verdict: holds at seen sizes only") < page.index("<h2>")


@pytest.mark.parametrize(
    ("seen", "unseen", "holds"), [(1998, 1981, False), (1998, 1994, True), (1980, 1978, True)]
)
def test_mistakes_that_grow_with_the_size_spoil_the_verdict_and_mistyped_rows_do_not(
    seen, unseen, holds
):
    verdict = Verdict(
        level="holds at unseen sizes",
        unit="tokens",
        seen=Tally(right=seen, count=2000, smallest=1, largest=35),
        unseen=Tally(right=unseen, count=2000, smallest=36, largest=40),
    )
    demote_if_slipping(verdict, choosing=0.99)
    assert (verdict.level == "holds at unseen sizes") == holds


@given(st.text("0012789٣+ a", max_size=2 * patterns.SHORT))
def test_a_remembered_sketch_is_the_plain_one(text):
    assert patterns.sketch(text) == patterns._sketch(text)
