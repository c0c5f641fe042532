"""Takes the measurements that a file of results lacks, and saves it after each."""

import dataclasses
import functools
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from . import checks, vdc_program
from . import results as results_file
from .card import Card, select_card
from .cases import CONTENDERS, OURS, UNSLICED, BenchmarkError, Case, Problem, competes
from .results import Measurement, Results
from .workers import Measure, prepared, side_by_side

Entry = tuple[Case, str]

# A check uses all processors, so more at once would only hide each other's start.
CHECKS_AT_ONCE = 4


@dataclass(frozen=True)
class Options:
    vdc: Path
    jobs: int
    check: str
    redo: bool


def note(message: str) -> None:
    print(f"[{datetime.now():%H:%M:%S}] {message}", file=sys.stderr, flush=True)


def _prepare_pytorch(contender: str, problem: Problem) -> Measure:
    from . import torch_timing  # Only the workers need PyTorch.

    return torch_timing.prepare(contender, problem)


@dataclass
class _Run:
    results: Results
    path: Path
    options: Options
    card: Card
    succeeded: bool = True

    def record(self, entry: Entry, take: Measure) -> None:
        case, contender = entry
        try:
            self.results[entry] = Measurement(
                case, contender, self.card, results_file.now(), take()
            )
            note(f"{case}: {CONTENDERS[contender]}: {self.results[entry].time_us:.1f} us")
        except BenchmarkError as error:
            self.fail(entry, error)
        results_file.save(self.path, self.results)

    def fail(self, entry: Entry, error: BenchmarkError) -> None:
        """An earlier time must not stand in for one that has just failed."""
        note(f"{entry[0]}: {CONTENDERS[entry[1]]}: failed: {error}")
        self.results.pop(entry, None)
        self.succeeded = False

    def take_ours(self, entries: Sequence[Entry]) -> None:
        """All are timed before any is checked, since the checks may take much longer."""
        version = vdc_program.output(self.options.vdc, "--version").strip()
        for entry in entries:
            # A check says nothing of another build's time.
            earlier = self.results.get(entry)
            if earlier and (self.options.redo or earlier.result.get("version") != version):
                del self.results[entry]
        self.time_ours([entry for entry in entries if entry not in self.results], version)
        if self.options.check != checks.NONE:
            self.check_ours([entry for entry in entries if entry in self.results])

    def time_ours(self, entries: Sequence[Entry], version: str) -> None:
        vdc, jobs = self.options.vdc, [vdc_program.job(*entry) for entry in entries]
        note(f"building vdc's kernels: {len(jobs)} to do")
        with tempfile.TemporaryDirectory(prefix="vdc-kernels-") as scratch:
            vdc_program.rehearse(vdc, vdc_program.kernel_builds(jobs, Path(scratch)))

        def timed(words: list[str]) -> dict:
            return vdc_program.run(vdc, *words) | {"version": version}

        for entry, words in zip(entries, jobs, strict=True):
            self.record(entry, functools.partial(timed, words))

    def check_ours(self, entries: Sequence[Entry]) -> None:
        vdc, mode = self.options.vdc, self.options.check
        plans = [
            (each, checks.plan(mode, vdc_program.model_step(vdc, each[0]))) for each in entries
        ]
        plans.sort(key=lambda plan: plan[1].work)
        tasks = [
            functools.partial(vdc_program.checked_run, vdc, *vdc_program.job(*entry, check.layers))
            for entry, check in plans
        ]
        sizes = [check.memory_bytes for _, check in plans]
        for index, outcome in side_by_side(tasks, sizes, min(self.options.jobs, CHECKS_AT_ONCE)):
            entry, check = plans[index]
            try:
                verdict = {"check": outcome()["check"], "checked_layers": check.layers}
            except BenchmarkError as error:
                self.fail(entry, error)
            else:
                timed = self.results[entry]
                self.results[entry] = dataclasses.replace(timed, result=timed.result | verdict)
                note(
                    f"{entry[0]}: {CONTENDERS[entry[1]]}: {self.results[entry].caveat or 'checked'}"
                )
            results_file.save(self.path, self.results)

    def take_rivals(self, problems: dict[Entry, Problem]) -> None:
        note(f"compiling for PyTorch: {len(problems)} to do, up to {self.options.jobs} at a time")
        entries = list(problems)
        preparations = [
            functools.partial(_prepare_pytorch, contender, problem)
            for (_, contender), problem in problems.items()
        ]
        sizes = [problem.compiling_bytes for problem in problems.values()]
        for index, take in prepared(preparations, sizes, self.options.jobs):
            self.record(entries[index], take)


def measure(entries: Sequence[Entry], results: Results, path: Path, options: Options) -> bool:
    """Adds to `results`, and goes on after a failure. Returns whether there was none."""

    def due(entry: Entry) -> bool:
        if options.redo or entry not in results:
            return True
        return results[entry].unchecked and options.check != checks.NONE

    entries = [
        (case, name) for case, name in filter(due, entries) if name != UNSLICED or case.ragged
    ]
    ours = [(case, name) for case, name in entries if name in OURS]
    rivals = {
        (case, name): problem
        for case, name in entries
        if name not in OURS and competes(name, problem := vdc_program.describe(options.vdc, case))
    }
    if not ours and not rivals:
        return True
    card = select_card()
    for earlier in results.values():
        if earlier.card.name != card.name:
            raise BenchmarkError(f"{path} is of {earlier.card.name}, but this is {card.name}")

    run = _Run(results, path, options, card)
    if ours:
        run.take_ours(ours)
    if rivals:
        run.take_rivals(rivals)
    return run.succeeded
