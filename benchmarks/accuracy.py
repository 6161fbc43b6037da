"""Train and score through the command line, and store the results that the docs show.

    python -m benchmarks.accuracy sudoku --seeds 11 12 13 --data FOLDER

The experiments are in accuracy.toml. FOLDER holds the public files that docs/results.md lists.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import time
import tomllib
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.timing import GRIDSEQ, RESULTS, hardware
from gridseq.models.builtin import FOLDER as BUNDLED

EXPERIMENTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
MOVES = {"rotate": np.rot90, "flip": np.fliplr}
TEXTS = {
    "subtract": lambda a, b: (f"{a}-{b}", str(a - b)),
    "add backwards": lambda a, b: (f"{str(a)[::-1]}+{str(b)[::-1]}", str(a + b)[::-1]),
}


def gridseq(arguments):
    command = [*GRIDSEQ, *shlex.split(arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_pairs(path, rule, low, high, count, seed):
    """A user's file: matrices with sides from low to high, or operands with that many digits."""
    rng, arrays = Random(seed), np.random.default_rng(seed)
    with open(path, "w") as file:
        for _ in range(count):
            if rule in MOVES:
                x = arrays.integers(10, size=arrays.integers(low, high + 1, 2))
                record = {"input": x.tolist(), "output": MOVES[rule](x).tolist()}
            else:
                a, b = (rng.randrange(10 ** rng.randint(low, high)) for _ in range(2))
                record = dict(zip(("input", "output"), TEXTS[rule](a, b), strict=True))
            file.write(json.dumps(record) + "\n")


def run(name, seed, data, runs, bundled=False):
    """With `bundled`, the task's bundled model is scored in place of a new one."""
    experiment, folder = EXPERIMENTS[name], runs / f"{name}-{seed}"
    folder.mkdir(parents=True, exist_ok=True)
    for number, (file, recipe) in enumerate(experiment.get("files", {}).items()):
        write_pairs(folder / file, *recipe, seed=100 * seed + number)

    def placed(arguments):
        return arguments.replace("DATA/", f"{shlex.quote(str(data))}/").replace(
            "RUN/", f"{shlex.quote(str(folder))}/"
        )

    start = time.perf_counter()
    if bundled:
        shutil.copytree(BUNDLED / name, folder / "model", dirs_exist_ok=True)
    else:
        gridseq(placed(f"train {experiment['train']} --seed {seed} --out RUN/model --overwrite"))
    seconds = "bundled" if bundled else round(time.perf_counter() - start)
    record = {"hardware": hardware(), "seconds": seconds, "scores": {}}
    record["recipe"] = json.loads((folder / "model/config.json").read_text())["recipe"]["name"]
    summary = json.loads((folder / "model/summary.json").read_text())
    record["verdict"] = summary["verdict"]["level"]
    for label, arguments in experiment["eval"].items():
        scored = json.loads(gridseq(placed(f"eval RUN/model {arguments} --seed {seed} --json")))
        whole = "--data" in arguments
        for row in [scored["overall"]] if whole else scored["results"]:
            kept = {key: row[key] for key in ("count", "exact", "cell", "marks", "groups")}
            record["scores"][label if whole else row["name"]] = kept
    if not experiment["eval"]:  # the rows that `train` itself printed
        for number, stage in enumerate(summary["stages"], 1):
            for label, seen in (("seen sizes", True), ("unseen sizes", False)):
                if rows := [row for row in stage["results"] if row["seen"] == seen]:
                    count = sum(row["count"] for row in rows)
                    exact = sum(row["exact"] * row["count"] for row in rows) / count
                    record["scores"][f"stage {number}, {label}"] = {"count": count, "exact": exact}
    target = RESULTS / "accuracy" / f"{name}.{seed}.json"
    target.parent.mkdir(exist_ok=True)
    target.write_text(json.dumps(record) + "\n")
    print(name, seed, record["seconds"], {k: s["exact"] for k, s in record["scores"].items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=EXPERIMENTS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[11])
    parser.add_argument("--data", type=Path, default="data")
    parser.add_argument("--runs", type=Path, default="runs/accuracy")
    parser.add_argument("--bundled", action="store_true", help="score the bundled model")
    options = parser.parse_args()
    for name in options.names:
        for seed in options.seeds:
            run(name, seed, options.data, options.runs, options.bundled)
