"""scripts/tidy.py skips a file only if clang-tidy has passed it as it is now."""

import json
import os
import shutil
import sys
import unittest

from scratch import ROOT, SKIPPED, ScratchTest

TIDY = shutil.which("clang-tidy-22")
CONFIGURATION = "Checks: '-*,{}'\nWarningsAsErrors: '*'\nHeaderFilterRegex: '.*'\n"
GOOD = "inline int* none() { return nullptr; }\n"
BAD = "inline int* none() { return 0; }\n"
FINDING = "[modernize-use-nullptr"


class TidyCache(ScratchTest):
    def setUp(self):
        super().setUp()
        self.check_out("clone")

    def check_out(self, clone):
        self.write(f"{clone}/.clang-tidy", CONFIGURATION.format("modernize-use-nullptr"))
        self.write(f"{clone}/include/none.hpp", GOOD)
        self.write(f"{clone}/user.cpp", '#include "none.hpp"\ntypedef int Count;\n')
        self.write(f"{clone}/other.cpp", f"#ifdef FAULTY\n{BAD}#endif\n")
        self.configure(clone)

    def configure(self, clone="clone", flags=""):
        root = self.folder / clone
        compiler = f"{shutil.which('c++')} -I{root}/include {flags}"
        commands = [
            {"directory": f"{root}/build", "file": str(file), "command": f"{compiler} -c {file}"}
            for file in root.glob("*.cpp")
        ]
        self.write(f"{clone}/build/compile_commands.json", json.dumps(commands))

    def lint(self, clone="clone", succeeds=True):
        script = ROOT / "scripts/tidy.py"
        return self.call(sys.executable, script, "build", folder=clone, succeeds=succeeds)

    def test_another_clone_checks_only_the_files_that_read_something_else(self):
        self.assertIn("2 checked", self.lint())
        self.check_out("second")
        self.assertIn("0 checked", self.lint("second"))
        self.write("second/include/none.hpp", GOOD + "int one();\n")
        self.assertIn("1 checked", self.lint("second"))

    def test_a_fault_in_a_changed_header_is_found_every_time(self):
        self.lint()
        self.write("clone/include/none.hpp", BAD)
        for _ in range(2):
            self.assertIn(FINDING, self.lint(succeeds=False))

    def test_a_comment_counts_as_a_change(self):
        self.write("clone/include/none.hpp", BAD.replace("\n", "  // NOLINT\n"))
        self.lint()
        self.write("clone/include/none.hpp", BAD)
        self.assertIn(FINDING, self.lint(succeeds=False))

    def test_a_new_header_that_hides_the_old_one_is_checked(self):
        self.lint()
        self.write("clone/none.hpp", BAD)
        self.assertIn(FINDING, self.lint(succeeds=False))

    def test_a_lost_header_is_a_fault(self):
        self.lint()
        (self.folder / "clone/include/none.hpp").unlink()
        self.assertIn("'none.hpp' file not found", self.lint(succeeds=False))

    def test_new_flags_are_checked(self):
        self.lint()
        self.configure(flags="-DFAULTY")
        self.assertIn(FINDING, self.lint(succeeds=False))

    def test_a_new_configuration_is_checked(self):
        self.lint()
        self.write("clone/.clang-tidy", CONFIGURATION.format("modernize-use-using"))
        self.assertIn("[modernize-use-using", self.lint(succeeds=False))

    def test_a_new_tool_checks_everything(self):
        self.lint()
        self.write_script("bin/clang-tidy-22", f'exec {TIDY} "$@"')
        self.assertIn("2 checked", self.lint())

    def test_a_fault_that_was_mended_during_a_run_is_found_when_it_returns(self):
        header = self.write("clone/include/none.hpp", BAD)
        mended = self.write("mended.hpp", GOOD)
        self.write_script("bin/clang-tidy-22", f'mv {mended} {header}; exec {TIDY} "$@"')
        self.lint()
        header.write_text(BAD)
        self.assertIn(FINDING, self.lint(succeeds=False))

    def test_a_full_cache_forgets_its_oldest_passes(self):
        passes = self.cache / "vdc/tidy"
        oldest = self.write(passes / "0", "")
        os.utime(oldest, (0, 0))
        for name in range(1, 20_000):
            os.link(oldest, passes / str(name))
        self.lint()
        self.assertEqual(len(os.listdir(passes)), 20_000)
        self.assertIn("0 checked", self.lint())


if __name__ == "__main__":
    if not TIDY:
        print("Skipped: these tests need `scripts/install-packages lint`.")
        sys.exit(SKIPPED)
    unittest.main()
