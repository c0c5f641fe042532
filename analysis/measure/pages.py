"""Fills the markers in the manual: `<!--name-->text<!--/-->`."""

import re
from pathlib import Path

from ..baselines import report
from ..baselines import results as results_file
from ..baselines.cases import BenchmarkError
from ..baselines.results import write_whole
from .performance_figures import performance_figures
from .plan import Machine
from .validation_figures import validation_figures

MARKED = re.compile(r"<!--([\w.-]+)-->(?:(?!<!--).)*<!--/-->", re.DOTALL)
DOCUMENTED_MACHINE = "h100"


def fill(text: str, figures: dict[str, str]) -> str:
    def filled(match: re.Match[str]) -> str:
        if match[1] not in figures:
            raise BenchmarkError(f"there is no figure {match[1]!r}")
        return f"<!--{match[1]}-->{figures[match[1]]}<!--/-->"

    if unpaired := re.search(r"<!--[\w./-]+-->", MARKED.sub("", text)):
        raise BenchmarkError(f"the marker {unpaired[0]} has no partner")
    return MARKED.sub(filled, text)


def outdated(tree: Path) -> dict[Path, str]:
    """The files that disagree with the results, and what they should hold."""
    machine = Machine(tree, DOCUMENTED_MACHINE)
    figures = performance_figures(machine) | validation_figures(machine)
    chart = report.chart(results_file.load(machine.benchmark_file))
    wanted = {machine.benchmark_file.with_suffix(".svg"): chart}
    for page in [tree / "README.md", *sorted(tree.glob("docs/*.md"))]:
        try:
            wanted[page] = fill(page.read_text(encoding="utf-8"), figures)
        except BenchmarkError as error:
            raise BenchmarkError(f"{page}: {error}") from error
    return {file: text for file, text in wanted.items() if file.read_text("utf-8") != text}


def renew(tree: Path) -> None:
    for file, text in outdated(tree).items():
        write_whole(file, text)
        print(f"renewed {file}")
