"""What is measured, and by whom."""

import itertools
import re
from dataclasses import dataclass

VDC = "vdc"
TUNED = "tuned"
CUBLAS = "cublas"
UNSLICED = "one-slice-per-head"  # Also the name of its schedule.
CONTENDERS = {
    VDC: "vdc",
    UNSLICED: "vdc, one slice per head",
    TUNED: "PyTorch, tuned",
    CUBLAS: "PyTorch, cuBLAS",
}
OURS = (VDC, UNSLICED)

DEFAULT_BATCH = 1
DEFAULT_CONTEXT = 1024


class BenchmarkError(Exception):
    """A failure whose message is all that the user needs."""


@dataclass(frozen=True)
class Case:
    workload: str
    batch: int = DEFAULT_BATCH
    context: int | tuple[int, ...] = DEFAULT_CONTEXT  # A tuple is a ragged batch.
    prefill: int = 0  # The tokens of a prompt, in place of a decode step at `context`.

    @property
    def ragged(self) -> bool:
        return isinstance(self.context, tuple)

    def __str__(self) -> str:
        """As `parse_case` reads it."""
        if isinstance(self.context, tuple):
            runs = [(len(list(run)), length) for length, run in itertools.groupby(self.context)]
            terms = [f"{count}x{length}" if count > 1 else str(length) for count, length in runs]
            return f"{self.workload},context={'+'.join(terms)}"
        batch = f",batch={self.batch}" if self.batch != DEFAULT_BATCH else ""
        context = f",context={self.context}" if self.context != DEFAULT_CONTEXT else ""
        prefill = f",prefill={self.prefill}" if self.prefill else ""
        return self.workload + batch + context + prefill


STANDARD_CASES = (
    Case("qwen3-8b"),
    Case("llama-3.1-8b"),
    Case("qwen3-1.7b"),
    Case("llama-3.2-1b"),
    Case("qwen3-8b", context=16384),
    Case("qwen3-8b", batch=8),
    Case("qwen3-8b", batch=32),
    Case("qwen3-8b", batch=8, context=(32768, *7 * [128])),
    Case("gemm"),
)
WIDE_CASES = (
    Case("qwen3-4b", batch=19, context=300),
    Case("qwen3-8b", batch=48, context=256),
    *(Case("qwen3-8b", batch=batch) for batch in (64, 128, 256)),
    Case("qwen3-30b-a3b", batch=32),
    *(Case("qwen3-8b", prefill=tokens) for tokens in (128, 1024, 8192, 32768)),
    Case("qwen3-30b-a3b", prefill=1024),
    Case("gemm"),
    Case("gemm-8192"),
)


def parse_case(text: str) -> Case:
    workload, *options = text.split(",")
    term = r"(?:[1-9][0-9]{0,3}x)?[1-9][0-9]*"
    if len(options) == 1 and re.fullmatch(rf"context={term}(\+{term})*", options[0]):
        runs = [each.rpartition("x") for each in options[0].removeprefix("context=").split("+")]
        lengths = tuple(int(length) for count, _, length in runs for _ in range(int(count or 1)))
        return Case(workload, len(lengths), lengths if len(set(lengths)) > 1 else lengths[0])
    sizes: dict[str, int] = {}
    for option in options:
        match = re.fullmatch(r"(batch|context|prefill)=([1-9][0-9]*)", option)
        if match is None or match[1] in sizes or {"context", "prefill"} <= {*sizes, match[1]}:
            raise BenchmarkError(
                f"case {text!r}: expected WORKLOAD[,batch=N][,context=N or ,prefill=N], or a "
                "ragged batch as in WORKLOAD,context=4096+7x128"
            )
        sizes[match[1]] = int(match[2])
    return Case(workload, **sizes)


@dataclass(frozen=True)
class ModelStep:
    """The sizes of a model's decode step or prompt. Bytes are those of BF16."""

    batch: int
    context: int | tuple[int, ...]
    layers: int
    hidden: int
    intermediate: int
    heads: int
    kv_heads: int
    head_dim: int
    vocabulary: int
    qk_norm: bool
    experts: int = 0
    active_experts: int = 0
    tokens: int = 1  # New in each sequence. Those of a prompt are its whole context.

    @property
    def rows(self) -> int:
        return self.batch * self.tokens

    @property
    def table_bytes(self) -> int:
        return 2 * self.vocabulary * self.hidden

    @property
    def layer_weight_bytes(self) -> int:
        attention = 2 * (self.heads + self.kv_heads) * self.head_dim
        return 2 * self.hidden * (attention + 3 * self.intermediate * max(self.experts, 1))

    @property
    def layer_cache_bytes(self) -> int:
        context = self.context
        positions = sum(context) if isinstance(context, tuple) else self.batch * context
        return 2 * positions * 2 * self.kv_heads * self.head_dim

    @property
    def layer_activation_bytes(self) -> int:
        """Roughly."""
        attention = 3 * self.hidden + 3 * (self.heads + self.kv_heads) * self.head_dim
        mlp = 2 * self.hidden + 3 * self.intermediate
        return 2 * self.rows * (attention + mlp * max(self.active_experts, 1))

    @property
    def resident_bytes(self) -> int:
        """Weights and cache, with the embedding apart from the head."""
        layer = self.layer_weight_bytes + self.layer_cache_bytes
        return 2 * self.table_bytes + self.layers * layer

    @property
    def compiling_bytes(self) -> int:
        """What PyTorch holds while it compiles and tunes on one layer."""
        layer = self.layer_weight_bytes + self.layer_cache_bytes + self.layer_activation_bytes
        return self.table_bytes + layer


@dataclass(frozen=True)
class Linear:
    """The product of [rows, depth] with the transpose of [columns, depth]."""

    rows: int
    columns: int
    depth: int

    @property
    def compiling_bytes(self) -> int:
        return 2 * ((self.rows + self.columns) * self.depth + self.rows * self.columns)


Problem = ModelStep | Linear


def competes(contender: str, problem: Problem) -> bool:
    """Inductor's tuning leaves a lone matrix product to cuBLAS, so it would be timed twice."""
    return contender != TUNED or isinstance(problem, ModelStep)
