"""The manual's measured figures are those of the result files. This needs no program."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

from analysis.baselines.cases import BenchmarkError
from analysis.measure import pages

ROOT = Path(__file__).parents[2]


class Figures(unittest.TestCase):
    def test_the_manual_agrees_with_the_result_files(self):
        self.assertEqual(list(pages.outdated(ROOT)), [], "run `python3 -m analysis.measure docs`")

    def test_only_the_text_between_markers_is_replaced(self):
        page = "1 <!--a-->1<!--/--> 1 <!--b-->\n1\n<!--/-->"
        filled = pages.fill(page, {"a": r"\2", "b": "3"})
        self.assertEqual(filled, r"1 <!--a-->\2<!--/--> 1 <!--b-->3<!--/-->")

    def test_an_unknown_or_unpaired_marker_is_refused(self):
        for page in ("<!--c-->1<!--/-->", "<!--a-->1 and <!--a-->2<!--/-->", "1<!--/-->"):
            with self.subTest(page), self.assertRaises(BenchmarkError):
                pages.fill(page, {"a": "1"})


class ChangedResults(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.tree = Path(folder.name)
        shutil.copy(ROOT / "README.md", self.tree)
        for name in ("docs", "analysis/validation"):
            shutil.copytree(ROOT / name, self.tree / name)

    def edit(self, name, change):
        document = json.loads((self.tree / name).read_text())
        change(document)
        (self.tree / name).write_text(json.dumps(document))

    def test_a_new_time_reaches_every_page_that_quotes_it(self):
        def change(document):
            for each in document["measurements"]:
                ours = each["contender"] == "vdc"
                each["result"] |= {"time_us": 8000 if ours else 12000, "floor_us": 2000}

        self.edit("docs/figures/h100.json", change)
        renewed = {file.name: text for file, text in pages.outdated(self.tree).items()}
        self.assertIn("| Qwen3-8B | 8.00 ms | 0.25 | 12.00 ms |", renewed["README.md"])
        self.assertIn("| qwen3-8b | 2.000 | 8.000 |", renewed["performance.md"])
        self.assertIn("<!--mean-lead-->50%<!--/-->", renewed["claims.md"])
        self.assertIn(">0.25<", renewed["h100.svg"])

    def test_simulated_times_beside_other_measurements_are_refused(self):
        def change(document):
            document["results"][0] |= {"stale": False, "measured_us": 0.001}

        self.edit("analysis/validation/h100/results.json", change)
        self.assertRaisesRegex(BenchmarkError, "other measurements", pages.outdated, self.tree)


if __name__ == "__main__":
    unittest.main()
