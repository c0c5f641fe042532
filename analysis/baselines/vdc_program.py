"""Asks the vdc program for a case's sizes, and for its time."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

from .cases import UNSLICED, VDC, BenchmarkError, Case, Decode, Linear, Problem


def start(vdc: Path, *words: str | Path) -> subprocess.Popen[str]:
    line = [vdc.absolute(), *words]
    try:
        pipe = subprocess.PIPE
        return subprocess.Popen(line, stdout=pipe, stderr=pipe, text=True, errors="replace")
    except OSError as error:
        raise BenchmarkError(f"cannot start {vdc}: {error.strerror}; see --vdc") from error


def finish(process: subprocess.Popen[str]) -> str:
    """Its standard output, if it succeeds."""
    printed, notes = process.communicate()
    if process.returncode != 0:
        raise BenchmarkError(f"vdc exited with {process.returncode}:\n{notes.strip()}")
    return printed


def output(vdc: Path, *words: str | Path) -> str:
    return finish(start(vdc, *words))


def job(case: Case, contender: str = VDC) -> list[str]:
    """The words that give `vdc run` or `vdc compile` this case."""
    schedule = ["--schedule", UNSLICED] if contender == UNSLICED else []
    contexts = case.context if isinstance(case.context, tuple) else (case.context,)
    sizes = ["--batch", str(case.batch), "--context", ",".join(map(str, contexts))]
    return [*schedule, *sizes, "--", case.workload]


# Groups of a model's keys that PyTorch's side lacks, with the values that change nothing.
_UNMATCHED = {
    "layer_kinds": {"attention": "[]", "mlp": "[]"},
    "scales": {"embedding": "1", "attention": "0", "residual": "1", "logits_divisor": "1"},
}


def checked_run(vdc: Path, *words: str | Path) -> dict[str, Any]:
    """Raises if the values are wrong, so that no such time is ever saved."""
    return json.loads(output(vdc, "run", "--check", "--json", *words))


def measure(vdc: Path, case: Case, contender: str = VDC) -> dict[str, Any]:
    return checked_run(vdc, *job(case, contender))


def describe(vdc: Path, case: Case) -> Problem:
    """The sizes come from vdc, so that both sides cannot but run the same ones."""
    workload = output(vdc, "compile", "--print-config", *job(case)).partition("\nworkload:\n")[2]
    # vdc prints a key on each line, which spares the benchmark a YAML library.
    keys = dict(re.findall(r"^  (\w+): (.*)$", workload, re.MULTILINE))
    if "architecture" in keys and keys["tokens"] == "1":
        _refuse_unmatched(case, workload)
        return _decode(case, keys)
    shapes = re.findall(r"^ +shape: \[(\d+), (\d+)\]$", workload, re.MULTILINE)
    operators = re.findall(r"^ +op: (\w+)$", workload, re.MULTILINE)
    operands = re.findall(r"^ +in: \[(\w+), (\w+)\]$", workload, re.MULTILINE)
    tensors = tuple(re.findall(r"^    (\w+):$", workload, re.MULTILINE))
    if operators == ["linear"] and operands == [tensors] and len(shapes) == 2:
        (rows, depth), (columns, _) = shapes
        return Linear(int(rows), int(columns), int(depth))
    raise BenchmarkError(
        f"{case}: PyTorch's side is written for a model's decode step, or for one linear of the "
        "first tensor with the second"
    )


def _refuse_unmatched(case: Case, workload: str) -> None:
    """PyTorch's side has one kind of layer, and no factors."""
    for group, neutral in _UNMATCHED.items():
        lines = "".join(re.findall(rf"^  {group}:\n((?:    .*\n?)*)", workload, re.MULTILINE))
        for key, value in re.findall(r"^    (\w+): *(.*)$", lines, re.MULTILINE):
            if value != neutral.get(key):
                raise BenchmarkError(f"{case}: PyTorch's side is not written for {group}.{key}")


def _decode(case: Case, keys: dict[str, str]) -> Decode:
    hidden, heads = int(keys["hidden"]), int(keys["heads"])

    def seen(length: int) -> int:
        return min(length, int(keys["window"]) or length)

    context = case.context
    return Decode(
        batch=case.batch,
        context=tuple(map(seen, context)) if isinstance(context, tuple) else seen(context),
        layers=int(keys["layers"]),
        hidden=hidden,
        intermediate=int(keys["intermediate"]),
        heads=heads,
        kv_heads=int(keys["kv_heads"]) or heads,
        head_dim=int(keys["head_dim"]) or hidden // heads,
        vocabulary=int(keys["vocabulary"]),
        qk_norm=keys["architecture"] == "qwen3",
    )
