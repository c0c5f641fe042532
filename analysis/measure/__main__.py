"""Renews the calibration, the suites, vdc's side of the benchmark, and the manual's figures."""

import argparse
import sys
from pathlib import Path

from ..baselines.exit_code import exit_code
from . import pages, record
from .install import install, simulate_again
from .take import take

TREE = Path(__file__).parents[2]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m analysis.measure", description=__doc__)
    parser.add_argument("--tree", type=Path, default=TREE, help="default: this checkout")
    commands = parser.add_subparsers(dest="command", required=True)
    taking = commands.add_parser("take", help="measure on this GPU what the record lacks")
    taking.add_argument("--redo", action="store_true", help="measure everything again")
    installing = commands.add_parser("install", help="write a record into the tree")
    installing.add_argument("--partial", action="store_true", help="also if it lacks steps")
    simulating = commands.add_parser("simulate", help="renew only the simulated times of suites")
    simulating.add_argument("suites", nargs="+", metavar="SUITE")
    commands.add_parser("docs", help="write the results' figures into the manual")
    for command in (taking, simulating):
        command.add_argument(
            "--vdc", type=Path, default=TREE / "build/bin/vdc", help="default: build/bin/vdc"
        )
    for command in (taking, installing):
        command.add_argument(
            "--out",
            type=Path,
            default=TREE / "build/measure",
            metavar="DIR",
            help=f"the folder of the record, {record.FILE_NAME}; default: build/measure",
        )
    return parser.parse_args()


def run(arguments: argparse.Namespace) -> bool:
    if arguments.command == "take":
        return take(arguments.vdc, arguments.tree, arguments.out, arguments.redo)
    if arguments.command == "install":
        install(record.load(arguments.out), arguments.tree, arguments.partial)
    elif arguments.command == "simulate":
        simulate_again(arguments.vdc, arguments.tree, arguments.suites)
    else:
        pages.renew(arguments.tree)
    return True


if __name__ == "__main__":
    sys.exit(exit_code(lambda: run(parse_arguments())))
