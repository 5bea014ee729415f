import os
from pathlib import Path

import pytest

from gpu_kernels.backend import CudaUnavailableError, cuda


@pytest.fixture(scope="session")
def shared():
    """The folder of real market data and expected results, which may not be redistributed."""
    if not os.environ.get("TCA_SHARED"):
        pytest.skip("TCA_SHARED does not name the folder of real data")
    return Path(os.environ["TCA_SHARED"])


@pytest.fixture(params=["cpu", "cuda"])
def device_name(request):
    if request.param == "cuda":
        try:
            cuda()
        except CudaUnavailableError:
            pytest.skip("no usable GPU")
    return request.param


@pytest.fixture(autouse=True)
def no_default_store(monkeypatch, tmp_path):
    """No test may reach the store of whoever runs it."""
    monkeypatch.setenv("TCA_STORE", str(tmp_path / "default-store"))
