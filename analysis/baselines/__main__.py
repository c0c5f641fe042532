"""Measures vdc beside PyTorch, and writes a table and a chart next to the raw results."""

import argparse
import sys
from pathlib import Path

from . import benchmark, checks, report, vdc_program
from . import results as results_file
from .cases import (
    CONTENDERS,
    STANDARD_CASES,
    WIDE_CASES,
    BenchmarkError,
    Case,
    ModelStep,
    parse_case,
)
from .draw import draw
from .exit_code import exit_code

BUILT_VDC = Path(__file__).parents[2] / "build" / "bin" / "vdc"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m analysis.baselines", description=__doc__)
    parser.add_argument(
        "results", type=Path, help="a .json file; what it already holds is not measured again"
    )
    parser.add_argument(
        "--cases",
        nargs="+",
        metavar="CASE",
        default=[],
        help="each WORKLOAD[,batch=N][,context=N or ,prefill=N], or WORKLOAD,context=N+NxN... for "
        f"a ragged batch (without this, --wide and --draw: {' '.join(map(str, STANDARD_CASES))})",
    )
    parser.add_argument(
        "--wide", action="store_true", help=f"add the cases {' '.join(map(str, WIDE_CASES))}"
    )
    parser.add_argument("--draw", type=int, metavar="N", help="add N random cases")
    parser.add_argument("--seed", type=int, help="of --draw")
    parser.add_argument(
        "--check",
        choices=checks.MODES,
        default=checks.AUTO,
        help="the layers on which vdc's values are checked (default auto: two of a large case, "
        "all of another)",
    )
    parser.add_argument(
        "--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS, help="default: all"
    )
    parser.add_argument("--vdc", type=Path, default=BUILT_VDC, help="default: build/bin/vdc")
    parser.add_argument(
        "--jobs",
        type=int,
        default=16,
        help="the most PyTorch cases that compile at once (default 16)",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--redo", action="store_true", help="replace the chosen measurements")
    mode.add_argument(
        "--report-only",
        action="store_true",
        help="measure nothing, and report the chosen cases, or else all; needs no GPU",
    )
    arguments = parser.parse_args()
    if arguments.results.suffix != ".json":
        parser.error("the name of the results must end in .json")
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    if (arguments.draw is None) != (arguments.seed is None):
        parser.error("--draw and --seed go together")
    if arguments.draw is not None and not (1 <= arguments.draw <= 1000 and arguments.seed >= 0):
        parser.error("--draw must be from 1 to 1000, and --seed at least 0")
    return arguments


def chosen_cases(arguments: argparse.Namespace) -> list[Case]:
    def sizes_of(case: Case) -> ModelStep:
        if sizes := vdc_program.model_step(arguments.vdc, case):
            return sizes
        raise BenchmarkError(f"{case.workload} is not a model")

    cases = [parse_case(text) for text in arguments.cases]
    if arguments.wide:
        cases += WIDE_CASES
    if arguments.draw:
        cases += draw(arguments.draw, arguments.seed, sizes_of)
    return list(dict.fromkeys(cases))


def run(arguments: argparse.Namespace) -> bool:
    path: Path = arguments.results
    results = results_file.load(path)
    cases = chosen_cases(arguments)
    succeeded = True
    if not arguments.report_only:
        cases = cases or list(STANDARD_CASES)
        entries = [(case, name) for case in cases for name in dict.fromkeys(arguments.contenders)]
        options = benchmark.Options(arguments.vdc, arguments.jobs, arguments.check, arguments.redo)
        path.parent.mkdir(parents=True, exist_ok=True)
        succeeded = benchmark.measure(entries, results, path, options)
    elif cases:
        results = {entry: each for entry, each in results.items() if each.case in cases}
    if succeeded and not results:
        raise BenchmarkError(f"{path}: there are no results to report")
    table = report.table(results) + report.summary(results, cases)
    path.with_suffix(".md").write_text(table, encoding="utf-8")
    path.with_suffix(".svg").write_text(report.chart(results), encoding="utf-8")
    print(table, end="")
    return succeeded


if __name__ == "__main__":
    sys.exit(exit_code(lambda: run(parse_arguments())))
