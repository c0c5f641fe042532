"""Answers as vdc does on a GPU, at once. It logs its commands, and fails as the test asks."""

import json
import os
import signal
import sys
import time
from pathlib import Path

words = sys.argv[1:]
line = " ".join(words)
with open(os.environ["LOG"], "a") as log:
    print(line, file=log)


def after(option):
    return Path(words[words.index(option) + 1])


def asked(variable):
    return variable in os.environ and os.environ[variable] in line


def timed():
    """The folder exists while the GPU is in use, so a second user fails."""
    gpu = Path(os.environ["LOG"] + ".gpu")
    gpu.mkdir()
    time.sleep(0.005)
    gpu.rmdir()


if asked("KILL_AT"):
    os.kill(os.getppid(), signal.SIGKILL)
    sys.exit(1)
if asked("FAIL_AT"):
    sys.exit("the values differ")
if asked("REBUILD_AT"):
    with open(os.environ["PROGRAM"], "a") as program:
        print("# rebuilt", file=program)
time_us = float(os.environ["TIME_US"])

if words == ["--version"]:
    print("vdc 0.1.0 (build 1)")
elif words[0] == "run":
    timed()
    result = {"time_us": time_us, "floor_us": 1000, "read_bandwidth": 3e12, "weight_bytes": 1e9}
    result["sequential_us"] = 2 * time_us
    if "--trace" in words:
        result["traced_us"] = 1.03 * time_us
        result["critical_path"] = {"time_us": result["traced_us"], "cause_us": {"load": time_us}}
    print(json.dumps(result))
elif "--save-readings" in words:
    timed()
    after("--save-readings").write_text(f"device: H100\ntime: {time_us}\n")
elif words[0] == "calibrate":
    after("-o").write_text("# Calibrated\nsolved: true\n" + after("--readings").read_text())
elif words[0] == "validate":
    measurements = Path(words[1]) / "measurements.yaml"
    if "--measure" in words:
        timed()
        draft = measurements.with_suffix(".draft")
        draft.write_text(f"time: {time_us}\n")
        draft.replace(measurements)
        time.sleep(600)  # A long simulation.
    given = {"measured": measurements.read_text(), "on": after("--machine").read_text()}
    print(json.dumps(given | {"failures": ["the mean error is 9%"]}))
    sys.exit(1)
