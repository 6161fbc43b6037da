"""Greedy decoding with trained Transformers, beside Hugging Face's `generate` and CTranslate2.

The models are the diagonal rows of `gridseq reproduce`, trained first if runs/papers lacks them.
"""

import os
import tempfile
from functools import partial
from pathlib import Path

import torch

import gridseq
from benchmarks.peers import ctranslate, hugging_face
from benchmarks.timing import fastest, race, store
from gridseq.experiments.compare import train_variants
from gridseq.experiments.schedule import schedule
from gridseq.papers import load_experiment

RUNS = Path(os.environ.get("GRIDSEQ_RUNS", "runs/papers")).absolute()


def trained(task, table):
    (job,) = schedule(load_experiment(task), RUNS, "cpu", [table, "diagonal"])
    return next(train_variants(task, job.folder, job.variants, [11]))[1]


@torch.no_grad()
def measure(task, model, count, folder):
    inputs = [r["input"] for r in gridseq.generate(task, model.config.trained_sizes[-1], count)]
    batch = model.encode(inputs)
    source = batch["source"]
    length, words = source.shape[1], [list(map(str, row)) for row in source.tolist()]
    ids = model.network.answer(batch)[0].tolist()

    def generate(twin):
        written = twin.generate(source, max_new_tokens=length, do_sample=False, num_beams=1)
        return written[:, 1:].tolist()

    def translate(translator):
        results = translator.translate_batch(words, beam_size=1, max_decoding_length=length)
        return [list(map(int, result.hypotheses[0])) for result in results]

    def best(exact, *rounded):
        """The fastest setting. A lower precision counts only where it changes no answer."""
        assert exact() == ids
        return fastest({decode: decode for decode in (exact, *rounded) if decode() == ids})

    twins = [
        hugging_face(model.network, fused).eval().to(dtype)
        for dtype, fused in ((torch.float32, True), (torch.bfloat16, True), (torch.bfloat16, False))
    ]
    translators = [ctranslate(model.network, folder, kind) for kind in ("float32", "int8")]
    contenders = {
        "gridseq": lambda: model.run(inputs),
        "generate": best(*(partial(generate, twin) for twin in twins)),
        "CTranslate2": best(*(partial(translate, translator) for translator in translators)),
    }
    ours, generated, translated = race(contenders, rounds=5).values()
    return {
        "task": task,
        "batch, tokens": f"{count}, {length}",
        "gridseq, ms": 1e3 * ours,
        "times faster than generate": generated / ours,
        "than CTranslate2": translated / ours,
    }


def main():
    models = {
        "transpose": trained("transpose", "transpose-20"),
        "sudoku": trained("sudoku", "sudoku"),
    }
    with tempfile.TemporaryDirectory() as folder:
        store("decoding", [measure(*item, n, folder) for item in models.items() for n in (1, 64)])
