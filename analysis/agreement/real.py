"""Trained models from the Hugging Face hub."""

from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from transformers import AutoModelForCausalLM, AutoTokenizer

from .comparison import (
    Report,
    Vdc,
    as_reference,
    compare,
    logits_after,
    logits_in_bf16,
    worst_error,
)

PROMPTS = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": "Why is the sky blue?",
    "openai-community/gpt2": "The first electronic computers were built",
}


def fetch(name: str) -> Path:
    """From the hub, or without a network from its cache. Raises OSError if neither has it."""
    files = ["config.json", "generation_config.json", "model.safetensors"]
    files += ["tokenizer.json", "tokenizer_config.json"]
    return Path(snapshot_download(name, allow_patterns=files))


def check(name: str, folder: Path, vdc: Vdc, report: Report) -> None:
    tokenizer = AutoTokenizer.from_pretrained(folder)
    text = PROMPTS.get(name, "Once upon a time")
    if tokenizer.chat_template:
        messages = [{"role": "user", "content": text}]
        text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
    (decoded,) = vdc.decode(folder, [tokenizer(text).input_ids])
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    unrounded = worst_error(decoded.logits, logits_after(model, decoded))
    expected = logits_after(as_reference(model), decoded)
    report.agreement(compare(name, decoded, expected, logits_in_bf16(model, decoded)))
    print(f"       against weights that are not rounded to BF16: {unrounded:.3f}")
    print(f"       {tokenizer.decode(decoded.tokens)!r}")
