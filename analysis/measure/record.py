"""The one file that holds a run's finished steps, from which it resumes and is installed."""

import dataclasses
import json
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..baselines.card import Card
from ..baselines.cases import BenchmarkError
from ..baselines.results import now, write_json

FORMAT = 1
FILE_NAME = "measured.json"


@dataclass(frozen=True)
class Origin:
    """Steps of different origins never share a record."""

    card: Card
    version: str
    sha256: str  # Of the program, since other compilers make other programs of one version.


@dataclass
class Record:
    path: Path
    origin: Origin
    steps: dict[str, dict[str, Any]] = field(default_factory=dict)  # Each {date, result}.
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def __contains__(self, step: str) -> bool:
        return step in self.steps

    def __getitem__(self, step: str) -> Any:
        return self.steps[step]["result"]

    def add(self, step: str, result: object) -> None:
        with self._lock:
            self.steps[step] = {"date": now(), "result": result}
            origin = dataclasses.asdict(self.origin)
            write_json(self.path, {"format": FORMAT, **origin, "steps": self.steps})


def load(folder: Path) -> Record:
    path = folder / FILE_NAME
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError(f"its format is {document['format']!r}")
        origin = Origin(Card(**document["card"]), document["version"], document["sha256"])
        steps = {
            name: {"date": step["date"], "result": step["result"]}
            for name, step in dict(document["steps"]).items()
        }
    except (KeyError, TypeError, ValueError) as error:
        raise BenchmarkError(f"{path}: expected a record of format {FORMAT}: {error!r}") from error
    return Record(path, origin, steps)
