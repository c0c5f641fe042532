"""How much of a case `vdc run --check` compares, and what that takes."""

import dataclasses
from dataclasses import dataclass

from .cases import ModelStep

AUTO = "auto"
ALL = "all"
TWO_LAYERS = "two-layers"
NONE = "none"
MODES = (AUTO, ALL, TWO_LAYERS, NONE)

# Past either of these, evaluating every layer on the CPU takes far longer than the timing.
MOST_ROWS = 32
MOST_BYTES = 24e9

GRAPH_BYTES = 4e9  # Assumed, since only a model's sizes are known.


@dataclass(frozen=True)
class Check:
    layers: int | None = None  # None is the whole workload.
    memory_bytes: float = GRAPH_BYTES  # Of the GPU and the host together.
    work: float = 0  # Only to put checks in order.


def plan(mode: str, sizes: ModelStep | None) -> Check:
    """`sizes` is None for a graph."""
    if sizes is None:
        return Check()
    large = sizes.rows > MOST_ROWS or sizes.resident_bytes > MOST_BYTES
    shortened = sizes.layers > 2 and (mode == TWO_LAYERS or (mode == AUTO and large))
    if shortened:
        sizes = dataclasses.replace(sizes, layers=2)
    # The GPU holds each value in 2 bytes, and the host in 4, beside 4 for its variance.
    values = 5 * sizes.layers * sizes.layer_activation_bytes
    return Check(
        layers=2 if shortened else None,
        memory_bytes=sizes.resident_bytes + values,
        work=sizes.layers * (sizes.rows * sizes.layer_weight_bytes + sizes.layer_cache_bytes),
    )
