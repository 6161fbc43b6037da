"""Fill the docs' tables from the stored results: python -m benchmarks.tables"""

import json
import re
import tomllib
from collections import defaultdict
from pathlib import Path

from gridseq.evaluation.reproduction import Reproduction
from gridseq.evaluation.suite_scores import SuiteScores
from gridseq.views.experiments import paper_blocks

HERE = Path(__file__).parent
PAGES = [*sorted(HERE.parent.glob("docs/*.md")), HERE / "README.md"]
EXPERIMENTS = tomllib.loads((HERE / "accuracy.toml").read_text())


def markdown(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def percent(share):
    return f"{100 * share:.2f}".rstrip("0").rstrip(".")


def runs_of(name):
    paths = sorted((HERE / "results/accuracy").glob(f"{name}.*.json"))
    return {path.suffixes[0][1:]: json.loads(path.read_text()) for path in paths}


def merged(rows, differing):
    """Rows that are alike but for these columns, as one row that lists what those hold."""
    alike = defaultdict(list)
    for row in rows:
        alike[*(cell for n, cell in enumerate(row) if n not in differing)].append(row)
    return [
        [", ".join(map(str, cells if n in differing else cells[:1])) for n, cells in columns]
        for columns in (enumerate(zip(*group, strict=True)) for group in alike.values())
    ]


def accuracy(*names):
    """A row for each run, or for several with the same scores. The header gives each count."""
    runs = [(name, seed, run) for name in names for seed, run in runs_of(name).items()]
    counts = {label: s["count"] for _, _, run in runs for label, s in run["scores"].items()}
    sets = (f"{label} (n={count:,})" for label, count in counts.items())
    rows = []
    for name, seed, run in runs:
        cells = [percent(run["scores"][k]["exact"]) if k in run["scores"] else "" for k in counts]
        source = EXPERIMENTS[name]["train"].replace("RUN/train", name).replace("DATA/", "")
        rows.append([f"`{source}`", seed, run["seconds"], *cells])
    return markdown([["`gridseq train`", "seed", "seconds", *sets], *merged(rows, {1, 2})])


def by_set(name):
    """A row for each test set, or for several with the same scores."""
    runs, rows = runs_of(name), []
    for label, score in next(iter(runs.values()))["scores"].items():
        cells = [with_maximum(run["scores"][label]) for run in runs.values()]
        rows.append([label, f"{score['count']:,}", *cells])
    seeds = (f"seed {seed} ({origin(run['seconds'])})" for seed, run in runs.items())
    return markdown([["test sets", "examples in each", *seeds], *merged(rows, {0})])


def origin(seconds):
    return seconds if seconds == "bundled" else f"{seconds} s"


def with_maximum(score):
    """For independent sets, the share that are of maximum size, where that is another."""
    most = score["marks"].get("maximum", score["exact"])
    return percent(score["exact"]) + f" ({percent(most)})" * (most != score["exact"])


def groups(name):
    scores = [
        (seed, k, s["groups"])
        for seed, run in runs_of(name).items()
        for k, s in run["scores"].items()
    ]
    names = sorted(scores[0][2], key=lambda group: (len(group), group))
    rows = [[seed, label, *(percent(found[n]) for n in names)] for seed, label, found in scores]
    return markdown([["seed", "test set", *names], *rows])


def paper(name, number="1"):
    """One of the tables that `gridseq reproduce NAME` printed, counted from 1."""
    stored = Reproduction.model_validate_json((HERE / f"results/papers/{name}.json").read_bytes())
    blocks = [rows for table in stored.tables for _, rows in paper_blocks(table)]
    return markdown(blocks[int(number) - 1])


def speed(name, *differing):
    """Rows that `timing.store` kept. Further words number the columns to merge over."""
    stored = json.loads((HERE / f"results/{name}.json").read_text())
    rows = [
        [f"{v:,g}" if isinstance(v, float) else v for v in row.values()] for row in stored["rows"]
    ]
    return markdown([list(stored["rows"][0]), *merged(rows, set(map(int, differing)))])


def suite(*names):
    """What `gridseq benchmark --json` printed, with each seed's figure unless all are the same."""
    paths = (HERE / f"results/suites/{name}.json" for name in names)
    rows = []
    for row in (
        r for path in paths for r in SuiteScores.model_validate_json(path.read_bytes()).rows
    ):
        seconds = ", ".join(f"{run.seconds:.0f}" for run in row.runs)
        winners = ", ".join(dict.fromkeys(f"`{run.winner.partition(',')[0]}`" for run in row.runs))
        for test in row.runs[0].scores:
            scores = [run.scores[test] for run in row.runs]
            shares = ([percent(getattr(s, k)) for s in scores] for k in ("exact", "answered"))
            cells = (each[0] if len(set(each)) == 1 else ", ".join(each) for each in shares)
            rows.append([f"`{row.task}`", test, *cells, seconds, winners])
    header = ["task", "tested at", "whole answers", "answered", "seconds", "winner"]
    return markdown([header, *merged(rows, {1})])


def learning(*names):
    """What `benchmarks.learning` kept, with each seed's figure."""
    rows = []
    for name in names:
        paths = sorted((HERE / "results/learning").glob(f"{name}.*.json"))
        runs = [json.loads(path.read_text())["learners"] for path in paths]
        for learner in runs[0]:
            cells = zip(
                *(_learning_cells(run[learner]) for run in runs if learner in run), strict=True
            )
            rows.append([f"`{name}`", learner, *(", ".join(filter(None, x)) for x in cells)])
    header = ["file", "learner", "seconds to 99%", "at ten times the size"]
    return markdown([[*header, "% right at the end", "at ten times the size"], *rows])


def _learning_cells(run):
    times = [f"{t:.1f}" if t else f"not in {run['budget']:.0f}" for t in run["reached"]]
    absent = [""] * (2 - len(times))
    return [*times, *absent, *map(percent, run["exact"]), *absent]


KINDS = {"accuracy": accuracy, "by-set": by_set, "groups": groups, "paper": paper, "speed": speed}
KINDS |= {"suite": suite, "learning": learning}


def filled(page):
    def fill(match):
        kind, *names = match[1].split()
        return f"<!-- table: {match[1]} -->\n{KINDS[kind](*names)}"

    return re.sub(r"<!-- table: (.*) -->\n(?:\|.*\n)*", fill, page)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(filled(page.read_text(encoding="utf-8")), encoding="utf-8")
