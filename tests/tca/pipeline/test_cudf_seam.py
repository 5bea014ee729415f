"""What lies behind the cuDF seam, with a stand-in that hands over CuPy arrays as cuDF does."""

import pytest

import tca
from gpu_kernels.backend import CudaUnavailableError, cuda
from tca.market import columns
from tests.desks import assert_same_results, small_desk


def test_columns_decoded_on_the_gpu_reach_the_kernels(tmp_path, monkeypatch):
    try:
        device = cuda()
    except CudaUnavailableError:
        pytest.skip("no usable GPU")
    decoded = []

    def decode(path, start, rows, names):
        decoded.append(path)
        return [device.put(a) for a in columns.decode_with_polars(columns.pl.scan_parquet(path), start, rows, names)]

    tca.load(store=tmp_path / "cpu", device="cpu", **small_desk())
    monkeypatch.setattr(columns, "uses_cudf", lambda device: device.name == "cuda")
    monkeypatch.setattr(columns, "decode_with_cudf", decode)
    tca.load(store=tmp_path / "cuda", device="cuda", **small_desk())
    assert decoded
    assert_same_results(tmp_path / "cuda", tmp_path / "cpu")
