"""Takes the steps that a record lacks: those that are timed one at a time, others in parallel."""

import contextlib
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any

from ..baselines import vdc_program
from ..baselines.benchmark import note
from ..baselines.card import select_card
from ..baselines.cases import BenchmarkError
from . import plan
from . import record as record_file
from .plan import Machine, Suite
from .record import Origin, Record

READINGS = "readings"
MACHINE = "machine"
MEASURE = "measure"
SIMULATE = "simulate"


def simulate(vdc: Path, suite: Path, machine: Path) -> dict[str, Any]:
    """A suite that is past its limits still has a result, which says so."""
    process = vdc_program.start(vdc, "validate", suite, "--machine", machine, "--json")
    printed, notes = process.communicate()
    if process.returncode not in (0, 1) or not printed:
        raise BenchmarkError(f"vdc exited with {process.returncode}:\n{notes.strip()}")
    return json.loads(printed) | {"suite": suite.name}


def _sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


class _Taker:
    def __init__(self, vdc: Path, machine: Machine, record: Record, scratch: Path) -> None:
        self.vdc, self.machine, self.record, self.scratch = vdc, machine, record, scratch
        self.failed: list[str] = []
        self.pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))

    def take_all(self) -> None:
        suites = self.machine.suites()
        benchmark = {plan.benchmark_step(*each): vdc_program.job(*each) for each in plan.BENCHMARK}
        runs = {run: run.split() for run in plan.RUNS}
        jobs = [words for step, words in (benchmark | runs).items() if step not in self.record]
        for suite in suites:
            if suite.step(MEASURE) not in self.record:
                jobs += suite.jobs(self.scratch)
        self.build_kernels(jobs)

        for step, words in benchmark.items():
            self.step(step, self.run, words)
        self.step(READINGS, self.read)
        self.step(MACHINE, self.solve, after=[READINGS])
        # A simulation takes one core and no GPU, so it runs beside the steps that follow.
        simulations = []
        for suite in suites:
            self.step(suite.step(MEASURE), self.measure, suite)
            after = [MACHINE, suite.step(MEASURE)]
            simulations.append(
                self.pool.submit(self.step, suite.step(SIMULATE), self.simulate, suite, after=after)
            )
        for step, words in runs.items():
            trace: list[str | Path] = ["--trace", self.scratch / "trace.json", "--trace-sms", "0"]
            self.step(step, self.run, words + trace if step in plan.TRACED.values() else words)
        for simulation in simulations:
            simulation.result()

    def step(
        self, name: str, take: Callable[..., object], *given: object, after: Sequence[str] = ()
    ) -> None:
        if name in self.record or not all(earlier in self.record for earlier in after):
            return
        try:
            result = take(*given)
            if _sha256(self.vdc) != self.record.origin.sha256:
                raise BenchmarkError(f"{self.vdc} has changed since the first step")
            self.record.add(name, result)
            note(name)
        except BenchmarkError as error:
            note(f"{name}: failed: {error}")
            self.failed.append(name)

    def build_kernels(self, jobs: list[list[str]]) -> None:
        """Fills vdc's cache."""
        commands = vdc_program.kernel_builds(jobs, self.scratch)
        # Only running the microbenchmarks builds their kernels. These readings are thrown away.
        if READINGS not in self.record:
            commands.insert(0, ["calibrate", "--save-readings", self.scratch / "rehearsal.yaml"])
        note(f"building the kernels of {len(commands)} commands")
        vdc_program.rehearse(self.vdc, commands)
        note("built the kernels")

    def run(self, words: list[str | Path]) -> dict[str, Any]:
        return vdc_program.checked_run(self.vdc, *words)

    def read(self) -> str:
        file = self.scratch / "readings.yaml"
        vdc_program.output(self.vdc, "calibrate", "--save-readings", file)
        return file.read_text(encoding="utf-8")

    def solve(self) -> str:
        readings, machine = self.scratch / "readings.yaml", self.scratch / "solved.yaml"
        readings.write_text(self.record[READINGS], encoding="utf-8")
        vdc_program.output(self.vdc, "calibrate", "--readings", readings, "-o", machine)
        return machine.read_text(encoding="utf-8")

    def copy_of(self, suite: Suite, doing: str) -> Path:
        leave = shutil.ignore_patterns("measurements.yaml")
        return shutil.copytree(suite.folder, self.scratch / doing / suite.name, ignore=leave)

    def measure(self, suite: Suite) -> str:
        """vdc saves the measurements, whole, and then simulates, which the GPU need not await."""
        file = self.copy_of(suite, MEASURE) / "measurements.yaml"
        words = ["validate", file.parent, "--machine", self.machine.file, "--measure"]
        process = vdc_program.start(self.vdc, *words)
        try:
            while not file.exists() and process.poll() is None:
                with contextlib.suppress(TimeoutExpired):
                    process.communicate(timeout=0.1)
            if not file.exists():
                vdc_program.finish(process)
        finally:
            process.kill()
            process.communicate()
        return file.read_text(encoding="utf-8")

    def simulate(self, suite: Suite) -> dict[str, Any]:
        folder = self.copy_of(suite, SIMULATE)
        measurements = self.record[suite.step(MEASURE)]
        (folder / "measurements.yaml").write_text(measurements, encoding="utf-8")
        machine = folder / self.machine.file.name  # The program holds only the earlier one.
        machine.write_text(self.record[MACHINE], encoding="utf-8")
        return simulate(self.vdc, folder, machine)


def _open_record(folder: Path, origin: Origin, redo: bool) -> Record:
    path = folder / record_file.FILE_NAME
    if path.exists():
        earlier = record_file.load(folder)
        if earlier.origin == origin and not redo:
            note(f"going on after the {len(earlier.steps)} steps in {path}")
            return earlier
        kept = path.replace(path.with_name("earlier.json"))
        reason = "" if redo else "another build or card was measured; "
        note(f"{reason}starting anew, and keeping those steps as {kept}")
    folder.mkdir(parents=True, exist_ok=True)
    return Record(path, origin)


def take(vdc: Path, tree: Path, folder: Path, redo: bool) -> bool:
    """Goes on after a step that fails. Returns whether none did."""
    card = select_card()
    machine = plan.machine_of(tree, card.name)
    version = vdc_program.output(vdc, "--version").strip()
    origin = Origin(card, version, _sha256(vdc))
    record = _open_record(folder, origin, redo)
    with tempfile.TemporaryDirectory(prefix="vdc-measure-") as scratch:
        taker = _Taker(vdc, machine, record, Path(scratch))
        try:
            taker.take_all()
        finally:
            taker.pool.shutdown(cancel_futures=True)
    if taker.failed:
        note(f"these steps failed, and the next run tries them again: {'; '.join(taker.failed)}")
    return not taker.failed
