"""What is measured, and by whom."""

import re
from dataclasses import dataclass

VDC = "vdc"
TUNED = "tuned"
CUBLAS = "cublas"
CONTENDERS = {VDC: "vdc", TUNED: "PyTorch, tuned", CUBLAS: "PyTorch, cuBLAS"}

DEFAULT_BATCH = 1
DEFAULT_CONTEXT = 1024


class BenchmarkError(Exception):
    """A failure whose message is all that the user needs."""


@dataclass(frozen=True)
class Case:
    workload: str
    batch: int = DEFAULT_BATCH
    context: int = DEFAULT_CONTEXT

    def __str__(self) -> str:
        """As `parse_case` reads it."""
        batch = f",batch={self.batch}" if self.batch != DEFAULT_BATCH else ""
        context = f",context={self.context}" if self.context != DEFAULT_CONTEXT else ""
        return self.workload + batch + context


STANDARD_CASES = (
    Case("qwen3-8b"),
    Case("llama-3.1-8b"),
    Case("qwen3-1.7b"),
    Case("llama-3.2-1b"),
    Case("qwen3-8b", context=16384),
    Case("qwen3-8b", batch=8),
    Case("qwen3-8b", batch=32),
    Case("gemm"),
)


def parse_case(text: str) -> Case:
    workload, *options = text.split(",")
    sizes: dict[str, int] = {}
    for option in options:
        match = re.fullmatch(r"(batch|context)=([1-9][0-9]*)", option)
        if match is None or match[1] in sizes:
            raise BenchmarkError(f"case {text!r}: expected WORKLOAD[,batch=N][,context=N]")
        sizes[match[1]] = int(match[2])
    return Case(workload, **sizes)


@dataclass(frozen=True)
class Decode:
    """The sizes of a model's decode step."""

    batch: int
    context: int
    layers: int
    hidden: int
    intermediate: int
    heads: int
    kv_heads: int
    head_dim: int
    vocabulary: int
    qk_norm: bool


@dataclass(frozen=True)
class Linear:
    """The product of [rows, depth] with the transpose of [columns, depth]."""

    rows: int
    columns: int
    depth: int


Problem = Decode | Linear


def competes(contender: str, problem: Problem) -> bool:
    """Inductor's tuning leaves a lone matrix product to cuBLAS, so it would be timed twice."""
    return contender != TUNED or isinstance(problem, Decode)
