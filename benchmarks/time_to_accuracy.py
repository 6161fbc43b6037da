"""Training time to 99% on size-20 transposition, beside x-transformers.

The peer gets all of the recipe's tuning: its initial weights, batches, schedule and rates, with
Muon from torch, and fused attention if that is faster. Checks are not timed. They are
teacher-forced, which for whole answers equals greedy decoding.
"""

import time
from functools import partial
from statistics import median

import torch
from torch.nn.functional import cross_entropy, pad

from benchmarks.peers import XTwin
from benchmarks.steps import Stepper, best_precision
from benchmarks.timing import fastest, store
from gridseq.networks.batch import END
from gridseq.training.optimizers import learning_rate

SEEDS, CHECK_EVERY = (21, 22, 23), 50


def gridseq_learner(ours):
    return ours.step, lambda batch: ours.network.forced(batch)


def peer_learner(ours, fused):
    model, settings = XTwin(ours.network, fused), ours.settings
    named = dict(model.named_parameters())
    hidden = [named.pop(n) for n, p in [*named.items()] if "attn_layers" in n and p.ndim == 2]
    places = [named.pop(n) for n in [*named] if "pos_emb" in n]
    groups = [
        {"params": [*named.values()]},
        {"params": places, "rate": ours.network.options.position_rate},
    ]
    optimizers = [
        torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True),
        torch.optim.Muon(
            hidden, weight_decay=settings.weight_decay, adjust_lr_fn="match_rms_adamw"
        ),
    ]

    def logits(batch):
        return model(batch["source"], pad(batch["target"][:, :-1], (1, 0), value=END))

    def step(examples, rate):
        batch = ours.encode(examples)
        with best_precision():
            loss = cross_entropy(logits(batch).flatten(0, 1), batch["target"].flatten())
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), settings.clip, foreach=True)
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate * group.get("rate", 1.0)
            optimizer.step()
            optimizer.zero_grad()

    return step, lambda batch: logits(batch).argmax(-1)


def learn(learner, recipe, seed):
    """Seconds and steps until 99 of 100 held-out matrices are wholly right."""
    ours = Stepper("transpose", recipe=recipe, size=20, seed=seed, settings={"validation": 100})
    (step, forced), settings, seconds = learner(ours), ours.settings, 0.0
    checks = [ours.encode(ours.stream.validation[n : n + 4]) for n in range(0, 100, 4)]
    for number in range(settings.steps):
        start = time.perf_counter()
        step(ours.draw(), learning_rate(settings, number, number / settings.steps))
        seconds += time.perf_counter() - start
        if (number + 1) % CHECK_EVERY == 0:
            with torch.no_grad():
                wrong = (n for b in checks for n in (forced(b) != b["target"]).any(1) if n)
                if next(wrong, None) is None or next(wrong, None) is None:
                    return seconds, number + 1
    return float("inf"), settings.steps


def main():
    trial = Stepper("transpose", recipe="transformer", size=20)
    examples = trial.draw()
    steps = {f: partial(peer_learner(trial, f)[0], examples, 1e-4) for f in (True, False)}
    learners = {
        "x-transformers": (partial(peer_learner, fused=fastest(steps)), "transformer"),
        "gridseq, the same model": (gridseq_learner, "transformer"),
    }
    runs = [{name: learn(*given, seed) for name, given in learners.items()} for seed in SEEDS]
    seconds = {name: median(run[name][0] for run in runs) for name in learners}
    rows = [
        {
            "learner": name,
            "steps, by seed": ", ".join(str(run[name][1]) for run in runs),
            "seconds, by seed": ", ".join(f"{run[name][0]:.1f}" for run in runs),
            "times faster, by medians": seconds["x-transformers"] / seconds[name],
        }
        for name in learners
    ]
    store("time_to_accuracy", rows)
