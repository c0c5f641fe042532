"""Compiles a PyTorch step, and times it under a CUDA graph in the way that `vdc run` times."""

import contextlib
import dataclasses
import fcntl
import functools
import gc
import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
import torch._dynamo
import torch._inductor.config
from torch._inductor.runtime.triton_heuristics import CachingAutotuner
from torch.nn.attention import SDPBackend, sdpa_kernel

from .cases import TUNED, Linear, ModelStep, Problem
from .torch_steps import Model, Step, linear_step

DEVICE = "cuda"
# The one that usually wins is first, which cuts the other's timing short.
ATTENTION_BACKENDS = (SDPBackend.CUDNN_ATTENTION, SDPBackend.FLASH_ATTENTION)
# A variant that is this many times slower than another while it warms up is timed no further.
HOPELESS = 1.25

Variants = dict[str, Callable[[], contextlib.AbstractContextManager]]


def prepare(contender: str, problem: Problem) -> Callable[[], dict[str, Any]]:
    """Does what may share the GPU with other processes. Returns the measurement, which may not."""
    torch.set_grad_enabled(False)
    gc.unfreeze()
    torch._dynamo.reset()  # The process may have served another case.
    torch._inductor.config.coordinate_descent_tuning = contender == TUNED
    torch._inductor.config.compile_threads = 1  # The other cases keep the other cores busy.
    _take_turns_at_tuning()
    small = problem if isinstance(problem, Linear) else dataclasses.replace(problem, layers=1)
    variants, refused = _try_variants(_step(small), _variants(problem))
    _release_memory()
    gc.freeze()  # Or each collection would walk the whole compiler, while the others wait.

    def measure() -> dict[str, Any]:
        timed = _time_variants(_step(problem), variants)
        _release_memory()
        best = min(variant["time_us"] for variant in timed.values())
        result = {"time_us": best, "torch": str(torch.__version__), "variants": timed}
        return result | ({"refused": refused} if refused else {})

    return measure


def _step(problem: Problem) -> Step:
    return (
        linear_step(problem, DEVICE) if isinstance(problem, Linear) else Model(problem, DEVICE).step
    )


def _variants(problem: Problem) -> Variants:
    if not isinstance(problem, ModelStep):
        return {"cublas": contextlib.nullcontext}
    if isinstance(problem.context, tuple):
        return {"varlen_attn": contextlib.nullcontext}
    return {each.name.lower(): functools.partial(sdpa_kernel, each) for each in ATTENTION_BACKENDS}


def _try_variants(step: Step, variants: Variants) -> tuple[Variants, dict[str, str]]:
    """Compiles them. Returns those that run, and why the others do not."""
    refused = {}
    for name, chosen in variants.items():
        try:
            with chosen():
                step()
        except torch.OutOfMemoryError:
            raise  # That is no fault of the kernel, which might have been the faster.
        except RuntimeError as error:
            refused[name] = str(error)
            if len(refused) == len(variants):
                raise
    return {name: chosen for name, chosen in variants.items() if name not in refused}, refused


def _release_memory() -> None:
    torch.cuda.synchronize()
    gc.collect()
    torch.cuda.empty_cache()


@functools.cache  # Once in a process: a second lock would wait for the first.
def _take_turns_at_tuning() -> None:
    """A tuner that timed its candidates beside another's would choose worse ones."""
    time_candidate = CachingAutotuner.bench

    def time_candidate_alone(tuner: CachingAutotuner, *arguments: Any, **keywords: Any) -> float:
        # The tuner copies each tensor that a kernel changes, inside the time that it takes, and a
        # KV cache would drown the kernel. What is only written (`out_ptr`) needs no copy.
        tuner.mutated_arg_names = [
            name for name in tuner.mutated_arg_names if not name.startswith("out_ptr")
        ]
        # Any file that all the processes know will do. A lock on it ends with its holder.
        with open(__file__) as shared:
            fcntl.flock(shared, fcntl.LOCK_EX)
            return time_candidate(tuner, *arguments, **keywords)

    CachingAutotuner.bench = time_candidate_alone


def _time_variants(step: Step, variants: Variants) -> dict[str, dict[str, float]]:
    timed: dict[str, dict[str, float]] = {}
    for name, chosen in variants.items():
        best = min((variant["time_us"] for variant in timed.values()), default=math.inf)
        with chosen():
            timed[name] = _time_graph(step, best)
    return timed


def _time_graph(step: Step, to_beat: float) -> dict[str, float]:
    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    times = _replay(graph, runs=1, seconds=0.05)
    if min(times) < HOPELESS * to_beat:
        times = _replay(graph, runs=5, seconds=0.3)
    return {
        "time_us": statistics.median(times),
        "timed_runs": len(times),
        "fastest_us": min(times),
        "slowest_us": max(times),
    }


def _replay(graph: torch.cuda.CUDAGraph, runs: int, seconds: float) -> list[float]:
    """Microseconds of each replay, until both the count and the time are reached."""
    l2_bytes = torch.cuda.get_device_properties(0).L2_cache_size
    filler = torch.zeros(l2_bytes, dtype=torch.float32, device=DEVICE)
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    times: list[float] = []
    deadline = time.monotonic() + seconds
    while len(times) < runs or time.monotonic() < deadline:
        filler.sum()  # Empties L2, and keeps the GPU busy while the host queues the graph.
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) * 1e3)
    return times
