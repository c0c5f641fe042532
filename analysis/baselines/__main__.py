"""Measures vdc beside PyTorch, and writes a table and a chart next to the raw results."""

import argparse
import sys
from pathlib import Path

from . import benchmark, report
from . import results as results_file
from .cases import CONTENDERS, STANDARD_CASES, BenchmarkError, parse_case
from .exit_code import exit_code

BUILT_VDC = Path(__file__).parents[2] / "build" / "bin" / "vdc"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m analysis.baselines", description=__doc__)
    parser.add_argument(
        "results", type=Path, help="a .json file; what it already holds is not measured again"
    )
    standard = [str(case) for case in STANDARD_CASES]
    parser.add_argument(
        "--cases",
        nargs="+",
        metavar="CASE",
        default=standard,
        help="each WORKLOAD[,batch=N][,context=N], or WORKLOAD,context=N+NxN... for a ragged batch "
        f"(default: {' '.join(standard)})",
    )
    parser.add_argument(
        "--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS, help="default: all"
    )
    parser.add_argument("--vdc", type=Path, default=BUILT_VDC, help="default: build/bin/vdc")
    parser.add_argument(
        "--jobs",
        type=int,
        default=16,
        help="PyTorch cases that compile at once, each in about 4 GB of the GPU (default 16)",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--redo", action="store_true", help="replace the chosen measurements")
    mode.add_argument("--report-only", action="store_true", help="measure nothing; needs no GPU")
    arguments = parser.parse_args()
    if arguments.results.suffix != ".json":
        parser.error("the name of the results must end in .json")
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    return arguments


def run(arguments: argparse.Namespace) -> bool:
    path: Path = arguments.results
    results = results_file.load(path)
    succeeded = True
    if not arguments.report_only:
        cases = [parse_case(text) for text in arguments.cases]
        chosen = dict.fromkeys((case, name) for case in cases for name in arguments.contenders)
        entries = [entry for entry in chosen if arguments.redo or entry not in results]
        path.parent.mkdir(parents=True, exist_ok=True)
        succeeded = benchmark.measure(entries, results, path, arguments.vdc, arguments.jobs)
    if succeeded and not results:
        raise BenchmarkError(f"{path}: there are no results to report")
    table = report.table(results)
    path.with_suffix(".md").write_text(table, encoding="utf-8")
    path.with_suffix(".svg").write_text(report.chart(results), encoding="utf-8")
    print(table, end="")
    return succeeded


if __name__ == "__main__":
    sys.exit(exit_code(lambda: run(parse_arguments())))
