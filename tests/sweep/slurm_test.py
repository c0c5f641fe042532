"""`vdc sweep --slurm` against a real Slurm. The variable VDC names the program."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from slurm_cluster import Cluster, wait_until, what_is_lacking

SKIPPED = 77
WORKLOAD = """\
tensors: {x: {shape: [1, 256]}, w: {shape: [512, 256]}}
ops: [{out: y, op: linear, in: [x, w]}]
outputs: [y]
"""
SWEEP = """\
workload: small.yaml
vary:
  machine.sms: [2, 4, 8, 16]
  machine.shared_memory: [2KiB, 64KiB, 128KiB]
"""
# Shells, sbatch's file patterns and YAML each give some of these characters a meaning.
ODD_NAME = "it's $HOME; 100%j #1"


class SlurmTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="vdc-slurm-")
        cls.addClassCleanup(scratch.cleanup)
        cls.cluster = Cluster(Path(scratch.name))
        cls.addClassCleanup(cls.cluster.stop)
        cls.cluster.start()

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=self.cluster.folder)) / ODD_NAME
        self.folder.mkdir()
        (self.folder / "small.yaml").write_text(WORKLOAD)
        (self.folder / "sweep.yaml").write_text(SWEEP)

    def start(self, output, *options):
        command = [os.environ["VDC"], "sweep", "sweep.yaml", "-o", output, *options]
        process = subprocess.Popen(
            [*command, "--set", "schedule.queue_depth=3"],
            cwd=self.folder,
            # A user's default, which would hide every job.
            env=self.cluster.environment | {"SQUEUE_STATES": "SUSPENDED"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(process.kill)
        return process

    def finish(self, process, exit_code=0):
        """Returns its messages."""
        messages = process.communicate(timeout=300)[1]
        self.assertEqual(process.returncode, exit_code, messages)
        wait_until(lambda: not self.cluster.tasks(), "an empty queue")
        return messages

    def test_the_daemons_listen_on_loopback_only(self):
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
        listening = dict(reversed(row[1].split(":")) for row in rows if row[3] == "0A")
        for port in self.cluster.ports:
            self.assertTrue(listening[f"{port:04X}"].endswith("7F"))

    def test_a_cancelled_shard_and_a_killed_driver_still_give_the_local_csv(self):
        self.cluster.ask("scontrol", "update", "PartitionName=all", "State=DOWN")
        first = self.start("cluster", "--slurm", "--shards", "3")
        wait_until(lambda: len(self.cluster.tasks()) == 3, "three queued shards")
        first.kill()
        first.communicate()
        self.cluster.ask("scancel", self.cluster.tasks()[1])
        second = self.start("cluster", "--slurm", "--shards", "3")
        self.cluster.ask("scontrol", "update", "PartitionName=all", "State=UP")

        messages = self.finish(second)
        self.assertEqual(messages.count("submitted"), 1, messages)
        self.assertIn("submitted 1 of 3 shards", messages)
        journals = (self.folder / "cluster/state").glob("rows-*.jsonl")
        self.assertEqual([len(path.read_text().splitlines()) for path in journals], [4, 4, 4])
        self.finish(self.start("local"))
        local = (self.folder / "local/results.csv").read_text()
        self.assertEqual((self.folder / "cluster/results.csv").read_text(), local)
        self.assertEqual(local.count(",refused,"), 4)

    def test_shards_that_always_fail_end_the_sweep_with_a_message(self):
        nowhere = f"--sbatch=--output={self.folder.parent}/missing/log"
        messages = self.finish(self.start("out", "--slurm", nowhere), exit_code=2)
        self.assertEqual(messages.count("submitted"), 3, messages)
        self.assertIn("12 points are still missing", messages)

    def test_a_job_that_slurm_refuses_is_reported_in_its_words(self):
        refused = self.start("out", "--slurm", "--sbatch=--partition=none")
        self.assertIn("invalid partition", self.finish(refused, exit_code=2))


if __name__ == "__main__":
    if lacking := what_is_lacking():
        print(f"Skipped: these tests need {lacking}.")
        sys.exit(SKIPPED)
    unittest.main()
