"""A training step of paper-transformer, beside Hugging Face's BART and x-transformers."""

from functools import partial

import torch
from torch.nn.functional import cross_entropy, pad

from benchmarks.peers import XTwin, hugging_face
from benchmarks.steps import Stepper, best_precision
from benchmarks.timing import race, store, with_mean
from gridseq.models.codecs import END

# The paper's batch of 256 graphs would take the peers over 20 GB in one pass.
SHAPES = {"transpose": (20, 16), "independent-set": (16, 32), "sudoku": (39, 64)}


def peak_flops():
    a, b = torch.randn(2, 1536, 1536)
    with best_precision():
        return 2 * 1536**3 / race({"product": lambda: a @ b})["product"]


def step_flops(o, batch, source, target):
    """Of the products, forward and backward. Causal attention counts half."""
    d, feed = o.width, 2 * o.width * o.hidden
    encoder = source * (4 * d * d + feed + 2 * source * d)
    decoder = target * (6 * d * d + feed + target * d + 2 * source * d) + source * 2 * d * d
    return 6 * batch * o.encoder_layers * (encoder + decoder)


def peer_step(logits, parameters, optimizer, target):
    with best_precision():
        loss = cross_entropy(logits().flatten(0, 1), target.flatten())
    loss.backward()
    torch.nn.utils.clip_grad_norm_(parameters, 5.0, foreach=True)
    optimizer.step()
    optimizer.zero_grad()


def contenders(task):
    size, count = SHAPES[task]
    ours = Stepper(task, recipe="paper-transformer", size=size, settings={"batch": count})
    examples, network = ours.draw(), ours.network
    bart, x = hugging_face(network).train(), XTwin(network)

    def forwards(batch):
        source, previous = batch["source"], pad(batch["target"][:, :-1], (1, 0), value=END)
        return {
            "BART": lambda: bart(source, decoder_input_ids=previous, use_cache=False).logits,
            "x-transformers": lambda: x(source, previous),
        }

    with torch.no_grad():
        one = ours.encode(examples[:1])
        logits = network.forced_logits(one, network.encode(one)[0], one["target"])[0]
        for forward in forwards(one).values():
            torch.testing.assert_close(forward(), logits, atol=1e-3, rtol=1e-3)
    batch, steps = ours.encode(examples), {"gridseq": partial(ours.step, examples)}
    for (name, forward), model in zip(forwards(batch).items(), (bart, x), strict=True):
        optimizer = torch.optim.Adam(model.parameters(), 1e-4, fused=True)
        steps[name] = partial(peer_step, forward, [*model.parameters()], optimizer, batch["target"])
    return steps, network.options, (*batch["source"].shape, batch["target"].shape[1])


def main():
    peak, rows = peak_flops(), []
    for task in SHAPES:
        steps, options, shape = contenders(task)
        seconds = race(steps, rounds=3)
        ours = seconds["gridseq"]
        rows.append(
            {"task": task, "batch, tokens in, out": ", ".join(map(str, shape))}
            | {f"{name}, s": time for name, time in seconds.items()}
            | {"% of product peak": 100 * step_flops(options, *shape) / ours / peak}
            | {"times faster": min(seconds["BART"], seconds["x-transformers"]) / ours}
        )
    store("transformer_step", with_mean(rows, "times faster"))
