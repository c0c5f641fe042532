""".ci/run, over a Makefile whose targets only say their names, and fail when they are told to."""

import shutil
import unittest

from scratch import ROOT, ScratchTest

CHECKS = ["test", "test-wheel", "lint", "test sanitizers"]
PREPARATIONS = ["transformers", "python", "build", "build sanitizers", "browser", "slurm"]
STAND_IN = 'echo "ran: $*"; test "$*" != "$FAILING"'
MAKEFILE = """
TIMES = build$(PRESET:%=-%)/Testing/Temporary/CTestCostData.txt
.PHONY: build
transformers python build test-wheel lint:
\t@scripts/target $@ $(PRESET)
test:
\t@scripts/target $@ $(PRESET)
\t@mkdir -p $(dir $(TIMES)) && echo run >>$(TIMES)
"""


class Steps(ScratchTest):
    def ci(self, failing="", clone="clone"):
        shutil.copytree(ROOT / ".ci", self.folder / clone / ".ci", dirs_exist_ok=True)
        self.write(f"{clone}/Makefile", MAKEFILE)
        self.write_script(f"{clone}/scripts/target", STAND_IN)
        self.write_script(f"{clone}/scripts/install-packages", STAND_IN)
        self.environment["FAILING"] = failing
        return self.call("bash", ".ci/run", folder=clone, succeeds=not failing).splitlines()

    def test_a_run_makes_every_check_and_ends_with_a_count(self):
        lines = self.ci()
        for name in CHECKS + PREPARATIONS:
            self.assertIn(f"ran: {name}", lines)
        self.assertRegex(lines[-1], r"^steps: \d+ passed, 0 failed$")

    def test_any_failure_fails_the_run(self):
        for name in CHECKS + PREPARATIONS:
            with self.subTest(name):
                self.assertNotIn("0 failed", self.ci(failing=name)[-1])

    def test_the_tests_times_reach_the_next_clone(self):
        self.ci()
        self.ci(clone="second")
        for build in ("build", "build-sanitizers"):
            times = self.folder / "second" / build / "Testing/Temporary/CTestCostData.txt"
            self.assertEqual(times.read_text(), "run\nrun\n")


if __name__ == "__main__":
    unittest.main()
