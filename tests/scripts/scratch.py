"""A test case with a folder of its own, which also holds the user's cache."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
SKIPPED = 77


class ScratchTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()
        self.cache = self.folder / "cache"
        self.environment = os.environ | {
            "XDG_CACHE_HOME": str(self.cache),
            "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}",
        }

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def write_script(self, name, text):
        """One under bin/ stands in for the program of that name."""
        self.write(name, f"#!/bin/sh\n{text}\n").chmod(0o755)

    def call(self, *words, folder="", succeeds=True):
        """Returns the output."""
        done = subprocess.run(
            words,
            cwd=self.folder / folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertEqual(done.returncode == 0, succeeds, done.stdout)
        return done.stdout
