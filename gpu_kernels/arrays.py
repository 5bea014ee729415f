"""The types that kernels are annotated with. The back ends compile and check arguments from them."""

from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray


class Layout(NamedTuple):
    """A C-contiguous array, on either device."""

    dtype: str
    dimensions: int = 1


Bools: TypeAlias = Annotated[NDArray[np.bool_], Layout("bool")]
Ints: TypeAlias = Annotated[NDArray[np.int64], Layout("int64")]
Floats: TypeAlias = Annotated[NDArray[np.float64], Layout("float64")]
FloatTable: TypeAlias = Annotated[NDArray[np.float64], Layout("float64", 2)]
Array: TypeAlias = NDArray[Any]

# Below every real time, with room to subtract one from the other.
NO_TIME = -(2**61)
SECOND = 10**9
