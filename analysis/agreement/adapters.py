"""Small models whose sequences each have another of the adapters that PEFT saved."""

import json
import warnings
from pathlib import Path
from typing import Any

import torch

from .comparison import (
    TOLERANCE,
    Report,
    Vdc,
    as_reference,
    compare,
    logits_after,
    logits_in_bf16,
    worst_error,
)
from .random_models import build, random_tokens
from .small import COMMON, GPT2, SHORT_PROMPT, VOCABULARY

ALL = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
MODELS: dict[str, tuple[dict[str, Any], list[dict[str, Any]]]] = {
    "qwen3": (
        COMMON,
        [
            {"r": 16, "lora_alpha": 32, "target_modules": ALL},
            {"r": 3, "lora_alpha": 5, "target_modules": ["q_proj", "v_proj"], "use_rslora": True},
            {
                "r": 8,
                "target_modules": ALL,
                "layers_to_transform": [1],
                "rank_pattern": {"up_proj": 20},
            },
            {
                "r": 4,
                "target_modules": ALL,
                "edited": {
                    "target_modules": ["q_proj", "mlp.up_proj", "down_proj"],
                    "exclude_modules": r".*\.q_proj",
                    "layers_to_transform": 0,
                },
            },
        ],
    ),
    "phi3": (
        COMMON | {"pad_token_id": None},
        [{"r": 4, "target_modules": ["qkv_proj", "gate_up_proj"]}],
    ),
    "gpt2": (GPT2, [{"r": 4, "target_modules": ["c_attn", "c_proj"], "fan_in_fan_out": True}]),
}


@torch.no_grad()
def adapt(model: Any, settings: dict[str, Any], seed: int) -> Any:
    """Each adapter changes its projections by about half their size."""
    from peft import LoraConfig, get_peft_model  # which only this comparison needs

    adapted = get_peft_model(model, LoraConfig(**settings)).eval()
    torch.manual_seed(seed)
    for module in adapted.modules():
        if not hasattr(module, "lora_A"):
            continue
        a, b = module.lora_A["default"].weight, module.lora_B["default"].weight
        a.normal_(std=a.shape[1] ** -0.5)
        b.normal_(std=b.shape[1] ** -0.5 / 2 / module.scaling["default"])
    return adapted


def saved(settings: dict[str, Any], adapter: dict[str, Any], seed: int, folder: Path) -> Any:
    """Saves an adapter, changes its config by the keys under "edited", and has PEFT load that."""
    from peft import PeftModel

    trained = {key: value for key, value in adapter.items() if key != "edited"}
    adapted = adapt(build(settings, torch.bfloat16), trained, seed)
    adapted.save_pretrained(folder, save_embedding_layers=False)
    config = folder / "adapter_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | adapter.get("edited", {})))
    return PeftModel.from_pretrained(build(settings, torch.bfloat16), folder).eval()


def check(vdc: Vdc, scratch: Path, report: Report) -> None:
    warnings.filterwarnings("ignore", module="peft")
    for family, (dimensions, adapters) in MODELS.items():
        settings = {"model_type": family} | dimensions
        base = build(settings, torch.bfloat16)
        base.save_pretrained(scratch / family)

        references, options = [], []
        for number, adapter in enumerate(adapters):
            adapted = saved(settings, adapter, number, scratch / f"{family}, {number}")
            references.append((f"adapter {number}", as_reference(adapted)))
            options += ["--adapter", str(scratch / f"{family}, {number}")]
        references.append(("no adapter", as_reference(base)))
        order = ",".join([*map(str, range(len(adapters))), "-1"])
        options += ["--set", f"workload.adapters.sequences={order}"]

        prompts = [random_tokens(SHORT_PROMPT, VOCABULARY)] * len(references)
        decoded = vdc.decode(scratch / family, prompts, *options)
        for sequence, (name, model) in zip(decoded, references, strict=True):
            logits = logits_after(model, sequence), logits_in_bf16(model, sequence)
            report.agreement(compare(f"{family} with {name}", sequence, *logits))
        for sequence, (name, _) in zip(decoded[:-1], references, strict=False):
            error = worst_error(sequence.logits, logits_after(base, sequence))
            report.claim(error > TOLERANCE, f"{family} without its {name} is off by {error:.3f}")
