"""Workloads that the benchmark knows by name, beside the shipped ones."""

from pathlib import Path


def _sizes(layers: int, hidden: int, intermediate: int, heads: int, kv_heads: int) -> dict:
    return {
        "layers": layers,
        "hidden": hidden,
        "intermediate": intermediate,
        "heads": heads,
        "kv_heads": kv_heads,
    }


def _experts(count: int, active: int) -> dict:
    return {"experts.count": count, "experts.active": active}


def _like(shipped: str, **keys: object) -> list[str]:
    settings = (("--set", f"workload.{key}={value}") for key, value in keys.items())
    return [shipped, *(word for setting in settings for word in setting)]


# The published dimensions, each on the shipped model that is most like it.
_WORKLOADS = {
    "qwen2.5-1.5b": _like("qwen3-1.7b", architecture="qwen2", **_sizes(28, 1536, 8960, 12, 2)),
    "qwen2.5-3b": _like("qwen3-1.7b", architecture="qwen2", **_sizes(36, 2048, 11008, 16, 2)),
    "llama-3.2-3b": _like("llama-3.2-1b", head_dim=128, **_sizes(28, 3072, 8192, 24, 8)),
    "phi-3-mini": _like(
        "llama-3.1-8b", vocabulary=32064, head_dim=96, **_sizes(32, 3072, 8192, 32, 32)
    ),
    "qwen3-4b": _like("qwen3-1.7b", **_sizes(36, 2560, 9728, 32, 8)),
    "llama-2-7b": _like("llama-3.1-8b", vocabulary=32000, **_sizes(32, 4096, 11008, 32, 32)),
    "mistral-7b": _like("llama-3.1-8b", architecture="mistral", vocabulary=32000),
    "qwen2.5-7b": _like(
        "qwen3-8b", architecture="qwen2", vocabulary=152064, **_sizes(28, 3584, 18944, 28, 4)
    ),
    "mistral-nemo-12b": _like(
        "llama-3.1-8b", vocabulary=131072, head_dim=128, **_sizes(40, 5120, 14336, 32, 8)
    ),
    "qwen3-14b": _like("qwen3-8b", **_sizes(40, 5120, 17408, 40, 8)),
    "mistral-small-24b": _like(
        "llama-3.1-8b", vocabulary=131072, head_dim=128, **_sizes(40, 5120, 32768, 32, 8)
    ),
    "qwen3-32b": _like("qwen3-8b", **_sizes(64, 5120, 25600, 64, 8)),
    "olmoe-1b-7b": _like(
        "qwen3-30b-a3b", vocabulary=50304, **_sizes(16, 2048, 1024, 16, 16), **_experts(64, 8)
    ),
    "phi-mini-moe": _like(
        "qwen3-30b-a3b",
        architecture="mixtral",
        vocabulary=32064,
        **_sizes(32, 4096, 960, 32, 8),
        **_experts(16, 2),
    ),
    "gemm-8192": [str(Path(__file__).with_name("gemm-8192.yaml"))],
}


def named(name: str) -> list[str]:
    """The workload as vdc knows it, and then the options that change it."""
    return _WORKLOADS[name]


def resolve(workload: str) -> list[str]:
    """As `named`, for any workload. A file or folder of the same name comes first."""
    return named(workload) if workload in _WORKLOADS and not Path(workload).exists() else [workload]
