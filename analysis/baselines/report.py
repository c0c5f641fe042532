"""The results as a Markdown table and as an SVG chart."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from statistics import geometric_mean

from .cases import CONTENDERS, CUBLAS, OURS, STANDARD_CASES, TUNED, UNSLICED, VDC, WIDE_CASES, Case
from .results import Measurement, Results

COLOURS = {VDC: "#0072b2", UNSLICED: "#56b4e9", TUNED: "#e69f00", CUBLAS: "#999999"}

# The chart's geometry, in pixels.
LEAST_LEFT = 210
LABEL_LETTER = 7
FLOOR_WIDTH = 480
LEGEND_LETTER = 6
RIGHT = 50
BAR = 15
GAP = 14
TOP = 72


def _by_case(results: Results) -> dict[Case, dict[str, Measurement]]:
    """In an order that does not depend on which was measured first."""
    measured = {case for case, _ in results}
    # A case of both lists goes with the last, which puts the matrix products at the end.
    fixed = [case for case in STANDARD_CASES if case not in WIDE_CASES] + list(WIDE_CASES)
    cases = [case for case in fixed if case in measured]
    cases += sorted(measured.difference(cases), key=str)
    return {
        case: {name: results[case, name] for name in CONTENDERS if (case, name) in results}
        for case in cases
    }


def _columns(results: Results) -> dict[str, str]:
    """One slice per head is only for ragged batches, which the results need not have."""
    measured = {name for _, name in results}
    return {
        name: title for name, title in CONTENDERS.items() if name in measured or name != UNSLICED
    }


def _label(case: Case) -> str:
    return str(case).replace(",", ", ").replace("=", " ")


def _number(value: float | None, divisor: float | None, digits: int) -> str:
    return "" if value is None or divisor is None else f"{value / divisor:.{digits}f}"


def _lead(row: dict[str, Measurement]) -> float | None:
    """The best PyTorch's time over vdc's."""
    rivals = [each.time_us for name, each in row.items() if name not in OURS]
    return min(rivals) / row[VDC].time_us if rivals and VDC in row else None


def _escaped(case: Case) -> str:
    return re.sub(r"([\\|*_`<\[&])", r"\\\1", _label(case))


def _row(case: Case, row: dict[str, Measurement], columns: dict[str, str], mark: bool) -> list[str]:
    times = {name: each.time_us for name, each in row.items()}
    floor = row[VDC].result["floor_us"] if VDC in row else None
    caveats = sorted({each.caveat for each in row.values() if each.caveat})
    if mark and len({each.card.uuid for each in row.values()}) > 1:
        caveats.append("different cards")
    return [
        _escaped(case) + (f" ({'; '.join(caveats)})" if caveats else ""),
        _number(floor, 1e3, 3),
        *(_number(times.get(name), 1e3, 3) for name in columns),
        _number(floor, times.get(VDC), 3),
        _number(_lead(row), 1, 2),
    ]


def _sides(results: Results) -> tuple[list[Measurement], list[Measurement]]:
    ours = [each for each in results.values() if each.contender in OURS]
    return ours, [each for each in results.values() if each.contender not in OURS]


def _on_separate_cards(results: Results) -> bool:
    """Whether vdc had one card, and PyTorch one other."""
    ours, theirs = ({each.card.uuid for each in side} for side in _sides(results))
    return len(ours) == len(theirs) == 1 and ours != theirs


def _facts(every: Sequence[Measurement]) -> str:
    facts = {
        "": {each.card.name for each in every},
        "driver ": {each.card.driver for each in every},
        "PyTorch ": {each.result["torch"] for each in every if "torch" in each.result},
        "measured ": {each.date.partition("T")[0] for each in every},
    }
    return ", ".join(title + " and ".join(sorted(seen)) for title, seen in facts.items() if seen)


def provenance(results: Results) -> list[str]:
    """A sentence, or one for each side."""
    if not _on_separate_cards(results):
        return [f"{_facts(list(results.values()))}."]
    ours, theirs = _sides(results)
    return [f"vdc: {_facts(ours)}.", f"PyTorch, on another card: {_facts(theirs)}."]


def markdown_table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(titles) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in (titles, rule, *rows))


def table(results: Results) -> str:
    columns, mark = _columns(results), not _on_separate_cards(results)
    titles = ["Case", "Floor", *columns.values(), "Floor ÷ vdc", "Best PyTorch ÷ vdc"]
    rows = [_row(case, row, columns, mark) for case, row in _by_case(results).items()]
    return f"{markdown_table(titles, rows)}\nMilliseconds a step. {' '.join(provenance(results))}\n"


def summary(results: Results, expected: Sequence[Case] = ()) -> str:
    """A paragraph, which names what it leaves out, so that a failure cannot flatter the mean."""
    rows: dict[Case, dict[str, Measurement]] = {case: {} for case in expected} | _by_case(results)
    leads = {case: lead for case, row in rows.items() if (lead := _lead(row))}
    if not leads:
        return ""
    worst = min(leads, key=leads.__getitem__)
    text = (
        f"Best PyTorch ÷ vdc, over {len(leads)} of {len(rows)} cases: "
        f"{geometric_mean(leads.values()):.3f} in the geometric mean, "
        f"and {leads[worst]:.3f} at worst ({_escaped(worst)})."
    )
    if unchecked := sum(rows[case][VDC].unchecked for case in leads):
        text += f" Not checked: {unchecked}."
    if lacking := [_escaped(case) for case in rows if case not in leads]:
        text += f" A time is lacking for: {'; '.join(lacking)}."
    return f"\n{text}\n"


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def _bar(x: float, y: float, width: float, contender: str) -> str:
    size = f'width="{width:.1f}" height="{BAR - 2}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{COLOURS[contender]}"/>'


def chart(results: Results) -> str:
    """The floor comes from vdc's run, so a case without one is left out."""
    left = max([LEAST_LEFT, *(LABEL_LETTER * len(_label(case)) for case, _ in results)])
    shapes = [_text(left, 20, "Floor ÷ time (longer is faster)")]
    x = left
    for name, title in _columns(results).items():
        shapes += [_bar(x, 34, BAR, name), _text(x + BAR + 6, 45, title)]
        x += BAR + 2 * GAP + LEGEND_LETTER * len(title)
    y = TOP
    for case, row in _by_case(results).items():
        if VDC not in row:
            continue
        shapes.append(_text(left - 8, y + BAR * len(row) / 2 + 3, _label(case), "end"))
        for name, each in row.items():
            share = row[VDC].result["floor_us"] / each.time_us
            width = share * FLOOR_WIDTH
            shapes += [_bar(left, y, width, name), _text(left + width + 4, y + 11, f"{share:.2f}")]
            y += BAR
        y += GAP
    floor = left + FLOOR_WIDTH
    captions = [
        _text(floor + RIGHT - 8, y + 12 + BAR * line, sentence, "end")
        for line, sentence in enumerate(provenance(results))
    ]
    height = y + 9 + BAR * len(captions)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{floor + RIGHT}" height="{height}" '
            'font-family="sans-serif" font-size="12">',
            '<rect width="100%" height="100%" fill="white"/>',
            f'<path d="M{floor} {TOP - 4}V{y - 8}" stroke="#bbbbbb" stroke-dasharray="4 3"/>',
            _text(floor, TOP - 8, "floor", "middle"),
            *shapes,
            *captions,
            "</svg>\n",
        ]
    )
