import shutil
import subprocess
import sys
from pathlib import Path

import gpu_kernels

MID_OF_ONE_QUOTE = """
import numpy as np
from gpu_kernels.backend import cpu
from gpu_kernels.quotes import Quotes, mid_at
out, zero = np.empty(1), np.zeros(1, np.int64)
cpu().run(mid_at, 1, Quotes(np.arange(2), zero, np.array([9.0]), np.array([11.0])), zero, zero, out)
print(out[0], sum(cpu()._compiled[mid_at][0].stats.cache_hits.values()))
"""


def test_the_cache_is_used_and_notices_an_edit_to_a_helper_in_another_file(tmp_path):
    package = tmp_path / "gpu_kernels"
    shutil.copytree(Path(gpu_kernels.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))

    def mid_and_hits():
        return subprocess.check_output([sys.executable, "-c", MID_OF_ONE_QUOTE], cwd=tmp_path, text=True).split()

    assert mid_and_hits() == ["10.0", "0"]
    assert mid_and_hits() == ["10.0", "1"]
    search = package / "search.py"
    search.write_text(search.read_text().replace("times[middle] <= time", "times[middle] < time"))
    assert mid_and_hits() == ["nan", "0"]
