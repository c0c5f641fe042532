"""How figures are written. A figure is None where its measurement is lacking."""

from collections.abc import Iterable, Sequence

from ..baselines import report

LACKING = "not measured"


def number(value: float | None, form: str) -> str:
    return LACKING if value is None else form.format(value).replace("-", "−")


def ratio(above: float | None, below: float | None, offset: float = 0) -> float | None:
    return None if above is None or below is None else above / below + offset


def table(titles: Sequence[str], rows: Iterable[Sequence[str]], caption: str = "") -> str:
    """On lines of its own, between its markers."""
    return "\n" + report.markdown_table(titles, rows) + (f"\n{caption}\n" if caption else "")
