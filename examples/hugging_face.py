"""Diagonal order with a Hugging Face encoder-decoder: train at size 4, and transpose size 3."""

import torch
from transformers import BartConfig, BartForConditionalGeneration

import gridseq

torch.manual_seed(0)
config = BartConfig(
    vocab_size=13, d_model=32, max_position_embeddings=32, dropout=0.0, init_std=0.15,
    encoder_layers=1, encoder_attention_heads=2, encoder_ffn_dim=64,
    decoder_layers=1, decoder_attention_heads=2, decoder_ffn_dim=64, forced_eos_token_id=None,
)  # fmt: skip
model = BartForConditionalGeneration(config)
optimizer = torch.optim.Adam(model.parameters(), 3e-3)
for _ in range(400):
    x = torch.randint(3, 13, (32, 4, 4))  # ids below 3 are BART's own
    optimizer.zero_grad()
    model(gridseq.flatten(x), labels=gridseq.flatten(x.mT)).loss.backward()
    optimizer.step()

x = torch.randint(3, 13, (100, 3, 3))
written = model.eval().generate(gridseq.flatten(x), min_new_tokens=9, max_new_tokens=9)
accuracy = (gridseq.unflatten(written[:, 1:]) == x.mT).flatten(1).all(1).float().mean().item()
print(f"{accuracy:.0%} right at a size that the model never saw")
