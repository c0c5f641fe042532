"""Random cases, which nobody can have tuned for. A seed gives the same ones everywhere."""

import random
from collections.abc import Callable

from .cases import Case, ModelStep

MODELS = (
    "llama-3.2-1b",
    "qwen2.5-1.5b",
    "qwen3-1.7b",
    "qwen2.5-3b",
    "llama-3.2-3b",
    "phi-3-mini",
    "qwen3-4b",
    "llama-2-7b",
    "mistral-7b",
    "qwen2.5-7b",
    "llama-3.1-8b",
    "qwen3-8b",
    "mistral-nemo-12b",
    "qwen3-14b",
    "mistral-small-24b",
    "olmoe-1b-7b",
    "phi-mini-moe",
    "qwen3-30b-a3b",
)
BATCHES = (1, 256)
LENGTHS = (64, 16384)
# Of weights and cache. The rest of an 80 GB card is for activations and padding.
MOST_BYTES = 72e9


def draw(count: int, seed: int, sizes_of: Callable[[Case], ModelStep]) -> list[Case]:
    """Every third is a prompt. A longer draw begins with the shorter ones of its seed."""
    # Python keeps only the sequence of random() the same from version to version.
    uniform = random.Random(seed).random

    def log_uniform(least: int, most: int) -> int:
        return int(least * ((most + 1) / least) ** uniform())

    def of_model(model: str, prompt: bool) -> Case:
        """Only the sizes are drawn again, so that large models are as likely as small ones."""
        while True:
            length = log_uniform(*LENGTHS)
            case = (
                Case(model, prefill=length)
                if prompt
                else Case(model, log_uniform(*BATCHES), length)
            )
            if sizes_of(case).resident_bytes <= MOST_BYTES:
                return case

    cases: list[Case] = []
    while len(cases) < count:
        case = of_model(MODELS[int(uniform() * len(MODELS))], prompt=len(cases) % 3 == 2)
        if case not in cases:
            cases.append(case)
    return cases
