"""What is measured on a kind of GPU, and which files of the tree hold it."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml  # type: ignore[import-untyped]

from ..baselines import catalogue
from ..baselines.cases import OURS, STANDARD_CASES, UNSLICED, BenchmarkError, Case

BENCHMARK = [
    (case, name) for case in STANDARD_CASES for name in OURS if name != UNSLICED or case.ragged
]


def benchmark_step(case: Case, contender: str) -> str:
    return f"benchmark {case} {contender}"


def _contexts(*lengths: int) -> str:
    return "qwen3-8b --context " + ",".join(map(str, lengths))


# The other runs that the docs quote. Each is the words after `vdc run`.
MODELS = {
    title: " ".join(catalogue.named(title.lower()))
    for title in (
        "Qwen3-32B",
        "Qwen3-14B",
        "Mistral-7B",
        "Qwen2.5-7B",
        "Qwen3-4B",
        "Llama-3.2-3B",
        "Qwen2.5-3B",
    )
}
EXPERTS = {"Batch 1": "qwen3-30b-a3b", "Batch 8": "qwen3-30b-a3b --batch 8"}
ADAPTERS = "qwen3-8b --batch 8 --set workload.adapters.count=8"
RAGGED = {
    "5000 and 70": _contexts(5000, 70),
    "449 and seven of 448": _contexts(449, *7 * [448]),
    "449 and seven of 193": _contexts(449, *7 * [193]),
    "100, 3000, 700, 8000, 50, 1500, 300, 5000": _contexts(
        100, 3000, 700, 8000, 50, 1500, 300, 5000
    ),
}
FIXED_SPLIT = _contexts(32768, *7 * [128]) + " --set schedule.ops.attention.split=slice"
TRACED = {"Qwen3-8B": "qwen3-8b", "Llama-3.2-1B": "llama-3.2-1b"}
SHARING = ("two-decodes", "prompt-beside-decode")
RUNS = (
    *TRACED.values(),
    *MODELS.values(),
    *EXPERTS.values(),
    ADAPTERS,
    *RAGGED.values(),
    FIXED_SPLIT,
    *SHARING,
)


@dataclass(frozen=True)
class Suite:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def cases_file(self) -> Path:
        return self.folder / "cases.yaml"

    @property
    def results_file(self) -> Path:
        return self.folder / "results.json"

    def document(self) -> dict:
        return yaml.safe_load(self.cases_file.read_bytes())

    def measurements(self) -> dict:
        return yaml.safe_load((self.folder / "measurements.yaml").read_bytes())

    def step(self, doing: str) -> str:
        """Other cases or workloads make it another step."""
        document = self.document()
        contents = json.dumps([document.get("workloads"), document["cases"]])
        return f"{doing} {self.name} {hashlib.sha256(contents.encode()).hexdigest()[:8]}"

    def jobs(self, scratch: Path) -> Iterator[list[str]]:
        """The words that give `vdc compile` each case. Workloads are written to `scratch`."""
        document = self.document()
        for index, case in enumerate(document["cases"]):
            if "product" in case:
                tokens, outputs, depth = case["product"]
                own = {
                    "tensors": {"x": {"shape": [tokens, depth]}, "w": {"shape": [outputs, depth]}},
                    "ops": [{"out": "y", "op": "linear", "in": ["x", "w"]}],
                    "outputs": ["y"],
                }
            else:
                own = document.get("workloads", {}).get(case["workload"])
            file = scratch / f"{self.name}-{index}.yaml"
            if own:
                file.write_text(yaml.safe_dump(own, sort_keys=False), encoding="utf-8")
            words = [str(file) if own else case["workload"]]
            if "schedule" in case:
                words += ["--schedule", case["schedule"]]
            for key, value in case.get("set", {}).items():
                words += [
                    "--set",
                    f"{key}={value if isinstance(value, str) else json.dumps(value)}",
                ]
            yield words


@dataclass(frozen=True)
class Machine:
    """A shipped machine that was calibrated."""

    tree: Path
    name: str

    @property
    def file(self) -> Path:
        return self.tree / "configs" / "machines" / f"{self.name}.yaml"

    @property
    def readings_file(self) -> Path:
        return self.tree / "analysis" / "validation" / self.name / "readings.yaml"

    @property
    def benchmark_file(self) -> Path:
        return self.tree / "docs" / "figures" / f"{self.name}.json"

    @property
    def wide_file(self) -> Path:
        """The benchmark's wide and drawn cases, which `take` leaves to the benchmark itself."""
        return self.tree / "docs" / "figures" / f"{self.name}-wide.json"

    @property
    def runs_file(self) -> Path:
        return self.tree / "docs" / "figures" / f"{self.name}-runs.json"

    def suites(self) -> list[Suite]:
        every = sorted(file.parent for file in self.tree.glob("analysis/validation/*/cases.yaml"))
        return [suite for suite in map(Suite, every) if suite.document()["machine"] == self.name]


def machines(tree: Path) -> dict[str, Machine]:
    """By the name of the device."""
    return {
        yaml.safe_load(file.read_bytes())["device"]: Machine(tree, file.parent.name)
        for file in sorted(tree.glob("analysis/validation/*/readings.yaml"))
    }


def machine_of(tree: Path, device: str) -> Machine:
    known = machines(tree)
    if device not in known:
        raise BenchmarkError(
            f"{tree} has no calibration of {device}, only of: {', '.join(known) or 'nothing'}. "
            "docs/validation.md says how to calibrate another GPU"
        )
    return known[device]
