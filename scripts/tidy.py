"""Runs clang-tidy on the .cpp files of a build, except those that have passed as they are now.

Run it from the root of the checkout. A pass is an empty file in the user's cache folder, named by
the hash of all that decides it: the tool, its configuration, the compiler's command, and the bytes
of the source and of each header. The checkout's own path is left out, so that clones share passes.
"""

import argparse
import functools
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Version 22 leaves system headers alone, which makes it four times as fast as earlier ones.
TIDY = "clang-tidy-22"
SCANNER = "clang-scan-deps-22"
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vdc" / "tidy"
PASSES_KEPT = 20_000

Command = dict[str, str]  # an entry of compile_commands.json


def inputs(commands: list[Command]) -> dict[str, set[str]]:
    """The files that each source reads. A source that cannot be preprocessed is left out."""
    as_tidy_runs = [c | {"command": c["command"] + " -D__clang_analyzer__"} for c in commands]
    with tempfile.NamedTemporaryFile("w") as database:
        json.dump(as_tidy_runs, database)
        database.flush()
        scan = [SCANNER, f"-compilation-database={database.name}", "-format=experimental-full"]
        found = json.loads(subprocess.run(scan, capture_output=True).stdout)
    files: dict[str, set[str]] = {}
    for unit in found["translation-units"]:
        for job in unit["commands"]:
            files.setdefault(job["input-file"], set()).update(job["file-deps"])
    return files


def keys(commands: list[Command]) -> dict[str, str]:
    """The name of each source's pass."""

    @functools.cache
    def content(path: str | Path) -> str:
        return f"{path} {hashlib.sha256(Path(path).read_bytes()).hexdigest()}"

    @functools.cache
    def configurations(file: str) -> list[Path]:
        return [path for up in Path(file).parents if (path := up / ".clang-tidy").exists()]

    tools = [content(shutil.which(TIDY) or TIDY), content(__file__).split()[-1]]
    names = {}
    for source, files in inputs(commands).items():
        settings = {path for file in files for path in configurations(file)}
        lines = tools + [c["command"] for c in commands if c["file"] == source]
        lines += map(content, [*files, *settings])
        portable = sorted(line.replace(f"{Path.cwd()}/", "./") for line in lines)
        names[source] = hashlib.sha256("\n".join(portable).encode()).hexdigest()
    return names


def passes(build: Path, source: str) -> bool:
    done = subprocess.run(
        [TIDY, "-p", build, "--quiet", source], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if done.returncode != 0:
        sys.stdout.buffer.write(f"{TIDY} failed on {source}\n".encode() + done.stdout)
        sys.stdout.buffer.flush()
    return done.returncode == 0


def remember(names: list[str]) -> None:
    """Records these passes, and forgets those that have gone unused for longest."""
    PASSES.mkdir(parents=True, exist_ok=True)
    for name in names:
        (PASSES / name).touch()
    for stale in sorted(PASSES.iterdir(), key=os.path.getmtime)[:-PASSES_KEPT]:
        stale.unlink(missing_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds compile_commands.json")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    database = json.loads((options.build / "compile_commands.json").read_text())
    commands = [command for command in database if command["file"].endswith(".cpp")]
    sources = sorted({command["file"] for command in commands})
    before = keys(commands)
    due = [s for s in sources if s not in before or not (PASSES / before[s]).exists()]
    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = pool.map(functools.partial(passes, options.build), due)
        failed = {source for source, passed in zip(due, verdicts, strict=True) if not passed}

    # Of a file that was edited meanwhile, nobody knows which version passed.
    after = keys(commands) if due else before
    remember([key for s, key in before.items() if s not in failed and after.get(s) == key])
    print(f"clang-tidy: {len(due)} checked, {len(failed)} with faults, ", end="")
    print(f"{len(sources) - len(due)} unchanged since they passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
