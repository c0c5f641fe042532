"""`make measure`, on a small tree and with a stand-in for vdc. VDC names the real program."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from analysis.baselines import vdc_program
from analysis.measure import plan

ROOT = Path(__file__).parents[2]
STAND_IN = Path(__file__).with_name("stand_in_vdc.py")
# The whole plan would start the stand-in sixty times for each run.
SHORT_PLAN = """
import runpy
from analysis.measure import plan
plan.RUNS, plan.BENCHMARK = ("qwen3-8b", "two-decodes"), plan.BENCHMARK[:2]
runpy.run_module("analysis.measure", run_name="__main__")
"""


def stored(workload, contender):
    return {
        "case": {"workload": workload, "batch": 1, "context": 1024},
        "contender": contender,
        "card": {"name": "H100", "uuid": "GPU-0", "driver": "570"},
        "date": "2020-01-01T00:00:00+00:00",
        "result": {"time_us": 7, "floor_us": 5},
    }


TREE = {
    "configs/machines/h100.yaml": "# An H100\nsolved: false\n",
    "analysis/validation/h100/readings.yaml": "device: H100\n",
    "analysis/validation/h100/cases.yaml": "machine: h100\ncases: [{product: [1, 8, 8]}]\n",
    "analysis/validation/h100/measurements.yaml": "time: old\n",
    "analysis/validation/h200/cases.yaml": "machine: h200\ncases: [{workload: mlp}]\n",
    "docs/figures/h100.json": json.dumps(
        {"format": 1, "measurements": [stored("llama-3.1-8b", name) for name in ("vdc", "tuned")]}
    ),
}


class Measuring(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.tree, self.log = self.folder / "tree", self.folder / "log"
        for name, text in TREE.items():
            (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
            (self.tree / name).write_text(text)
        self.script("nvidia-smi", "echo 'H100, GPU-1, 580.1'")
        self.program = "exec " + shlex.join([sys.executable, "-S", str(STAND_IN)]) + ' "$@"'
        self.script("vdc", self.program)

    def script(self, name, body):
        (self.folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.folder / name).chmod(0o755)

    def command(self, *words, exit_code=0, **environment):
        self.log.write_text("")
        here = {"PATH": self.folder, "TMPDIR": self.folder, "LOG": self.log, "PYTHONPATH": ROOT}
        here |= {"PROGRAM": self.folder / "vdc", "TIME_US": 2000}
        done = subprocess.run(
            [sys.executable, "-c", SHORT_PLAN, "--tree", "tree", *words, "--out", "out"],
            cwd=self.folder,
            env=os.environ | {key: str(value) for key, value in (here | environment).items()},
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, exit_code, done.stderr)
        return done.stderr

    def take(self, *words, **options):
        return self.command("take", "--vdc", "vdc", *words, **options)

    def text(self, name):
        return (self.tree / name).read_text()

    def benchmark(self):
        return {
            (each["case"]["workload"], each["contender"]): each
            for each in json.loads(self.text("docs/figures/h100.json"))["measurements"]
        }

    def times(self):
        steps = json.loads((self.folder / "out/measured.json").read_text())["steps"].values()
        return [step["result"]["time_us"] for step in steps if "time_us" in step["result"]]

    def test_one_file_renews_the_results_of_this_card_and_leaves_pytorch(self):
        self.take()
        self.assertEqual([file.name for file in (self.folder / "out").iterdir()], ["measured.json"])
        self.assertIn("h100 is past a limit", self.command("install"))
        readings = "device: H100\ntime: 2000.0\n"
        self.assertEqual(self.text("analysis/validation/h100/readings.yaml"), readings)
        machine = self.text("configs/machines/h100.yaml")
        self.assertEqual(machine, "# An H100\nsolved: true\n" + readings)
        self.assertEqual(self.text("analysis/validation/h100/measurements.yaml"), "time: 2000.0\n")
        simulated = json.loads(self.text("analysis/validation/h100/results.json"))
        self.assertEqual(simulated["measured"], "time: 2000.0\n")
        self.assertIn("solved: true", simulated["on"])
        self.assertFalse((self.tree / "analysis/validation/h200/measurements.yaml").exists())
        benchmark = self.benchmark()
        self.assertEqual(benchmark["llama-3.1-8b", "tuned"], stored("llama-3.1-8b", "tuned"))
        self.assertEqual(benchmark["llama-3.1-8b", "vdc"]["result"]["time_us"], 2000)
        self.assertEqual(benchmark["llama-3.1-8b", "vdc"]["card"]["uuid"], "GPU-1")
        runs = json.loads(self.text("docs/figures/h100-runs.json"))["runs"]
        self.assertEqual(runs["qwen3-8b"]["result"]["traced_us"], 2060)

    def test_kernels_are_built_before_anything_is_timed_and_every_run_is_checked(self):
        self.take()
        lines = self.log.read_text().splitlines()
        runs = [line for line in lines if line.startswith("run")]
        builds = [at for at, line in enumerate(lines) if "--kernel" in line or "rehearsal" in line]
        self.assertEqual((len(runs), len(builds)), (4, 6))
        self.assertLess(max(builds), lines.index(runs[0]))
        self.assertTrue(all("--check" in line for line in runs))

    def test_a_run_that_is_killed_goes_on_where_it_stopped(self):
        self.take(KILL_AT="--measure", exit_code=-9)
        self.assertIn("lacks these steps", self.command("install", exit_code=2))
        self.assertEqual({name: self.text(name) for name in TREE}, TREE)
        self.take(TIME_US=3000)
        self.assertNotIn("calibrate", self.log.read_text())
        self.assertEqual(self.times(), [2000, 2000, 3000, 3000])

    def test_another_build_or_card_starts_anew(self):
        self.take()
        self.script("vdc", self.program + "\n# another build")
        self.take(TIME_US=3000)
        self.assertEqual(self.times(), 4 * [3000])
        self.script("nvidia-smi", "echo 'H100, GPU-2, 580.1'")
        self.take(TIME_US=4000)
        self.assertEqual(self.times(), 4 * [4000])
        self.assertIn("3000", (self.folder / "out/earlier.json").read_text())

    def test_a_program_that_is_rebuilt_meanwhile_adds_nothing(self):
        self.assertIn("has changed", self.take(REBUILD_AT="--readings", exit_code=1))
        self.assertEqual(self.times(), [2000, 2000])

    def test_wrong_values_leave_no_time_not_even_an_earlier_one(self):
        self.assertIn("the values differ", self.take(FAIL_AT="llama-3.1-8b", exit_code=1))
        self.command("install", "--partial")
        self.assertEqual(set(self.benchmark()), {("qwen3-8b", "vdc"), ("llama-3.1-8b", "tuned")})

    def test_a_calibration_is_not_installed_without_its_suites(self):
        self.assertIn("the values differ", self.take(FAIL_AT="--measure", exit_code=1))
        self.command("install", "--partial")
        for name in ("configs/machines/h100.yaml", "analysis/validation/h100/measurements.yaml"):
            self.assertEqual(self.text(name), TREE[name])

    def test_an_unknown_card_and_a_file_that_is_no_record_are_refused(self):
        (self.folder / "out").mkdir()
        (self.folder / "out/measured.json").write_text("[]")
        self.assertIn("expected a record", self.take(exit_code=2))
        self.assertEqual((self.folder / "out/measured.json").read_text(), "[]")
        self.script("nvidia-smi", "echo 'B200, GPU-1, 580.1'")
        self.assertIn("no calibration of B200, only of: H100", self.take(exit_code=2))


class Plan(unittest.TestCase):
    def compiled(self, *words):
        return json.loads(vdc_program.output(Path(os.environ["VDC"]), "compile", "--json", *words))

    def test_the_other_models_have_their_published_parameters(self):
        billions = {
            "Qwen3-32B": 32.8,
            "Qwen3-14B": 14.8,
            "Mistral-7B": 7.2,
            "Qwen2.5-7B": 7.6,
            "Qwen3-4B": 4.0,
            "Llama-3.2-3B": 3.2,
            "Qwen2.5-3B": 3.1,
        }
        found = {name: self.compiled(*run.split()) for name, run in plan.MODELS.items()}
        self.assertEqual({n: round(c["parameters"] / 1e9, 1) for n, c in found.items()}, billions)

    def test_kernels_are_built_for_the_programs_that_a_suite_runs(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "cases.yaml").write_text(
                "workloads:\n"
                "  norm: {tensors: {x: {shape: [1, 64]}, w: {shape: [64]}}, outputs: [y],\n"
                "         ops: [{out: y, op: rms_norm, in: [x, w], eps: 1e-5}]}\n"
                "cases:\n"
                "  - {product: [2, 64, 128]}\n"
                "  - {workload: norm, set: {workload.batch: 2, schedule.prefetch: false}}\n"
                "  - {workload: mlp, schedule: mlp-fused, set: {schedule.in_flight: 1B}}\n"
            )
            printed = vdc_program.output(Path(os.environ["VDC"]), "validate", folder, "--json")
            self.assertEqual(
                [self.compiled(*job)["program_hash"] for job in plan.Suite(folder).jobs(folder)],
                [case["program_hash"] for case in json.loads(printed)["results"]],
            )


if __name__ == "__main__":
    unittest.main()
