"""The manual's figures that come from the validation suites."""

import json
from typing import Any

from ..baselines.cases import BenchmarkError
from . import plan
from .markdown import number, ratio, table
from .plan import Machine, Suite

BANDS = ("… under 1.25 times the floor", "… 1.25 to 2 times", "… over 2 times")
MODELS = ("qwen3-8b", "llama-3.1-8b", "qwen3-1.7b", "llama-3.2-1b", "qwen3-30b-a3b")
WORST_SHOWN = 5

Json = dict[str, Any]


def _result(suite: Suite) -> Json:
    """Raises unless it is of the measurements beside it."""
    result = json.loads(suite.results_file.read_bytes())
    measured = {each["case"]: each["time"] for each in suite.measurements()["measurements"]}
    for case in result["results"]:
        if not case["stale"] and measured.get(case["name"]) != f"{case['measured_us']:.3f}us":
            raise BenchmarkError(
                f"{suite.results_file} is of other measurements of {case['name']!r}; run "
                f"`python3 -m analysis.measure simulate {suite.name}`"
            )
    return result


def _errors(errors: Json) -> list[str]:
    return [
        number(errors["mean_error"], "{:.1%}"),
        number(errors["worst_error"], "{:.1%}"),
        number(errors["roofline_mean_error"], "{:.0%}"),
    ]


def _suites_table(results: dict[Suite, Json], main: str) -> str:
    rows = []
    for suite, result in results.items():
        limits, facts = suite.document()["limits"], suite.measurements()
        stale = f", {result['stale']} stale" if result["stale"] else ""
        rows.append(
            [
                f"`{suite.name}`",
                f"{result['cases']}{stale}",
                *_errors(result),
                f"{limits['mean_error']:.0%}, {limits['worst_error']:.0%}",
                f"{facts['date']}, `{facts['kernel']}`",
            ]
        )
        if suite.name == main:
            for title, band in zip(BANDS, result["bands"], strict=True):
                rows.append([title, str(band["cases"]), *_errors(band), "", ""])
    titles = ["`vdc validate …`", "Cases", "Mean", "Worst", "Roofline's mean"]
    devices = {"{device} with driver {driver}".format(**each.measurements()) for each in results}
    caption = f"Measured on {'; '.join(sorted(devices))}."
    return table([*titles, "Limits: mean, worst", "Date, kernel"], rows, caption)


def _cases_table(title: str, cases: list[Json]) -> str:
    rows = [
        [
            f"`{case['name']}`",
            f"{case['measured_us']:,.1f}",
            f"{case['simulated_us']:,.1f}",
            number(case["error"], "{:+.1%}"),
        ]
        for case in cases
    ]
    return table([title, "Measured, µs", "Simulated, µs", "Error"], rows)


def validation_figures(machine: Machine) -> dict[str, str]:
    every = [suite for each in plan.machines(machine.tree).values() for suite in each.suites()]
    results = {suite: _result(suite) for suite in every}
    by_name = {suite.name: result for suite, result in results.items()}
    main = by_name[machine.name]
    fresh = [
        case
        for suite in machine.suites()
        for case in results[suite]["results"]
        if not case["stale"]
    ]
    cases = {case["name"]: case for case in fresh}
    worst = sorted(fresh, key=lambda case: -abs(case["error"]))[:WORST_SHOWN]

    def of(name: str, key: str = "measured_us") -> float | None:
        return cases.get(name, {}).get(key)

    def tiling(key: str) -> str:
        return number(ratio(of("mlp mlp-tiled", key), of("mlp mlp-fused", key), -1), "{:+.1%}")

    free, held = of("attention-projection"), of("attention-projection prefetch=false")
    return {
        "suites": _suites_table(results, machine.name),
        "model-errors": _cases_table("Model", [cases[name] for name in MODELS if name in cases]),
        "worst-cases": _cases_table("Case", worst),
        "pairs": f"{main['pairs_in_order']} of the {main['pairs']}",
        "mean-error": number(main["mean_error"], "{:.1%}"),
        "drawn-error": number(by_name[f"{machine.name}-drawn"]["mean_error"], "{:.1%}"),
        "worst-error": number(abs(worst[0]["error"]) if worst else None, "{:.0%}"),
        "qwen3-8b-error": number(of("qwen3-8b", "error"), "{:+.1%}"),
        "mlp-fused": number(of("mlp mlp-fused"), "{:.1f}"),
        "mlp-tiled": number(of("mlp mlp-tiled"), "{:.1f}"),
        "tiling": tiling("measured_us"),
        "simulated-tiling": tiling("simulated_us"),
        "with-prefetch": number(free, "{:.1f} µs"),
        "without-prefetch": number(held, "{:.1f} µs"),
        "prefetch": number(ratio(free, held, -1), "{:+.0%}"),
    }
