"""`fill`: what it learns from a few rows, what it leaves empty, and what it leaves alone."""

import csv
import json
from datetime import datetime
from io import StringIO
from itertools import product
from random import Random
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pytest
from helpers import run_process, same_weights
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from typer.testing import CliRunner

import gridseq
from gridseq import GridseqError
from gridseq.cli import app
from gridseq.data import ReadOptions
from gridseq.evaluation.voting import vote
from gridseq.filling.column import Filling
from gridseq.filling.files import open_file
from gridseq.models.predictor import Prediction

FIRST = ["Ada", "Alan", "Grace", "Jo", "Mateo", "Priya", "Li", "Stefan", "Uma", "Kwame"]
LAST = ["King", "Turing", "Hopper", "Wu", "Garcia", "Patel", "Novak", "Ito", "Rao", "Mensah"]
NAMES = [(f"{a} {b}", f"{b}, {a[0]}.") for a, b in zip(FIRST, LAST, strict=True)]


def filled(examples, inputs, **options):
    """The answers that `fill` puts in a frame, with None for a withheld one; and its report."""
    rows = [*examples, *((given, None) for given in inputs)]
    frame = gridseq.fill(pd.DataFrame(rows, columns=["a", "b"]), quiet=True, **options)
    assert list(frame.itertuples(index=False, name=None))[: len(examples)] == examples
    return [None if pd.isna(x) else x for x in frame.b[len(examples) :]], frame.attrs["fill"]


def test_a_mistyped_example_is_named_and_new_letters_are_copied():
    examples = [*NAMES[:4], ("Mateo Garcia", "Gracia, M."), *NAMES[5:]]
    others = [f"{a} {b}" for a, b in product(FIRST[:5], LAST[5:])]
    answers, report = filled(examples, ["José Müller", "Ирина Петрова", *others])
    assert answers[:2] == ["Müller, J.", "Петрова, И."]
    assert answers[2:] == [f"{b}, {a[0]}." for a, b in product(FIRST[:5], LAST[5:])]
    assert report == {"withheld": [], "mistyped": [4]}


@pytest.mark.slow
def test_dates_are_padded_in_years_that_the_examples_lack():
    def dates(count, first, last):
        days = [
            (rng.randint(1, 12), rng.randint(1, 28), rng.randint(first, last)) for _ in range(count)
        ]
        return [(f"{m}/{d}/{y}", f"{y}-{m:02}-{d:02}") for m, d, y in days]

    rng = Random(0)
    examples, (inputs, outputs) = dates(30, 2015, 2025), zip(*dates(50, 1970, 1999), strict=True)
    assert filled(examples, inputs)[0] == list(outputs)


def test_the_command_looks_words_up_and_lists_the_commonest_unknown_first(tmp_path):
    months = {"Jan": "January", "Feb": "February", "Sep": "September"}
    rows = [f"{m} {n};{n} {months[m]}" for n, m in zip(range(3, 30, 3), [*months] * 3, strict=True)]
    lines = ["when;spelled", *rows, "Oct 1;", "Feb 2;", "Jun 5;", "Jun 14"]
    table, out = tmp_path / "in.csv", tmp_path / "out.csv"
    table.write_text("\n".join(lines))
    command = ["fill", str(table), "--out", str(out), "--json", "--save", str(tmp_path / "model")]
    result = CliRunner().invoke(app, command)
    assert result.exit_code == 2
    assert out.read_text() == "\n".join(lines).replace("Feb 2;", "Feb 2;2 February")
    assert [remark["row"] for remark in json.loads(result.stdout)["withheld"]] == [13, 11, 14]
    assert gridseq.load(tmp_path / "model").predict(["Sep 7"]) == ["7 September"]


@pytest.mark.slow
def test_columns_with_gaps_give_a_condition_and_the_frame_is_left_alone():
    units = ["4", None, "12", None, None, "7", "31", None, "8", None]
    wanted = [f"{a.upper()} #{b}" if b else a.upper() for a, b in zip(LAST, units, strict=True)]
    frame = pd.DataFrame({"street": LAST, "unit": pd.to_numeric(pd.Series(units)), "line": wanted})
    frame.loc[8:, ["street", "line"]] = [["Østergade", None], ["Straße", None]]
    before = frame.copy()
    assert gridseq.fill(frame, quiet=True).line.tolist()[8:] == ["ØSTERGADE #8", "STRASSE"]
    pd.testing.assert_frame_equal(frame, before)


def test_what_cannot_be_learned_is_left_empty():
    rng = Random(0)
    pairs = [(rng.randrange(100, 999), rng.randrange(100, 999)) for _ in range(16)]
    sums = [(f"{a}+{b}", str(a + b)) for a, b in pairs]
    assert filled(sums[:6], [given for given, _ in sums[6:]])[0] == [None] * 10


@pytest.mark.slow
def test_numbers_are_padded_to_a_width_from_examples_of_one_length():
    examples = [(f"{day} May", f"May-0{day}") for day in (3, 8, 5, 1)]
    assert filled(examples, ["7 May", "21 May"])[0] == ["May-07", "May-21"]


@pytest.mark.slow
def test_a_table_of_two_words_does_not_answer_for_a_third():
    states = ["TX", "OH", "OH", "TX", "TX", "OH", "TX", "OH"]
    names = {"TX": "Texas", "OH": "Ohio"}
    examples = [
        (f"{town}, {state}", names[state]) for town, state in zip(LAST, states, strict=False)
    ]
    assert filled(examples, ["Waco, TX", "Reno, NV"])[0] == ["Texas", None]


@pytest.mark.slow
def test_labels_that_follow_no_rule_are_not_filled():
    examples = [(name, label) for (name, _), label in zip(NAMES, "YNNYNYYNYN", strict=True)]
    others = [f"{a} {b}" for a, b in product(FIRST[:3], LAST[5:])]
    assert set(filled(examples, others)[0]) == {None}


@pytest.mark.slow
def test_a_form_that_no_example_has_gets_no_doubtful_fill():
    examples = [(name, name.split()[1]) for name, _ in NAMES[:3]]
    usual, odd = filled(examples, ["Jo Li", "Mary Ann Evans"])[0]
    assert usual == "Li" and odd in ("Evans", None)


class Witness:
    def __init__(self, output):
        self.output = output

    def attempt(self, examples):
        return [Prediction(e.input, self.output, confidence=1.0) for e in examples]


@given(st.lists(st.tuples(st.floats(0.01, 1), st.sampled_from("abc")), min_size=1, max_size=6))
def test_the_vote_is_that_of_all_the_witnesses_though_not_all_are_asked(votes):
    says, witnesses = [say for say, _ in votes], [Witness(output) for _, output in votes]
    (result,) = vote([Prediction("x", "a", confidence=1.0)], witnesses, says, needed=[0.6])
    backing = {x: [say for say, output in [(1, "a"), *votes] if output == x] for x in "abc"}
    most = sum(backing[result.output])
    assert most == pytest.approx(max(map(sum, backing.values())))
    share, is_alone = most / (1 + sum(says)), len(backing[result.output]) == 1
    assert bool(result.doubt) == (share < 0.6 or is_alone) or share == pytest.approx(0.6)


def written(path, answers, **options):
    """The table's rows, and its copy with these answers, by row number."""
    out = path.with_stem("out")
    file = open_file(path, out, ReadOptions(**options), overwrite=True)
    rows = file.rows()
    file.write(Filling(answers=answers), out)
    return rows, out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_only_the_empty_cells_of_a_text_file_change(tmp_path, encoding):
    text = (
        'Staff, café\r\n\r\nName; Short;No\r\n"A é"; x ;007\r\n"B\r\nb";{};1.0\r\n\r\nC;{};2\r\nD{}'
    )
    (path := tmp_path / "in.csv").write_bytes(text.format("", '""', "").encode(encoding))
    rows, out = written(path, {5: 'y;"', 8: "ü", 9: "z"}, output_column="short")
    assert [(row.number, row.inputs[0]) for row in rows] == [
        (4, "A é"),
        (5, "B\nb"),
        (8, "C"),
        (9, "D"),
    ]
    assert out.read_bytes() == text.format('"y;"""', '"ü"', ";z").encode(encoding)


@settings(max_examples=40, deadline=None)
@given(st.lists(st.text('ab ,"\n=+-@(1', min_size=1), min_size=1, max_size=4))
def test_any_answer_is_read_back_as_it_was_unless_it_would_be_a_formula(tmp_path_factory, answers):
    path = tmp_path_factory.mktemp("table") / "in.csv"
    path.write_text("input,output\nx,y\n" + "x,\n" * len(answers))
    out = written(path, dict(enumerate(answers, 3)))[1]
    cells = [row[1] for row in csv.reader(StringIO(out.read_text()))][2:]
    for answer, cell in zip(answers, cells, strict=True):
        assert cell in (answer, f"'{answer}")
        assert cell == answer or answer.lstrip()[0] in "=+-@"
        assert not cell.lstrip().startswith(("=", "@", "+(", "-(", "+a", "-a"))


@pytest.mark.parametrize(
    ("top", "first"), [("name\n", 2), ("name,\n", 2), ("Full name,Last name\n", 2), ("Jo Li,\n", 1)]
)
def test_a_header_is_neither_an_example_nor_filled(tmp_path, top, first):
    (path := tmp_path / "in.csv").write_text(top + "Ada King,King\nAl Wu,Wu\nBo Xu,\n")
    assert written(path, {})[0][0].number == first


def test_a_phone_number_like_the_examples_is_no_formula(tmp_path):
    (path := tmp_path / "in.csv").write_text("input,output\na,+1 555\nb,\nc,\n")
    out = written(path, {3: "+1 (555) 010-99", 4: "+1+SUM(A1)"})[1]
    assert out.read_text().splitlines()[2:] == ["b,+1 (555) 010-99", "c,'+1+SUM(A1)"]


def test_a_workbook_keeps_all_but_the_filled_cells(tmp_path):
    book = openpyxl.Workbook()
    sheet, other = book.active, book.create_sheet("Sums")
    for row in [("Day", "Code", "Size"), (datetime(2021, 7, 2), "x", 1), ("b", None, 2), ("c",)]:
        sheet.append(row)
    sheet.append(("d", '=""', "=LEN(B3)"))
    sheet.append(("e", "y", 3))
    sheet["B3"].font = Font(bold=True)
    other["A1"], chart = 5, BarChart()
    chart.add_data(Reference(other, 1, 1, 1, 1))
    other.add_chart(chart)
    book.save(path := tmp_path / "in.xlsx")
    rows, out = written(path, {3: "=1+1", 4: " <é> "}, input_column="day", output_column="code")
    assert [row.inputs for row in rows if not row.problem] == [["2021-07-02"], ["b"], ["c"], ["e"]]
    sheet = openpyxl.load_workbook(out).active
    assert [(c.value, c.data_type) for c in sheet["B"]][2:5] == [
        ("=1+1", "s"),
        (" <é> ", "s"),
        ('=""', "f"),
    ]
    assert sheet["B3"].font.bold and sheet["C5"].value == "=LEN(B3)"
    with ZipFile(path) as before, ZipFile(out) as after:
        changed = {name for name in before.namelist() if before.read(name) != after.read(name)}
    assert changed <= {"xl/worksheets/sheet1.xml", "xl/workbook.xml"}


@pytest.mark.parametrize(
    ("example", "answer", "value"),
    [(12, "34", 34), (12, "007", "007"), (datetime(2020, 1, 2), "2021-07-02", "2021-07-02")],
)
def test_a_workbooks_answers_have_the_type_of_its_examples(tmp_path, example, answer, value):
    book = openpyxl.Workbook()
    for row in [("input", "output"), ("a", example), ("b",)]:
        book.active.append(row)
    book.save(path := tmp_path / "in.xlsx")
    cell = openpyxl.load_workbook(written(path, {3: answer})[1]).active["B3"]
    assert cell.is_date == isinstance(example, datetime)
    assert (cell.value.isoformat() if cell.is_date else cell.value) == value


@pytest.mark.parametrize(
    ("text", "out", "message"),
    [
        ("a,b\nx,y\nz,\n", "in.csv", "this command's input"),
        ("a,b\nx,y\nz,\n", "taken.csv", "pass --overwrite"),
        ("a,b\nx,y\nz,\n", "out.xlsx", "ends in .csv"),
        ("name,short\nx,y\nz,\n", "out.csv", "needs 2 different"),
        ("name,one,two\nx,y,z\nw,,\n", "out.csv", "should 'one' or 'two' be filled"),
        ("name\nAda\nBen\n", "out.csv", "this table has 0"),
    ],
)
def test_what_is_unclear_or_would_lose_data_is_refused(tmp_path, text, out, message):
    (tmp_path / "in.csv").write_text(text)
    (tmp_path / "taken.csv").write_text("mine")
    with pytest.raises(GridseqError, match=message):
        gridseq.fill(tmp_path / "in.csv", tmp_path / out, quiet=True)
    assert (tmp_path / "in.csv").read_text() == text
    assert (tmp_path / "taken.csv").read_text() == "mine"


@pytest.mark.slow
def test_the_command_learns_the_same_with_a_second_process(write, tmp_path, monkeypatch):
    table = write(
        "names.tsv", "".join(f"{a}\t{b}\n" for a, b in [("a", "b"), *NAMES, ("Bo Li", "")])
    )
    gridseq.fill(table, tmp_path / "one.tsv", save=tmp_path / "one", header=True, quiet=True)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    options = "--out", tmp_path / "two.tsv", "--save", tmp_path / "two", "--header"
    assert run_process("fill", table, *options).returncode == 0
    assert same_weights(tmp_path / "one", tmp_path / "two")
    assert (tmp_path / "two.tsv").read_text().endswith("Bo Li\tLi, B.\n")
