"""Every kernel compiles for CUDA, which checks its types even where there is no GPU."""

import importlib
import pkgutil
from types import SimpleNamespace

import pytest

import gpu_kernels
from gpu_kernels.backend import Kernel, cuda_entry_point

MODULES = [importlib.import_module(found.name) for found in pkgutil.walk_packages(gpu_kernels.__path__, "gpu_kernels.")]
KERNELS = {name: value for module in MODULES for name, value in vars(module).items() if isinstance(value, Kernel)}


def test_the_search_finds_a_map_a_scatter_and_a_reduction():
    assert {"quote_fills", "best_quotes", "sum_quote_blocks"} <= KERNELS.keys()


@pytest.mark.parametrize("name", sorted(KERNELS))
def test_compiles_to_ptx(name, monkeypatch):
    cuda = pytest.importorskip("numba.cuda")
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: SimpleNamespace(compute_capability=(9, 0)))
    ptx, _ = cuda.compile_ptx(*cuda_entry_point(KERNELS[name]), cc=(9, 0))
    assert ".entry" in ptx
    assert "st.global" in ptx, "the kernel's stores were dropped as dead code"
