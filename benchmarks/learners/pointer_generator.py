"""yoyodyne's pointer-generator LSTM. Its own trainer is left out, which only saves it time."""

from yoyodyne import models, special
from yoyodyne.data import collators, datasets, indexes, mappers

from benchmarks.learners.base import Peer

LONGEST = 1000


class PointerGenerator(Peer):
    batch = 32
    scored_at_once = 100

    def __init__(self, examples, width=128):
        super().__init__()
        # It can copy only symbols that are in its index, so this has every printable one.
        symbols = set(map(chr, range(32, 127)))
        index = indexes.Index(source_vocabulary=symbols, target_vocabulary=symbols)
        self.mapper = mappers.Mapper(index)
        self.collate = collators.Collator(False, True, LONGEST, LONGEST, LONGEST)
        self.model = models.PointerGeneratorLSTMModel(
            source_encoder=models.modules.LSTMEncoder(embedding_size=width // 2, hidden_size=width),
            embedding_size=width // 2,
            decoder_hidden_size=width,
            vocab_size=index.vocab_size,
            target_vocab_size=index.target_vocab_size,
        )

    def _run(self, examples):
        """Log-probabilities (B, V, T) and targets (B, T). Only training forces the answer."""
        source, target = self.mapper.encode_source, self.mapper.encode_target
        batch = self.collate(
            [datasets.Item(source(e.input), target=target(e.output)) for e in examples]
        )
        return self.model(batch), batch.target.padded

    def loss(self, examples):
        return self.model.loss_func(*self._run(examples))

    def are_right(self, examples):
        scores, targets = self._run(examples)
        return ((scores.argmax(1) == targets) | (targets == special.PAD_IDX)).all(1)
