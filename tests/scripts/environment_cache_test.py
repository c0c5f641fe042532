"""scripts/python-environment installs once for all clones, and again if the result is unsound."""

import unittest

from scratch import ROOT, ScratchTest

# These stand in for Python and pip, which take seconds. To install is to copy the requirements.
PYTHON = """
if [ "$1" = -c ]; then exec cat version; fi
mkdir -p "$3/bin" && cp pip "$3/bin/"
"""
PIP = """
for requirements; do :; done
cp "$requirements" "$(dirname "$0")/../package"
test ! -e offline
"""


class EnvironmentCache(ScratchTest):
    def setUp(self):
        super().setUp()
        self.write_script("bin/python3", PYTHON)
        self.write_script("pip", PIP)
        self.write("version", "3.11")
        self.package = self.folder / "clone/venv/package"

    def installs(self, requirements="numpy", clone="clone", succeeds=True):
        file = self.write(f"{clone}/requirements.txt", requirements)
        script = ROOT / "scripts/python-environment"
        return "Installing" in self.call(script, file, f"{clone}/venv", succeeds=succeeds)

    def test_clones_share_an_environment_that_has_been_used(self):
        self.assertTrue(self.installs())
        self.write("clone/venv/__pycache__/package.pyc", "bytecode")
        self.assertFalse(self.installs(clone="second"))
        self.assertTrue(self.package.samefile(self.folder / "second/venv/package"))

    def test_other_requirements_or_another_python_get_their_own(self):
        self.installs()
        self.assertTrue(self.installs("torch"))
        self.assertEqual(self.package.read_text(), "torch")
        self.write("version", "3.12")
        self.assertTrue(self.installs("torch"))

    def test_a_half_made_one_is_made_again(self):
        offline = self.write("offline", "")
        self.installs(succeeds=False)
        self.assertFalse(self.package.exists())
        offline.unlink()
        self.assertTrue(self.installs())

    def test_one_with_a_lost_or_cut_file_is_made_again(self):
        self.installs()
        for damage in (self.package.unlink, lambda: self.package.write_text("num")):
            damage()
            self.assertTrue(self.installs())
            self.assertEqual(self.package.read_text(), "numpy")

    def test_only_the_two_last_used_are_kept(self):
        for requirements in ("first", "second", "first", "third"):
            self.installs(requirements)
        self.assertEqual({p.read_text() for p in self.cache.rglob("package")}, {"first", "third"})


if __name__ == "__main__":
    unittest.main()
