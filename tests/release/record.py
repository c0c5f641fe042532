"""Writes a new release's files and values: VDC=/path/to/vdc python record.py FOLDER"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from stored import Copy, read_cases


def record(release):
    if (release / "values.json").exists():
        sys.exit(f"{release} is recorded, and what a release gave does not change")
    values = {}
    for name, case in read_cases(release)["cases"].items():
        with tempfile.TemporaryDirectory() as scratch:
            copy = Copy(release, Path(scratch))
            if chosen := copy.values(case):
                values[name] = chosen
            for written, stored in (case.get("gives", {}) | case.get("keeps", {})).items():
                source, target = copy.folder / written, release / stored
                target.parent.mkdir(parents=True, exist_ok=True)
                (shutil.copytree if source.is_dir() else shutil.copyfile)(source, target)
    text = json.dumps(values, indent=1, ensure_ascii=False)
    (release / "values.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
