"""A brief command leaves in a hurry, and loses nothing by it."""

import pstats
import subprocess
import sys

from support import needs


def test_a_profiler_gets_to_write_its_results(vault, brain, tmp_path):
    program = [sys.executable, "-m", "cProfile", "-o", tmp_path / "profile", "-m", "garner"]
    subprocess.run([*program, "capture", "Buy clay.", "--vault", brain.root], check=True, capture_output=True)
    assert "capture" in pstats.Stats(str(tmp_path / "profile")).get_stats_profile().func_profiles


def test_output_to_a_full_disk_is_an_error_that_says_so(vault, brain):
    needs(sys.platform == "linux", "only Linux has /dev/full")
    with open("/dev/full", "wb") as full:
        program = [sys.executable, "-m", "garner", "lint", "--vault", brain.root]
        done = subprocess.run(program, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode != 0
    assert "the disk is full" in done.stderr
    assert "Traceback" not in done.stderr
