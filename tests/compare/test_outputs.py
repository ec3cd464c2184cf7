"""The scripts lose no file: neither an earlier output, nor an input."""

import json
import resource
import subprocess
import sys

from fixtures import ROOT, ScriptTest, case, results

RUN = results("A", [case("mm", 10)])


class Outputs(ScriptTest):
    def setUp(self):
        super().setUp()
        self.out.mkdir()
        self.table = self.out / "comparison.csv"
        self.saved = self.folder / "saved.json"
        failed = {"cases": [case("mm", 0, status="fail")], "pytorch": {"name": "A", "version": "2"}}
        self.saved.write_text(json.dumps(RUN | failed))

    def run_limited(self, script, *arguments, most_bytes=resource.RLIM_INFINITY):
        return subprocess.run(
            [sys.executable, "-B", ROOT / "tools" / script, *arguments],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def test_a_failed_write_leaves_the_old_file_and_no_other(self):
        self.table.write_text("old")
        for command in (
            ["compare_devices.py", "--merge", self.saved, "--out", self.out],
            ["compare_pytorch.py", "--load", self.saved, "--json", self.table],
        ):
            ended = self.run_limited(*command, most_bytes=50)
            self.assertNotEqual(ended.returncode, 0)
            self.assertIn(f"cannot write {self.table}", ended.stderr)
            self.assertEqual([path.read_text() for path in self.out.iterdir()], ["old"])

    def test_an_input_is_refused(self):
        self.table.symlink_to(self.saved)
        before = self.saved.read_text()
        for inputs in (["--merge", self.saved], [self.out], [self.table]):
            self.assertIn("is also read", self.run_script(*inputs, status=2).stderr)
        for inputs in (["--load", self.saved], [self.out]):
            ended = self.run_limited("compare_pytorch.py", *inputs, "--json", self.table)
            self.assertIn("is also read", ended.stderr)
        self.assertEqual(self.saved.read_text(), before)

    def test_links_and_permissions_stay(self):
        real = self.folder / "real"
        real.touch(mode=0o600)
        self.table.symlink_to(real)
        self.merge(RUN)
        self.assertTrue(self.table.is_symlink())
        self.assertEqual(real.stat().st_mode & 0o777, 0o600)
        self.assertEqual(self.column("all"), ["10.0"])

    def test_a_pipe_is_written(self):
        ended = self.run_limited(
            "compare_pytorch.py", "--load", self.saved, "--json", "/dev/stdout"
        )
        self.assertEqual(json.loads(ended.stdout.splitlines()[0])["format"], "clops-results")
