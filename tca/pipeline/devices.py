"""Which device does the work."""

from typing import Literal, get_args

from gpu_kernels.backend import CudaUnavailableError, Device, cpu, cuda
from tca.errors import FillscopeError

DeviceName = Literal["auto", "cpu", "cuda"]


def choose_device(name: DeviceName) -> Device:
    """`auto` is the CPU. An analysis reads each tick once, so a GPU's upload costs more than its kernels save."""
    if name not in get_args(DeviceName):
        raise FillscopeError(f'"{name}" is not a device. Use auto, cpu or cuda.')
    if name != "cuda":
        return cpu()
    try:
        return cuda()
    except CudaUnavailableError as error:
        raise FillscopeError(f"--device cuda needs a usable GPU, but {error}.\nUse --device cpu or auto.") from error
