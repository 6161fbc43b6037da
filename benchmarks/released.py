"""`predict` beside that of version 0.2.0: python -m benchmarks.released CHECKOUT PUZZLES

CHECKOUT holds that version, and PUZZLES is Royle's file of 17-clue Sudoku.
"""

import sys
import tempfile
from itertools import batched
from pathlib import Path

import gridseq
from benchmarks.timing import race, run_command, store
from gridseq.kinds import KINDS

SEED = 91


def sums():
    """The inputs, and a test of an answer to one."""
    answers = [(r["input"], r["output"]) for r in gridseq.generate("addition", 4, 10**6, SEED)]
    return [given for given, _ in answers], set(answers).__contains__


def puzzles(path):
    """The last 300. The search was tuned on earlier ones."""
    kind = KINDS["sudoku"]

    def is_solved(pair):
        given, answer = ([[*map(int, row)] for row in batched(x, 9, strict=True)] for x in pair)
        return bool(answer and kind.is_valid(given, answer))

    return Path(path).read_text(errors="replace").split()[-300:], is_solved


def row(label, model, inputs, is_right, checkout, folder):
    file, printed = Path(folder, "inputs.txt"), {}
    file.write_text("\n".join(inputs) + "\n")

    def predictor(name, source):
        def predict():
            printed[name] = run_command("predict", model, "--data", file, checkout=source)[1]

        return predict

    versions = {"0.2.0": predictor("0.2.0", checkout), "now": predictor("now", None)}
    seconds, record = race(versions, rounds=3, warm=False), {"inputs": label}
    for name, text in printed.items():
        right = sum(map(is_right, zip(inputs, text.splitlines(), strict=True)))
        record |= {f"{name}, s": seconds[name], f"{name}, right": f"{right:,}"}
    return record | {"times faster": seconds["0.2.0"] / seconds["now"]}


if __name__ == "__main__":
    cases = [
        ("300 Sudoku with 17 clues", "builtin:sudoku", *puzzles(sys.argv[2])),
        ("1,000,000 sums of up to 4 digits", "builtin:addition", *sums()),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        store("released", [row(*case, sys.argv[1], scratch) for case in cases])
