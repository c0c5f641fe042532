"""Takes the measurements that a file of results lacks, and saves it after each."""

import functools
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from . import results as results_file
from . import vdc_program
from .card import select_card
from .cases import CONTENDERS, OURS, UNSLICED, BenchmarkError, Case, Problem, competes
from .results import Measurement, Results
from .workers import Measure, prepared

Entry = tuple[Case, str]


def note(message: str) -> None:
    print(f"[{datetime.now():%H:%M:%S}] {message}", file=sys.stderr, flush=True)


def _prepare_pytorch(contender: str, problem: Problem) -> Measure:
    from . import torch_timing  # Only the workers need PyTorch.

    return torch_timing.prepare(contender, problem)


def _measurements(
    entries: Sequence[Entry], problems: dict[Case, Problem], vdc: Path, jobs: int
) -> Iterator[tuple[Entry, Measure]]:
    """Those of vdc come first, since they have nothing to wait for."""
    for case, contender in entries:
        if contender in OURS:
            yield (case, contender), functools.partial(vdc_program.measure, vdc, case, contender)
    rivals = [(case, contender) for case, contender in entries if contender not in OURS]
    if rivals:
        note(f"compiling for PyTorch: {len(rivals)} to do, up to {jobs} at a time")
    preparations = [
        functools.partial(_prepare_pytorch, contender, problems[case]) for case, contender in rivals
    ]
    yield from zip(rivals, prepared(preparations, jobs), strict=True)


def measure(entries: Sequence[Entry], results: Results, path: Path, vdc: Path, jobs: int) -> bool:
    """Adds to `results`, and goes on after a failure. Returns whether there was none."""
    entries = [(case, name) for case, name in entries if name != UNSLICED or case.ragged]
    problems = {case: vdc_program.describe(vdc, case) for case, name in entries if name not in OURS}
    entries = [
        (case, name) for case, name in entries if name in OURS or competes(name, problems[case])
    ]
    if not entries:
        return True
    card = select_card()
    for earlier in results.values():
        if earlier.card.name != card.name:
            raise BenchmarkError(f"{path} is of {earlier.card.name}, but this is {card.name}")

    succeeded = True
    for (case, contender), take in _measurements(entries, problems, vdc, jobs):
        # An earlier time must not stand in for one that has just failed.
        results.pop((case, contender), None)
        try:
            result = take()
        except BenchmarkError as error:
            note(f"{case}: {CONTENDERS[contender]}: failed: {error}")
            succeeded = False
        else:
            results[case, contender] = Measurement(
                case, contender, card, results_file.now(), result
            )
            note(f"{case}: {CONTENDERS[contender]}: {result['time_us']:.1f} us")
        results_file.save(path, results)
    return succeeded
