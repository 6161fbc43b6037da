"""What the race costs, on an idle machine: python -m benchmarks.race CHECKOUT

CHECKOUT is a checkout of version 0.2.0, which chose its recipe without a race.
"""

import json
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

from benchmarks.accuracy import write_pairs
from benchmarks.timing import run_command, store

SEED = 21
FILES = {  # the training file's rule, sizes and count; the test size
    "20,000 sums": (("add", 1, 6, 20_000), 50),
    "2,000 rotations": (("rotate", 3, 8, 2000), 30),
}


def beside_no_race(folder, checkout):
    train, test, model = folder / "train.jsonl", folder / "test.jsonl", folder / "model"
    for name, (recipe, size) in FILES.items():
        write_pairs(train, *recipe, seed=SEED)
        write_pairs(test, recipe[0], size, size, 1000, seed=SEED + 1)
        row = {"file": name, "test size": size}
        for label, source in (("0.2.0", checkout), ("the race", None)):
            options = ["--out", model, "--seed", SEED, "--overwrite"]
            row[f"{label}, s"] = run_command("train", train, *options, checkout=source)[0]
            scores = json.loads(
                run_command("eval", model, "--data", test, "--json", checkout=source)[1]
            )
            row[f"{label}, % right"] = f"{100 * scores['overall']['exact']:g}"
        yield row | {"ratio of times": row["the race, s"] / row["0.2.0, s"]}


def by_workers(folder):
    """Random labels, on which no candidate ends the race early."""
    write_pairs(folder / "random.jsonl", "random labels", 1, 6, 5000, seed=SEED)
    for workers in (2, 1):
        model = folder / f"workers-{workers}"
        options = ["--out", model, "--seed", SEED, "--workers", workers]
        seconds = run_command("train", folder / "random.jsonl", *options)[0]
        summary = json.loads((model / "summary.json").read_text())
        yield {
            "workers": workers,
            "seconds": seconds,
            "candidates": len(summary["standings"]),
            "steps": summary["steps"],
            "verdict": summary["verdict"]["level"],
            "answered, %": 100 * summary["stages"][-1]["overall"]["answered"],
            "weights' SHA-256": sha256((model / "model.safetensors").read_bytes()).hexdigest()[:8],
        }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        store("race", list(beside_no_race(Path(scratch), sys.argv[1])))
        store("workers", list(by_workers(Path(scratch))))
