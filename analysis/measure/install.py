"""Writes a record's steps into the result files of the tree, or renews their simulated times."""

import dataclasses
from pathlib import Path
from typing import Any

from ..baselines import results as results_file
from ..baselines import vdc_program
from ..baselines.benchmark import note
from ..baselines.cases import OURS, BenchmarkError
from ..baselines.results import Measurement, write_json, write_whole
from . import plan
from .plan import Machine, Suite
from .record import Record
from .take import MACHINE, MEASURE, READINGS, SIMULATE, simulate

FORMAT = 1


def _save_simulation(suite: Suite, version: str, result: dict[str, Any]) -> None:
    write_json(suite.results_file, result | {"version": version})
    for failure in result["failures"]:
        note(f"the suite {suite.name} is past a limit: {failure}")


def _install_calibration(record: Record, machine: Machine) -> None:
    write_whole(machine.readings_file, record[READINGS])
    # The first line is what `vdc list` says of the machine.
    summary = machine.file.read_text(encoding="utf-8").partition("\n")[0]
    write_whole(machine.file, summary + "\n" + record[MACHINE].partition("\n")[2])
    for suite in machine.suites():
        write_whole(suite.folder / "measurements.yaml", record[suite.step(MEASURE)])
        _save_simulation(suite, record.origin.version, record[suite.step(SIMULATE)])


def _install_runs(record: Record, machine: Machine) -> None:
    """No earlier time of vdc stays, even where the record has none. PyTorch's all do."""
    results = {
        (case, name): Measurement(case, name, record.origin.card, **record.steps[step])
        for case, name in plan.BENCHMARK
        if (step := plan.benchmark_step(case, name)) in record
    }
    stored = results_file.load(machine.benchmark_file)
    results |= {entry: each for entry, each in stored.items() if each.contender not in OURS}
    results_file.save(machine.benchmark_file, results)
    runs = {run: record.steps[run] for run in plan.RUNS if run in record}
    origin = {"card": dataclasses.asdict(record.origin.card), "version": record.origin.version}
    write_json(machine.runs_file, {"format": FORMAT, **origin, "runs": runs})


def install(record: Record, tree: Path, partial: bool) -> None:
    machine = plan.machine_of(tree, record.origin.card.name)
    calibration = [READINGS, MACHINE]
    calibration += [each.step(doing) for each in machine.suites() for doing in (MEASURE, SIMULATE)]
    runs = [plan.benchmark_step(*entry) for entry in plan.BENCHMARK] + list(plan.RUNS)
    if lacking := [step for step in calibration + runs if step not in record]:
        problem = f"{record.path} lacks these steps: {'; '.join(lacking)}"
        if not partial:
            raise BenchmarkError(f"{problem}. Take them, or install the others with --partial")
        note(problem)
    _install_runs(record, machine)
    # A suite's errors mean something only on the card that was calibrated.
    if all(step in record for step in calibration):
        _install_calibration(record, machine)
    else:
        note("the calibration and the suites stay as they were")


def simulate_again(vdc: Path, tree: Path, names: list[str]) -> None:
    known = {
        suite.name: (suite, machine)
        for machine in plan.machines(tree).values()
        for suite in machine.suites()
    }
    if unknown := [name for name in names if name not in known]:
        raise BenchmarkError(f"unknown suite {unknown[0]!r}; expected one of {', '.join(known)}")
    version = vdc_program.output(vdc, "--version").strip()
    for suite, machine in map(known.__getitem__, names):
        _save_simulation(suite, version, simulate(vdc, suite.folder, machine.file))
