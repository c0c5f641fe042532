"""The file of raw results."""

import dataclasses
import json
import math
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from .card import Card
from .cases import CONTENDERS, OURS, BenchmarkError, Case

FORMAT = 2
READABLE_FORMATS = (1, FORMAT)  # Format 1 has no prompts, and only times that were checked whole.


@dataclass(frozen=True)
class Measurement:
    case: Case
    contender: str
    card: Card
    date: str
    result: dict[str, Any]  # All that the contender reported.

    @property
    def time_us(self) -> float:
        return self.result["time_us"]

    @property
    def unchecked(self) -> bool:
        return self.contender in OURS and not self.result.get("check")

    @property
    def caveat(self) -> str:
        """How its values were checked, unless that was in full."""
        if self.unchecked:
            return "not checked"
        layers = self.result.get("checked_layers")
        return f"checked on {layers} layers" if layers else ""


Results = dict[tuple[Case, str], Measurement]


def _read_measurement(entry: dict[str, Any]) -> Measurement:
    case = Case(**entry["case"])
    if isinstance(entry["case"].get("context"), list):
        case = dataclasses.replace(case, context=tuple(entry["case"]["context"]))
    read = Measurement(**entry | {"case": case, "card": Card(**entry["card"])})
    texts = (case.workload, read.date, *dataclasses.astuple(read.card))
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("a workload, a date and a card's keys must be text")
    if read.contender not in CONTENDERS:
        raise ValueError(f"unknown contender {read.contender!r}")
    for key in ("time_us", "floor_us") if read.contender in OURS else ("time_us",):
        if not 0 < read.result[key] < math.inf:
            raise ValueError(f"{key} must be positive")
    return read


def load(path: Path) -> Results:
    """Empty if there is no such file."""
    if not path.exists():
        return {}
    try:
        document = json.loads(path.read_bytes())
        if document["format"] not in READABLE_FORMATS:
            raise ValueError(f"its format is {document['format']!r}")
        measurements = map(_read_measurement, document["measurements"])
        return {(each.case, each.contender): each for each in measurements}
    except (KeyError, TypeError, ValueError) as error:
        raise BenchmarkError(f"{path}: expected results of format 1 or 2: {error!r}") from error


def write_whole(path: Path, text: str) -> None:
    """Whole or not at all, since a run may be cut short at any time."""
    draft = path.with_name(path.name + ".partial")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def write_json(path: Path, document: dict[str, Any]) -> None:
    write_whole(path, json.dumps(document, indent=1) + "\n")


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


def save(path: Path, results: Results) -> None:
    measurements = [dataclasses.asdict(each) for each in results.values()]
    for each in measurements:
        if not each["case"]["prefill"]:
            del each["case"]["prefill"]
    write_json(path, {"format": FORMAT, "measurements": measurements})
